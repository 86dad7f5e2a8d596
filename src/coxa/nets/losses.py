"""Losses, with a value for each sample and output, so that unlabelled ones can be left out."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

Loss = Callable[[Tensor, Tensor], Tensor]

_SMOOTHING = 10  # voxels: an empty mask can be got right
_MIN_LOGIT = -60  # below it, a probability has no logarithm in single precision


class _DiceAndEntropy(torch.autograd.Function):
    """A weighted sum of both losses. With its gradient it takes half the time of MONAI's."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, target: Tensor, dice: float, entropy: float) -> Tensor:
        ctx.shape, rows = logits.shape, (*logits.shape[:2], -1)
        logits, target = logits.reshape(rows).float().clamp(min=_MIN_LOGIT), target.reshape(rows)
        found = logits.sigmoid()
        misses = found - target
        size = _squares(found) + _squares(target) + _SMOOTHING
        share = _squares(misses) / size
        ctx.save_for_backward(found, misses, 2 * dice / size, share)
        ctx.entropy = entropy / found.shape[2]
        entropies = logits.addcmul_(logits, target, value=-1).sub_(found.log()).sum(2, keepdim=True)
        return (dice * share + ctx.entropy * entropies)[..., 0]

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        found, misses, scale, share = ctx.saved_tensors
        slope = misses.addcmul(found, share, value=-1).mul_(found)
        slope.addcmul_(slope, found, value=-1).mul_(scale).add_(misses, alpha=ctx.entropy)
        return slope.mul_(gradients[0][..., None]).reshape(ctx.shape), None, None, None


def _squares(values: Tensor) -> Tensor:
    return torch.linalg.vector_norm(values, dim=2, keepdim=True).square()


def bce(logits: Tensor, target: Tensor) -> Tensor:
    return _DiceAndEntropy.apply(logits, target, 0, 1)


def dice(logits: Tensor, target: Tensor) -> Tensor:
    """Return one minus Dice. With squares below, a partly filled voxel is its own best answer."""
    return _DiceAndEntropy.apply(logits, target, 1, 0)


def dice_bce(logits: Tensor, target: Tensor) -> Tensor:
    return _DiceAndEntropy.apply(logits, target, 1, 1)


def mse(values: Tensor, target: Tensor) -> Tensor:
    return (values.float() - target).square()


LOSSES: dict[str, Loss] = {loss.__name__: loss for loss in (bce, mse, dice, dice_bce)}
