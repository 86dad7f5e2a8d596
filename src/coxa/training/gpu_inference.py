"""Running an exported network on a GPU, for the stages that score and measure.

ONNX Runtime's GPU build cannot be installed beside its plain one, and PyTorch is there already. So
the trained weights stand in for the ONNX file, for as long as they prove to give its outputs.
"""

import json
import tempfile
import threading
from pathlib import Path

import numpy as np
import torch
from torch import nn

from coxa.core.arrays import Floats
from coxa.core.progress import console
from coxa.inference.network import Forward, Network
from coxa.io.files import whole_file
from coxa.nets.standardised import Standardised
from coxa.settings.method import Method
from coxa.training.export import export, for_inference
from coxa.training.learner import Learner

_TOLERANCE = 1e-3  # of a probability, or of a sphere's share of the field
_TURN = threading.Lock()  # one batch at a time bounds the device's memory


def save_weights(learner: Learner, path: Path) -> None:
    weights = {name: own.cpu() for name, own in learner.network.state_dict().items()}
    with whole_file(path) as partial, partial.open("wb") as file:
        torch.save({"method": learner.method.model_dump_json(), "weights": weights}, file)


def run_by_pytorch(folder: Path, weights: Path, device: str) -> None:
    """Make each `Network` that is loaded from the folder from now on run on this device."""
    saved = torch.load(weights, weights_only=True)
    method = Method.model_validate(json.loads(saved["method"]))
    network = method.network.build(method.dims, len(method.channels), method.outputs)
    if method.task == "sphere":
        network = Standardised(network, np.zeros((1, method.outputs), np.float32))
    network.load_state_dict(saved["weights"])
    onnx = Network(folder)
    Network.stand_ins[str(onnx.card.checksum)] = _StandIn(network, method, device, onnx.forward)


def exported(learner: Learner) -> Network:
    """Return a network that is not kept, as it would run from its files on its own device."""
    device = learner.trainer.strategy.root_device.type
    with tempfile.TemporaryDirectory() as folder:
        export(learner, Path(folder), lineage={})
        network = Network(Path(folder))
    if device != "cpu":
        network.forward = _StandIn(learner.network, learner.method, device, network.forward)
    return network


class _StandIn:
    """Runs a network by PyTorch, having checked its first output against the ONNX file."""

    def __init__(self, network: nn.Module, method: Method, device: str, onnx: Forward) -> None:
        self._model = for_inference(network, method).to(device)
        self._device, self._onnx = device, onnx
        self._is_faithful: bool | None = None

    def __call__(self, inputs: Floats) -> Floats:
        with _TURN:
            if self._is_faithful is None:
                gap = np.abs(self._run(inputs[:1]) - self._onnx(inputs[:1])).max()
                self._is_faithful = bool(gap <= _TOLERANCE)
                if not self._is_faithful:
                    console.print(
                        f"Warning: on {self._device} the network differs from its ONNX file by "
                        f"{gap:.2g}, so this stage runs that file on the CPU."
                    )
            if self._is_faithful:
                return self._run(inputs)
        return self._onnx(inputs)

    @torch.inference_mode()
    def _run(self, inputs: Floats) -> Floats:
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):  # it has only ten bits
            return self._model(torch.tensor(inputs, device=self._device)).cpu().numpy()
