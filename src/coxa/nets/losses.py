"""Losses, with a value for each sample and output, so that unlabelled ones can be left out."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

Loss = Callable[[Tensor, Tensor], Tensor]


def _mean(values: Tensor) -> Tensor:
    return values.reshape(*values.shape[:2], -1).mean(2)


class _CrossEntropy(torch.autograd.Function):
    """PyTorch's binary cross-entropy of logits, without the `log1p` that is slow on a CPU."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, target: Tensor) -> Tensor:
        ctx.save_for_backward(logits, target)
        return (
            logits.clamp(min=0)
            .addcmul_(logits, target, value=-1)
            .sub_(logits.abs().sigmoid_().log_())
        )

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        logits, target = ctx.saved_tensors
        return logits.sigmoid().sub_(target).mul_(gradients[0]), None


def bce(logits: Tensor, target: Tensor) -> Tensor:
    return _mean(_CrossEntropy.apply(logits, target))


def mse(values: Tensor, target: Tensor) -> Tensor:
    return _mean((values - target).square())


def dice(logits: Tensor, target: Tensor) -> Tensor:
    """One minus Dice, with squares below, so that a partly filled voxel is its own best answer."""
    found = logits.sigmoid()
    smoothing = 10 / target[0, 0].numel()  # ten voxels: an empty mask can be got right
    return _mean((found - target).square()) / (_mean(found.square() + target.square()) + smoothing)


def dice_bce(logits: Tensor, target: Tensor) -> Tensor:
    return dice(logits, target) + bce(logits, target)


LOSSES: dict[str, Loss] = {loss.__name__: loss for loss in (bce, mse, dice, dice_bce)}
