"""Launching a network's kernels with less work between them. The results stay the same."""

import shutil
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor, nn

from coxa.settings.workflow import Launch

Forward = Callable[[Tensor], Tensor]

_VOXELS_TO_COMPILE = 2e10  # in all steps together; compiling takes a minute, and saves a third


def choose_launch(wanted: Launch, device: torch.device, processes: int, voxels: float) -> Launch:
    """Return what `auto` means here. Graphs do not mix with gradients shared among processes."""
    if wanted == "auto":
        can_compile = find_spec("triton") and shutil.which("cc")
        is_long = device.type == "cuda" and processes == 1 and voxels > _VOXELS_TO_COMPILE
        wanted = "compiled" if is_long and can_compile else "graph"
    return "plain" if wanted == "graph" and (device.type != "cuda" or processes > 1) else wanted


def launcher(network: nn.Module, launch: Launch, example: Tensor) -> Forward:
    """Return the network's training pass, for inputs like `example` and under the same autocast."""
    if launch == "compiled":
        return torch.compile(network, mode="reduce-overhead", dynamic=False)
    if launch == "plain":
        return network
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


def skip_empty_padding(network: nn.Module) -> None:
    """Stop MONAI's U-Net from padding by nothing, which copies its maps and spoils their layout."""

    def decide(level: Any, maps: tuple[Tensor, Tensor]) -> None:
        level.is_pad = any(int(length) % 2 for length in maps[1].shape[2:])

    for module in network.modules():
        if type(module).__name__ == "UpCat":
            module.register_forward_pre_hook(decide)
