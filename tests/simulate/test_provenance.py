"""A study is simulated when its scans say so, whatever its table says."""

import contextlib
import json
import shutil

import numpy as np
import pytest
from PIL import Image

import coxa
from coxa.components import run_stage
from coxa.settings.cohort import Cohort
from coxa.simulate.cohort import write_cohort
from coxa.simulate.hip.files import write_infant
from coxa.workspace.create import create_workspace

SMALL = {"patients": 3, "exams": 1, "sweeps": 1, "voxel_mm": 0.9, "pixel_mm": 1.5}


def is_called_simulated(table, workspace, profile="frames"):
    create_workspace(workspace, profile, table)
    params = workspace / "params.yaml"
    params.write_text(params.read_text().replace("folds: 4", "folds: 2"))
    with contextlib.chdir(workspace):
        run_stage("check", [])
    return json.loads((workspace / "data/checked.json").read_text())["is_simulated"]


@pytest.mark.parametrize("kind", ["frames", "volumes", "legs"])
def test_renaming_patients_and_files_leaves_a_study_simulated(tmp_path, kind):
    write_cohort(tmp_path / "made", Cohort(kind=kind, **SMALL), seed=0)
    for file in (tmp_path / "made").glob("*/S0-*"):
        copy = tmp_path / "moved" / file.parent.name / file.name.replace("S0-", "baby")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    text = (tmp_path / "made/study.csv").read_text()
    (tmp_path / "moved/study.csv").write_text(text.replace("S0-", "baby").replace("fault", "note"))

    assert is_called_simulated(tmp_path / "moved/study.csv", tmp_path / "work", kind)


def test_one_real_scan_makes_a_study_real(tmp_path):
    folder = tmp_path / "data/simulated/infants"
    write_cohort(folder, Cohort(kind="frames", **SMALL), seed=0)
    scan = min((folder / "scans").iterdir())
    shape = coxa.read_scan(scan).array.shape[1:]
    Image.fromarray(np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)).save(scan)

    assert not is_called_simulated(folder / "study.csv", tmp_path / "work")


def test_a_workspaces_cohort_from_before_the_mark_stays_simulated(tmp_path):
    folder, cohort = tmp_path / "data/simulated/infants", Cohort(kind="frames", **SMALL)
    rows = [row for number in range(3) for row in write_infant(folder, cohort, 0, number)]
    lines = ["{patient_id},{scan},{labels}".format(**row) for row in rows]
    (folder / "study.csv").write_text("\n".join(["patient_id,scan,labels", *lines]))

    assert is_called_simulated(folder / "study.csv", tmp_path / "work")
