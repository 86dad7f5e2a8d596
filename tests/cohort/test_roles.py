"""Who trains, who chooses, who calibrates and who is tested."""

import numpy as np
import pandas as pd
import pytest
from files import ball, write_image

from coxa import hip
from coxa.cohort.prepare import prepare_study
from coxa.cohort.prepared import Prepared
from coxa.cohort.samples import Samples
from coxa.cohort.sampling import write_samples
from coxa.cohort.split import assign_folds
from coxa.core.errors import InputError
from coxa.evaluation.calibration import calibrate
from coxa.settings.files import check_settings, read_yaml
from coxa.settings.workflow import Split
from coxa.tracking.promotion import ValidationScore, validation_score
from coxa.workspace.create import create_workspace


def study_of(count, **columns):
    return pd.DataFrame({"patient_id": [f"P{n}" for n in range(count)], "labels": "a", **columns})


def prepare(folder, count, settings=None, **columns):
    """Return the settings and the prepared study of so many patients with one tiny volume."""
    write_image(folder / "scan.nrrd", ball())
    write_image(folder / "labels.nrrd", ball())
    study = study_of(count, **columns).assign(scan="scan.nrrd", labels="labels.nrrd")
    study.to_csv(folder / "study.csv", index=False)
    create_workspace(folder / "demo")
    params = read_yaml(folder / "demo/params.yaml")
    params["study"]["table"] = str(folder / "study.csv")
    params["split"].update(settings or {})
    settings = check_settings(params, "params.yaml")
    prepare_study(settings, [], folder / "prepared")
    return settings, Prepared(folder / "prepared")


def roles_of(prepared):
    return prepared.index.sort_values("row")["role"].tolist()


def test_calibration_patients_are_in_no_fold_and_in_no_sample(tmp_path):
    settings, prepared = prepare(tmp_path, 100)
    method = settings.methods["unet3d"].changed({"size": [32, 32, 32]})

    write_samples(tmp_path / "samples", prepared, hip, method, 0)

    counts = prepared.index["role"].value_counts().to_dict()
    assert counts == {"test": 25, "calibration": 20, "validation": 14, "train": 41}
    assert len(Samples.load(tmp_path / "samples").folds) == 14 + 41


def test_only_calibration_patients_set_the_intervals():
    errors = {"validation": 0.1, "calibration": 2.0, "test": 9.0}
    rows = pd.DataFrame({"role": np.repeat(list(errors), 30), "patient_id": range(90)})
    rows = rows.assign(alpha_deg=60 + rows["role"].map(errors))

    calibration, _ = calibrate(rows.assign(true_alpha_deg=60.0, interval_scale_alpha_deg=1.0), hip)

    assert (calibration.patients, calibration.multiples) == (30, {"alpha_deg": 2.0})


@pytest.mark.parametrize(
    ("count", "subject", "set_aside"), [(92, "hip", 0), (95, "hip", 19), (200, "legs", 0)]
)
def test_nobody_is_set_aside_for_intervals_that_cannot_be_had(count, subject, set_aside):
    parts = assign_folds(study_of(count), Split(), 0, subject)

    assert list(parts.values()).count("calibration") == set_aside


def test_calibrating_does_not_move_the_test_split():
    tests = [
        {name for name, part in assign_folds(study_of(120), split, 0).items() if part is None}
        for split in (Split(), Split(calibration_share=0))
    ]

    assert tests[0] == tests[1]


@pytest.mark.parametrize("fold", [None, [0, 1, 2, 2, None, 1, None, None]])
def test_the_tables_validation_and_calibration_patients_keep_their_roles(tmp_path, fold):
    split = [*["train"] * 4, "validation", "val", "calibration", "test"]

    _, prepared = prepare(tmp_path, 8, split=split, fold=fold)

    assert roles_of(prepared) == [*["train"] * 4, *["validation"] * 2, "calibration", "test"]


def test_validation_patients_are_never_trained_on_in_silence(tmp_path):
    split = [*["train"] * 4, "validation", "test"]

    with pytest.raises(InputError, match="validation_fold is null"):
        prepare(tmp_path, 6, {"validation_fold": None}, split=split)
    create_workspace(tmp_path / "work", "frames", tmp_path / "study.csv")
    assert "validation_fold: 0" in (tmp_path / "work/params.yaml").read_text()


def test_without_a_validation_fold_no_scan_chooses_the_champion(tmp_path):
    _, prepared = prepare(tmp_path, 8, {"validation_fold": None})

    unknown = validation_score(None, prepared)  # there is no measurer to read a scan with

    assert not unknown.is_no_worse_than(ValidationScore(0.0, 90.0))
    assert not unknown.is_no_worse_than(unknown)
