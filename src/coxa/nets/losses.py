"""Losses, with a value for each sample and output, so that unlabelled ones can be left out."""

from collections.abc import Callable

from torch import Tensor
from torch.nn import functional

Loss = Callable[[Tensor, Tensor], Tensor]


def _mean(values: Tensor) -> Tensor:
    return values.reshape(*values.shape[:2], -1).mean(2)


def bce(logits: Tensor, target: Tensor) -> Tensor:
    return _mean(functional.binary_cross_entropy_with_logits(logits, target, reduction="none"))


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
