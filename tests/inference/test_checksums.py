"""A card opens only with the network that it was written for."""

import contextlib
import json
import shutil

import pytest
from tiny import SEGMENTER, squares

import coxa
from coxa.components import run_stage
from coxa.core.errors import InputError
from coxa.inference.network import Network
from coxa.io.records import write_records
from coxa.settings.workflow import Hardware
from coxa.training.export import export
from coxa.training.fit import fit
from coxa.workspace.create import create_workspace


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """A workspace whose measurer has the network `unet2d`, and another network beside it."""
    folder = tmp_path_factory.mktemp("work")
    create_workspace(folder, "frames")
    for seed, name in enumerate(["unet2d", "other", "finder"]):
        learner = fit(SEGMENTER.changed({"epochs": 1}), squares(4), Hardware(), seed)
        export(learner, folder / "models" / name, {})
    sweep = {"case": "a", "patient_id": "A", "role": "test", "adequacy": "yes", "criteria": 1}
    write_records(folder / "results/sweeps/rows.json", [sweep | {"objection": None}])
    (folder / "data").mkdir()
    (folder / "data/checked.json").write_text('{"is_simulated": true}')
    with contextlib.chdir(folder):
        run_stage("adequacy", [])
    return folder


@pytest.fixture
def models(workspace, tmp_path):
    return shutil.copytree(workspace / "models", tmp_path / "models")


def test_a_network_that_is_not_its_cards_is_refused(models):
    shutil.copy(models / "other/model.onnx", models / "unet2d")

    with pytest.raises(InputError, match=r"unet2d/model\.onnx: .* checksum in .*card\.json"):
        Network(models / "unet2d")


def test_a_network_that_the_measurer_was_not_calibrated_with_is_refused(models):
    coxa.Measurer(models)
    shutil.copytree(models / "other", models / "unet2d", dirs_exist_ok=True)

    with pytest.raises(InputError, match=r"unet2d/model\.onnx: .* checksum in .*measurer\.json"):
        coxa.Measurer(models)


def test_cards_of_format_2_open_without_checksums(models):
    for path in models.rglob("*.json"):
        card = json.loads(path.read_text())
        old = {key: value for key, value in card.items() if not key.startswith("checksum")}
        path.write_text(json.dumps(old | {"format": 2}))

    assert coxa.Measurer(models).card.format == 2
