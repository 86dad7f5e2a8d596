"""Faster skip connections for MONAI's U-Net."""

from types import MethodType
from typing import Any

import torch
from torch import Tensor, nn


def simplify_skip_connections(network: nn.Module) -> None:
    """Give MONAI's U-Net plainer skip connections, in place, with the same values.

    Its own pad even by nothing, which copies the maps and spoils their layout, and make a
    call that splits a compiled network into a dozen pieces.
    """
    for module in network.modules():
        if type(module).__name__ == "UpCat" and _has_default_upsampling(module):
            module.forward = MethodType(_upsample_and_concatenate, module)


def _has_default_upsampling(level: Any) -> bool:
    up = getattr(level.upsample, "deconv", None)
    is_plain = up is not None and up.bias is not None and {*up.kernel_size, *up.stride} == {2}
    return is_plain and level.is_pad


def _upsample_and_concatenate(level: Any, coarse: Tensor, fine: Tensor | None) -> Tensor:
    if fine is None:
        return level.convs(level.upsample(coarse))
    up, dims = level.upsample.deconv, coarse.ndim - 2
    grown = getattr(nn.functional, f"conv_transpose{dims}d")(coarse, up.weight, stride=2)
    # Added apart, because oneDNN is slow to find its gradient.
    grown += up.bias.to(grown.dtype).reshape(-1, *[1] * dims)
    padding = [side for length in fine.shape[:1:-1] for side in (0, int(length) % 2)]
    if any(padding):
        grown = nn.functional.pad(grown, padding, "replicate")
    return level.convs(torch.cat([fine, grown], dim=1))
