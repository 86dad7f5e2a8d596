"""The whole workflow, on the `smoke` profile."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import SimpleITK
from files import write_image

import coxa
from coxa.inference.network import Network
from coxa.io.mlflow_store import connect
from coxa.settings.cohort import Cohort
from coxa.simulate.hip.infant import simulate_infant
from coxa.workspace.create import create_workspace


@pytest.fixture(scope="module")
def new_sweeps():
    cohort = Cohort(exams=1, sweeps=1, doubtful=0, inadequate=0)
    return [sweep for infant in range(4) for sweep in simulate_infant(cohort, 99, infant)]


@pytest.fixture
def copy(trained, tmp_path):
    return shutil.copytree(
        trained,
        tmp_path / "copy",
        symlinks=True,
        ignore=shutil.ignore_patterns("mlflow.db", "mlruns"),
    )


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_second_repro_does_nothing_and_dvc_shows_the_results(trained, dvc):
    assert "Running stage" not in dvc(trained, "repro")
    assert "adequate.alpha_deg.mae" in dvc(trained, "metrics", "show", "--md")
    assert "Training loss" in dvc(trained, "plots", "show", "--json")


def test_no_patient_has_two_roles(trained):
    cases = pd.DataFrame(json.loads((trained / "data/prepared/cases.json").read_text())["rows"])

    assert set(cases["role"]) == {"train", "validation", "test"}
    assert cases.groupby("patient_id")["role"].nunique().max() == 1
    assert (
        len(np.load(trained / "data/samples/unet3d/folds.npy")) == (cases["role"] != "test").sum()
    )


def test_the_report_needs_no_other_file(trained):
    page = (trained / "reports/index.html").read_text()

    assert "<script" not in page and "<link" not in page
    assert page.count("<img") == page.count('src="data:image') > 3
    assert "simulated data" in page


def test_mlflow_has_one_parent_run_with_stages_trials_and_lineage(trained):
    client = connect(f"sqlite:///{trained}/mlflow.db")
    runs = {
        run.info.run_name: run
        for run in client.search_runs([client.get_experiment_by_name("coxa").experiment_id])
    }
    (parent,) = (run for run in runs.values() if "mlflow.parentRunId" not in run.data.tags)
    train, card = (
        runs["train unet3d"],
        json.loads((trained / "models/unet3d/card.json").read_text()),
    )

    assert {run.info.status for run in runs.values()} == {"FINISHED"}
    assert train.data.tags["mlflow.parentRunId"] == parent.info.run_id
    assert (
        runs["trial 1 of unet3d"].data.tags["mlflow.parentRunId"]
        == runs["tune unet3d 0"].info.run_id
    )
    assert (
        len(client.get_metric_history(train.info.run_id, "loss"))
        == card["lineage"]["settings"]["epochs"]
    )
    assert {"index.html", "overlays", "review.md"} <= {
        item.path for item in client.list_artifacts(parent.info.run_id)
    }
    champion = client.get_model_version_by_alias("coxa-smoke", "champion")
    for name in ("code", "data", "split"):
        assert parent.data.tags[f"coxa.{name}"] == card["lineage"][name] == champion.tags[name]


def test_the_best_trial_feeds_the_final_training(trained):
    trials = json.loads((trained / "results/trials/unet3d/0.json").read_text())["rows"]
    best = min(
        (trial for trial in trials if not trial["is_pruned"]), key=lambda trial: trial["error"]
    )

    used = json.loads((trained / "models/unet3d/card.json").read_text())["lineage"]["settings"]

    assert used["learning_rate"] == best["changes"].get("learning_rate", 0.015)


def test_the_model_segments_new_infants_and_declines_what_is_no_hip(trained, new_sweeps):
    measurer = coxa.Measurer(trained / "models")
    noise = np.random.default_rng(0).integers(256, size=new_sweeps[0].scan.array.shape)

    dices = [
        coxa.score(
            sweep.labels["femoral_head"], measurer.read(sweep.scan).masks["femoral_head"], None
        ).dice
        for sweep in new_sweeps
    ]

    assert np.mean(dices) > 0.8
    for array in (noise, 0 * noise):
        (result,) = measurer(coxa.Scan(array, "volume", new_sweeps[0].scan.affine))
        assert result.status != "ok" and result.alpha_deg is None and result.reasons


def test_the_trained_model_measures_the_alpha_of_new_infants(trained):
    """It has seen three infants, so it declines many, and is a few degrees off on the rest."""
    measurer = coxa.Measurer(trained / "models")
    cohort = Cohort(exams=1, sweeps=1, doubtful=0, inadequate=0, voxel_mm=0.7)
    sweeps = [sweep for infant in range(14) for sweep in simulate_infant(cohort, 99, infant)]

    pairs = [(measurer(sweep.scan)[0].alpha_deg, sweep.row["true_alpha_deg"]) for sweep in sweeps]

    measured, true = np.array([pair for pair in pairs if pair[0] is not None]).T
    assert len(measured) >= 6
    assert np.median(np.abs(measured - true)) < 5
    assert np.corrcoef(measured, true)[0, 1] > 0.7


def test_naming_the_axes_gives_the_same_result_on_the_files_own_grid(
    trained, new_sweeps, tmp_path, coxa_command
):
    array, spacing = new_sweeps[0].scan.array, new_sweeps[0].scan.spacing_mm
    write_image(tmp_path / "a.nrrd", array, spacing=spacing)
    write_image(tmp_path / "b.nrrd", array.transpose(1, 0, 2)[..., ::-1], spacing=spacing)
    options = ("--models", trained / "models", "--out", tmp_path / "out", "--json")

    plain = coxa_command("measure", tmp_path / "a.nrrd", *options).lines[0]
    turned = coxa_command("measure", tmp_path / "b.nrrd", "--axes=-xzy", *options).lines[0]

    masks = [
        SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(tmp_path / f"out/{name}.seg.nrrd"))
        for name in "ab"
    ]
    assert masks[0].any() and np.array_equal(masks[0].transpose(1, 0, 2)[..., ::-1], masks[1])
    assert turned["results"][0]["adequacy"] == pytest.approx(plain["results"][0]["adequacy"])


def test_measuring_imports_no_training_library(trained):
    scan = next((trained / "data/simulated/infants/scans").iterdir())
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "coxa",
        "measure",
        scan,
        "--out",
        "measured",
    ]

    done = subprocess.run(command, cwd=trained, capture_output=True, text=True, check=True)

    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"torch", "monai", "mlflow", "dvc", "pandas"}


def test_a_changed_setting_reruns_only_what_it_affects(copy, dvc):
    edit(copy / "params.yaml", "growth: 8", "growth: 4")

    stale = set(json.loads(dvc(copy, "status", "--json")))

    assert stale == {
        "check",
        "sample@densenet_masks",
        "tune@densenet_masks-0",
        "train@densenet_masks",
        "evaluate@densenet_masks",
        "adequacy",
        "compare",
        "report",
        "register",
    }


def test_editing_one_label_of_a_users_study_is_noticed(trained, tmp_path, dvc):
    study = shutil.copytree(trained / "data/simulated/infants", tmp_path / "my 'hips' {{1}}")
    create_workspace(study / "inside", "smoke", study / "study.csv")
    dvc(study / "inside", "repro", "check")
    before = (study / "inside/data/checked.json").read_text()

    shutil.copy(*sorted((study / "labels").iterdir())[:2])

    assert "Running stage 'check'" in dvc(study / "inside", "repro", "check")
    assert (
        json.loads((study / "inside/data/checked.json").read_text())["data"]
        != json.loads(before)["data"]
    )


def test_two_processes_train_one_model_although_the_tracking_server_is_dead(copy, unused_port):
    edit(copy / "params.yaml", "devices: 1", "devices: 2")
    edit(copy / "params.yaml", "epochs: 60", "epochs: 4")
    shutil.rmtree(copy / "models/unet3d")
    environment = os.environ | {
        "MLFLOW_TRACKING_URI": f"http://127.0.0.1:{unused_port}",
        "OMP_NUM_THREADS": "1",
    }

    done = subprocess.run(
        [".coxa/coxa", "stage", "train", "unet3d"],
        cwd=copy,
        env=environment,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr
    assert done.stderr.count("MLflow failed") == 1
    assert pd.read_csv(copy / "results/curves/unet3d.csv")["epoch"].tolist() == [1, 2, 3, 4]
    assert Network(copy / "models/unet3d").card.task == "segment"
