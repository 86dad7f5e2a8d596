import os
import subprocess
import sys

import pytest

from coxa.core.errors import InputError
from coxa.settings.files import read_settings, read_yaml
from coxa.settings.profiles import profile_names
from coxa.workspace.create import create_workspace


def edited(folder, old, new):
    create_workspace(folder)
    params = folder / "params.yaml"
    assert old in params.read_text()
    params.write_text(params.read_text().replace(old, new))
    return params


@pytest.mark.parametrize("profile", profile_names())
def test_every_profile_makes_a_valid_workspace(tmp_path, profile):
    create_workspace(tmp_path, profile)

    assert read_settings(tmp_path / "params.yaml").profile == profile
    assert "*id0" not in (tmp_path / "params.yaml").read_text()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("batch_size: 2", "batchsize: 2", "methods.unet3d.batchsize: is not a setting"),
        ("patch: 2", "patsh: 2", "network.patsh"),
        ("name: resnet", "name: resnut", "resnut"),
        ("learning_rate: 0.006", "learning_rate: 0,006", "'0,006'"),
        ("pelvis: unet3d", "pelvis: resnet_sphere", "measurer.pelvis"),
        ("seed: 0", "seed: 0\nseed: 1", "line 6"),
        ("kind: volume ", "kind: frames ", "does not suit"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read_settings(edited(tmp_path, old, new))


def test_exponents_without_a_point_are_numbers_as_they_are_to_dvc(tmp_path):
    params = edited(tmp_path, "learning_rate: 0.006", "learning_rate: 1e-5")

    assert read_yaml(params)["methods"]["unet3d"]["learning_rate"] == 1e-5


def test_init_overwrites_nothing(tmp_path, coxa_command):
    (tmp_path / "params.yaml").write_text("mine")

    assert coxa_command("init", tmp_path).status == 2
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("params.yaml", "mine")
    ]


def test_help_imports_no_numeric_library():
    command = [sys.executable, "-X", "importtime", "-m", "coxa", "--help"]
    imported = {
        line.split("|")[-1].strip()
        for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }

    assert "typer" in imported
    assert not imported & {"numpy", "scipy", "pandas", "torch"}


def test_a_stage_turns_mlflows_telemetry_off_before_it_loads_anything(
    tmp_path, monkeypatch, coxa_command
):
    """MONAI imports MLflow, long before some stages first log."""
    create_workspace(tmp_path, "smoke")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLFLOW_DISABLE_TELEMETRY")

    done = coxa_command("stage", "tune", "unet3d", 0)

    assert os.environ["MLFLOW_DISABLE_TELEMETRY"] == "true"
    assert done.status == 2
    assert "pictures.npy: is missing. Run `dvc repro`" in done.err
