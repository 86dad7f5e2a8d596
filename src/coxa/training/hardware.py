"""What is fastest on the hardware at hand."""

import ctypes
import platform
from typing import Literal

import torch

from coxa.settings.workflow import Hardware


def accelerator(hardware: Hardware) -> str:
    if hardware.accelerator != "auto":
        return hardware.accelerator
    return "cuda" if torch.cuda.is_available() else "cpu"


def precision(hardware: Hardware) -> Literal["32-true", "bf16-mixed", "16-mixed"]:
    """Return mixed precision where there are instructions for it; emulated, it is far slower."""
    if hardware.precision != "auto":
        return hardware.precision
    if accelerator(hardware) == "cuda":
        return (
            "bf16-mixed" if torch.cuda.is_bf16_supported(including_emulation=False) else "16-mixed"
        )
    return "bf16-mixed" if torch.cpu._is_avx512_bf16_supported() else "32-true"


def keep_freed_memory() -> None:
    """Stop glibc from handing a step's tensors back to the system, only to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # as in malloc.h
        ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 1 << 25)


def channels_last(dims: int) -> torch.memory_format:
    return torch.channels_last_3d if dims == 3 else torch.channels_last
