"""A GPU that was given is used, or the stage fails. Without one, PyTorch infers on the CPU."""

import numpy as np
import pytest
import torch
from tiny import SEGMENTER, squares

from coxa.core.errors import InputError
from coxa.inference.network import Network
from coxa.settings.workflow import Hardware
from coxa.training.export import export
from coxa.training.fit import fit
from coxa.training.gpu_inference import run_by_pytorch, save_weights
from coxa.training.hardware import accelerator

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
SPHERE = {
    "task": "sphere",
    "structures": [],
    "loss": "mse",
    "network": {"name": "resnet", "blocks": [1, 1, 1, 1], "width": 4},
    "epochs": 1,
}


@pytest.mark.skipif(DEVICE == "cuda", reason="CUDA starts here")
def test_a_gpu_on_which_cuda_does_not_start_is_an_error_with_its_cause(monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("NVIDIA_VISIBLE_DEVICES", "GPU-0f3c")

    with pytest.raises(InputError, match=r"CUDA does not start: .*(driver|CUDA)"):
        fit(SEGMENTER, squares(), Hardware(), 0)
    assert accelerator(Hardware(accelerator="cpu")) == "cpu"
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert accelerator(Hardware()) == "cpu"


@pytest.fixture(params=["segment", "sphere"])
def learner(request, tmp_path, monkeypatch):
    monkeypatch.setattr(Network, "stand_ins", {})
    method, samples = SEGMENTER, squares()
    if request.param == "sphere":
        method, values = SEGMENTER.changed(SPHERE), np.random.default_rng(0).random((24, 3), "f4")
        samples = type(samples)(samples.pictures[:, :1], values, values >= 0, samples.folds)
    learner = fit(method, samples, Hardware(), 0)
    export(learner, tmp_path, lineage={})
    return learner


def before_and_after(learner, folder):
    inputs = np.random.default_rng(1).random((3, 1, 32, 64), "f4")
    onnx = Network(folder).forward
    save_weights(learner, folder / "weights.pt")
    run_by_pytorch(folder, folder / "weights.pt", DEVICE)
    stand_in = Network(folder).forward
    assert stand_in in Network.stand_ins.values()
    return onnx(inputs), stand_in(inputs)


def test_pytorch_gives_the_outputs_of_the_onnx_file(learner, tmp_path, capsys):
    onnx, by_pytorch = before_and_after(learner, tmp_path)

    assert by_pytorch == pytest.approx(onnx, abs=1e-4)
    assert "differs" not in capsys.readouterr().err


def test_weights_that_are_not_the_files_are_not_used(learner, tmp_path, capsys):
    for weights in learner.network.parameters():
        weights.data += 0.1

    onnx, found = before_and_after(learner, tmp_path)

    assert np.array_equal(found, onnx)
    assert "differs from its ONNX file" in capsys.readouterr().err
