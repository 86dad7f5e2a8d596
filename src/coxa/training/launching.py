"""Launching a network's kernels with less work between them. The results stay the same."""

import gc
import shutil
import sysconfig
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from coxa.settings.workflow import Launch

Forward = Callable[[Tensor], Tensor]

_VOXELS_TO_COMPILE = 2e10  # in all steps together; compiling takes a minute, and saves a third


def can_compile() -> bool:
    """Triton builds its launchers as Python extensions, which takes a compiler and the headers."""
    has_headers = Path(sysconfig.get_path("include"), "Python.h").exists()
    return bool(has_headers and find_spec("triton") and shutil.which("g++"))


def choose_launch(wanted: Launch, device: torch.device, processes: int, voxels: float) -> Launch:
    """Return what `auto` means here. Graphs do not mix with gradients shared among processes."""
    if wanted == "auto":
        is_long = device.type == "cuda" and processes == 1 and voxels > _VOXELS_TO_COMPILE
        wanted = "compiled" if is_long and can_compile() else "graph"
    return "plain" if wanted == "graph" and (device.type != "cuda" or processes > 1) else wanted


def launcher(network: nn.Module, launch: Launch, example: Tensor) -> Forward:
    """Return the network's training pass, for inputs like `example` and under the same autocast."""
    if launch == "compiled":
        return torch.compile(network, mode="reduce-overhead", dynamic=False)
    if launch == "plain":
        return network
    gc.collect()  # an earlier training's graph, if it were freed during the capture, would spoil it
    before = [buffer.clone() for buffer in network.buffers()]
    dtype, is_mixed = torch.get_autocast_dtype("cuda"), torch.is_autocast_enabled("cuda")
    with torch.autocast("cuda", dtype, is_mixed, cache_enabled=False):
        # The wrapper takes the patch, so that the network itself can still be scored and exported.
        graphed: Any = torch.cuda.make_graphed_callables(
            nn.Sequential(network), (example.clone(),), allow_unused_input=True
        )
    for buffer, saved in zip(network.buffers(), before, strict=True):
        buffer.copy_(saved)  # the capture's trial passes moved batch normalisation's averages
    return graphed
