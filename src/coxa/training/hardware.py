"""What is fastest on the hardware at hand."""

import ctypes
import platform
from typing import Literal

import torch

from coxa.core.errors import InputError
from coxa.core.machine import CORES
from coxa.settings.workflow import Hardware


def accelerator(hardware: Hardware) -> str:
    """Return `cuda` or `cpu`.

    Raises:
        InputError: A GPU was given or asked for, and CUDA does not start.
    """
    if hardware.accelerator == "cpu" or not (hardware.uses_gpu or torch.cuda.is_available()):
        return "cpu"
    try:
        torch.zeros(1, device="cuda").add_(1).item()  # a card that is too old fails only here
    except (AssertionError, RuntimeError) as error:
        remedy = "Install PyTorch for CUDA, as the cuda image has it"
        if torch.version.cuda:
            driver = ", which needs driver 580" * torch.version.cuda.startswith("13.")
            remedy = f"This PyTorch is for CUDA {torch.version.cuda}{driver}. Check `nvidia-smi`"
        raise InputError(
            f"CUDA does not start: {str(error).partition('\n')[0].rstrip('. ')}. {remedy}, "
            "or set hardware.accelerator to cpu."
        ) from None
    return "cuda"


def precision(hardware: Hardware) -> Literal["32-true", "bf16-mixed", "16-mixed"]:
    """Return mixed precision where there are instructions for it; emulated, it is far slower."""
    if hardware.precision != "auto":
        return hardware.precision
    if accelerator(hardware) == "cuda":
        return (
            "bf16-mixed" if torch.cuda.is_bf16_supported(including_emulation=False) else "16-mixed"
        )
    return "bf16-mixed" if torch.cpu._is_avx512_bf16_supported() else "32-true"


def limit_threads() -> None:
    """Keep PyTorch to the cores of this container; by itself it counts those of the node."""
    torch.set_num_threads(min(torch.get_num_threads(), CORES))


def keep_freed_memory() -> None:
    """Stop glibc from handing a step's tensors back to the system, only to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # as in malloc.h
        ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 1 << 25)


def channels_last(dims: int) -> torch.memory_format:
    return torch.channels_last_3d if dims == 3 else torch.channels_last
