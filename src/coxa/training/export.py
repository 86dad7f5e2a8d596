"""From a trained network to ONNX and its card."""

import copy
import warnings
from pathlib import Path
from typing import Any

import torch
from torch import nn

from coxa.core.errors import InputError
from coxa.inference.card import NETWORK_CARD, NETWORK_FILE, network_checksum
from coxa.io.files import whole_file
from coxa.settings.method import Method
from coxa.training.learner import Learner


def export(learner: Learner, folder: Path, lineage: dict[str, Any]) -> None:
    """Write a network that gives probabilities, or a sphere, for a batch of any length.

    Raises:
        InputError: The training diverged.
    """
    network, method = learner.network, learner.method
    if not all(weights.isfinite().all() for weights in network.state_dict().values()):
        raise InputError(f"{folder}: the training diverged. Lower the method's learning_rate.")
    model = for_inference(copy.deepcopy(network), method).cpu()
    example = torch.zeros(1, len(method.channels), *method.size[::-1])
    # The tracing exporter takes a tenth of the time of the newer one. Its warnings are about
    # sizes that it fixes, and every size but the batch's is fixed.
    with whole_file(folder / NETWORK_FILE) as partial, warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model,
            (example,),
            partial,
            input_names=["input"],
            output_names=["output"],
            dynamic_axes={"input": {0: "batch"}, "output": {0: "batch"}},
            dynamo=False,
        )
    known = learner.samples.known[learner.train_indices].T
    unlearnt = [name for name, own in zip(method.structures, known, strict=False) if not own.any()]
    method.card(lineage, unlearnt, network_checksum(folder)).write(folder / NETWORK_CARD)


def for_inference(network: nn.Module, method: Method) -> nn.Module:
    return nn.Sequential(network, nn.Identity() if method.task == "sphere" else nn.Sigmoid()).eval()


def export_encoder(network: nn.Module, path: Path) -> None:
    """Write the weights of a pretrained network's feature pyramid."""
    with whole_file(path) as partial, partial.open("wb") as file:
        torch.save(network.get_submodule("pyramid").cpu().state_dict(), file)
