"""Using a GPU that a stage was given for its inference."""

from collections.abc import Iterable

from coxa.core import layout
from coxa.settings.workflow import Hardware


def infer_on_gpu(hardware: Hardware, methods: Iterable[str]) -> None:
    """Move these methods' networks to the GPU. Without one, PyTorch is not even imported."""
    if hardware.uses_gpu:
        from coxa.training.gpu_inference import run_by_pytorch
        from coxa.training.hardware import accelerator

        device = accelerator(hardware)
        for name in set(methods):
            run_by_pytorch(layout.MODELS / name, layout.WEIGHTS / f"{name}.pt", device)
