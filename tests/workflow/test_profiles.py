"""The 2D profiles from end to end, with cohorts and networks too small to be of use."""

import json

import numpy as np
import pandas as pd
import pytest

import coxa
from coxa.cohort.samples import Samples
from coxa.settings.files import read_settings, read_yaml
from coxa.workspace.create import create_workspace


def metrics_of(workspace):
    return json.loads((workspace / "reports/metrics.json").read_text())


def cases_of(workspace):
    return pd.DataFrame(json.loads((workspace / "data/prepared/cases.json").read_text())["rows"])


def test_both_papers_methods_are_scored_by_their_angles(frames_workspace):
    methods = metrics_of(frames_workspace)["methods"]

    assert {"angles", "angles_from_masks", "angles_from_branch"} <= set(methods["hu"])
    assert {"angles", "synovial_fold", "cartilage_roof"} <= set(methods["fpn_few_pretrained"])
    assert "plane_pretrained" in metrics_of(frames_workspace)["adequacy_auc"]
    assert methods["unet2d"]["femoral_head"]["dice"] > 0.6


def test_extra_infants_only_train_and_few_labels_are_few(frames_workspace):
    cases, folder = cases_of(frames_workspace), frames_workspace / "data/samples"
    every, few = (Samples.load(folder / name) for name in ("hu", "fpn_few_pretrained"))

    is_extra = cases["patient_id"].str.len() > len("S0-001")
    assert set(cases.loc[is_extra, "role"]) == {"train"}
    assert (every.folds == -1).sum() == is_extra.sum()
    assert (few.folds == -1).sum() == 2  # one infant's two hips
    assert few.encoder is not None and every.encoder is None


def test_legs_go_through_the_same_stages_and_report(legs_workspace):
    metrics, page = metrics_of(legs_workspace), (legs_workspace / "reports/index.html").read_text()

    assert metrics["methods"]["detector"]["femur box"]["ap50"] > 0.5
    assert metrics["methods"]["segmenter"]["tibia in the knee region"]["dice"] > 0.8
    assert "AP at IoU 0.5" in page and "HKA" in page
    assert "simulated radiographs only" in coxa.Measurer(legs_workspace / "models").card.tried_on


def test_a_picture_that_is_no_leg_is_declined(legs_workspace):
    measurer = coxa.Measurer(legs_workspace / "models")
    noise = np.random.default_rng(0).integers(4096, size=(1, 900, 400))

    for array in (noise, 0 * noise, noise[:, :3, :3]):
        legs = measurer(coxa.Scan(array, "frames"))
        assert [(leg.status, leg.hka_deg) for leg in legs] == [("failed", None)] * 2


def test_a_model_or_a_study_of_the_other_subject_is_named(
    legs_workspace, frames_workspace, tmp_path, coxa_command, monkeypatch
):
    study = legs_workspace / "data/simulated/patients/study.csv"
    scan = next((study.parent / "scans").iterdir())
    create_workspace(tmp_path, "frames", study)
    monkeypatch.chdir(tmp_path)

    assert "`coxa legs`" in coxa_command("measure", scan, "--models", legs_workspace / "models").err
    assert (
        "`coxa measure`" in coxa_command("legs", scan, "--models", frames_workspace / "models").err
    )
    assert "labels are of legs" in coxa_command("stage", "check").err
    assert coxa_command("check", study).status == 0


@pytest.mark.parametrize("with_simulated", [False, True])
def test_a_study_trains_beside_simulated_frames_only_when_asked(
    frames_workspace, tmp_path, with_simulated
):
    study = frames_workspace / "data/simulated/infants/study.csv"

    create_workspace(tmp_path, "frames", study, with_simulated)

    settings, graph = read_settings(tmp_path / "params.yaml"), read_yaml(tmp_path / "dvc.yaml")
    assert list(settings.simulations) == settings.study.extra == ["more_infants"] * with_simulated
    assert ("data/simulated" in graph["stages"]["check"]["deps"]) == with_simulated
    assert settings.split.validation_fold is None  # too few infants to spare a fold
