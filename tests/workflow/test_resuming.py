"""Stages that were cut short, and are run again."""

import contextlib
import json
import os
import shutil
import subprocess
import sys

import pytest

from coxa.components import run_stage
from coxa.io.files import digest
from coxa.training.learner import Learner


def test_a_run_that_mlflow_missed_is_registered_by_the_next(trained, tmp_path, dvc, unused_port):
    copy = shutil.copytree(trained, tmp_path / "copy", symlinks=True)
    (copy / "reports/registry.json").unlink()
    (copy / "mlflow.db").unlink()
    dead = os.environ | {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{unused_port}"}
    command = ["repro", "--single-item", "register"]

    missed = subprocess.run(
        [sys.executable, "-m", "dvc", *command], cwd=copy, env=dead, capture_output=True, text=True
    )
    dvc(copy, *command)

    assert missed.returncode and "this run is not published" in missed.stderr
    assert json.loads((copy / "reports/registry.json").read_text())["version"] == 1


@pytest.mark.parametrize(
    ("workspace", "stage", "name", "output", "last_step"),
    [
        ("trained", "crossfit", "unet3d", "data/masks/unet3d", "exported"),
        ("frames_workspace", "pretrain", "simsiam", "data/encoders", "export_encoder"),
    ],
)
def test_what_was_trained_before_a_kill_is_not_trained_again(
    request, tmp_path, monkeypatch, workspace, stage, name, output, last_step
):
    whole = request.getfixturevalue(workspace)
    copy = shutil.copytree(whole, tmp_path / "copy", symlinks=True)
    shutil.rmtree(copy / output)

    with contextlib.chdir(copy):
        with monkeypatch.context() as dying, pytest.raises(SystemExit):
            dying.setattr(f"coxa.components.{stage}.{last_step}", lambda *_: sys.exit())
            run_stage(stage, [name])
        monkeypatch.setattr(Learner, "training_step", lambda *_: pytest.fail("it trained again"))
        run_stage(stage, [name])

    assert digest(copy / output) == digest(whole / output)
    assert not list((copy / "state/checkpoints").rglob("*.ckpt"))
