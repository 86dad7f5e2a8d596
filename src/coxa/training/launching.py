"""Launching a network's kernels with less work between them. The results stay the same."""

import gc
import shutil
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from coxa.core.progress import console
from coxa.settings.workflow import Launch

Forward = Callable[[Tensor], Tensor]

_VOXELS_TO_COMPILE = 2e10  # in all steps together; compiling takes a minute, and saves a third
_PROVEN_STEPS = 3  # the compiler replays a graph only from its third call
_TOLERANCE = 0.02  # of the norm, beside that of rounding
_ROUNDING = 2**-8  # of bfloat16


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


class Launcher:
    """A network's training pass. A fast one must match the plain one in its first steps.

    Attributes:
        launch: The one in use, which is `plain` once a fast one has failed or differed.
        fault: Why that happened.
    """

    def __init__(self, network: nn.Module, launch: Launch) -> None:
        self.launch, self.fault = launch, ""
        self._network, self._steps = network, 0
        self._forward: Forward = network

    def __call__(self, inputs: Tensor) -> Tensor:
        if self.launch != "plain" and self._steps < _PROVEN_STEPS:
            try:
                with _without_trace(self._network, inputs.device):
                    self._prove(inputs)
            except Exception as error:  # compilers and drivers raise many kinds
                cause = str(error).strip().partition("\n")[0]
                self.fault = f"the {self.launch} launch failed ({type(error).__name__}: {cause})"
                console.print(f"Warning: {self.fault}; the plain one takes over.")
                self.launch, self._forward = "plain", self._network
            self._steps += 1
        return self._forward(inputs)

    def _prove(self, inputs: Tensor) -> None:
        """Compare outputs and gradients. What rounding alone moves may differ as much."""
        network = self._network
        if not self._steps:
            self._forward = _fast_forward(network, self.launch, inputs)
        fast = _outputs_and_gradients(self._forward, network, inputs)
        plain = _outputs_and_gradients(network, network, inputs)
        dithered = inputs * (1 + _ROUNDING * torch.randn_like(inputs))
        nudged = _outputs_and_gradients(network, network, dithered)
        for name, true in plain.items():
            error, noise = ((own[name] - true).norm() / true.norm() for own in (fast, nudged))
            # Half precision overflows in the first steps, until the loss's scale has settled.
            if true.isfinite().all() and true.any() and not error <= _TOLERANCE + 3 * noise:
                raise ArithmeticError(f"its {name} differ by {error:.0%}")


def _fast_forward(network: nn.Module, launch: Launch, example: Tensor) -> Forward:
    """Return the network's training pass, for inputs like `example` and under the same autocast."""
    if launch == "compiled":
        options: Any = {"triton.cudagraphs": True, "fallback_random": True}  # the plain dropout
        return torch.compile(network, dynamic=False, options=options)
    gc.collect()  # an earlier training's graph, if it were freed during the capture, would spoil it
    dtype, is_mixed = torch.get_autocast_dtype("cuda"), torch.is_autocast_enabled("cuda")
    with torch.autocast("cuda", dtype, is_mixed, cache_enabled=False):
        # The wrapper takes the patch, so that the network itself can still be scored and exported.
        graphed: Any = torch.cuda.make_graphed_callables(
            nn.Sequential(network), (example.clone(),), allow_unused_input=True
        )
    return graphed


def _outputs_and_gradients(
    forward: Forward, network: nn.Module, inputs: Tensor
) -> dict[str, Tensor]:
    weights = [own for own in network.parameters() if own.requires_grad]
    torch.manual_seed(0)  # the same dropout in each pass
    outputs = forward(inputs).float()
    with torch.autocast(inputs.device.type, enabled=False):
        gradients = torch.autograd.grad(outputs.square().mean(), weights, materialize_grads=True)
    flat = torch.cat([own.flatten() for own in gradients])
    return {"outputs": outputs.detach().clone(), "gradients": flat}


@contextmanager
def _without_trace(network: nn.Module, device: torch.device) -> Iterator[None]:
    """Undo what trial passes do to the random numbers and to batch normalisation's averages."""
    before = [buffer.clone() for buffer in network.buffers()]
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        try:
            yield
        finally:
            torch.clear_autocast_cache()
            for buffer, saved in zip(network.buffers(), before, strict=True):
                buffer.copy_(saved)
