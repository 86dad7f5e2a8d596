"""The losses that Hu et al. (2022) add to Mask R-CNN, on soft masks so that they have gradients.

Masks and maps are (regions, side, side). Places are (x, y), from -1 to 1 across a region.
"""

import torch
from torch import Tensor
from torch.nn import functional

_RIDGE = 0.05
_MIN_NORM = 0.1  # a level edge has no coefficients, and so no direction to compare
_END_SHARPNESS = 12.0


def shape_similarity(masks: Tensor, true_masks: Tensor) -> Tensor:
    """Return one minus the cosine between the cubics of the found and the true edges."""
    columns = true_masks.amax(dim=1)
    found, true = (_edge_cubics(each, columns)[:, 1:] for each in (masks, true_masks))
    found, true = (functional.pad(each, (0, 0, 0, 1), value=_MIN_NORM) for each in (found, true))
    return 1 - functional.cosine_similarity(found, true).mean()


def landmark(logits: Tensor, places: Tensor) -> Tensor:
    """Return the softmax cross-entropy of the landmarks' cells."""
    side = logits.shape[-1]
    column, row = ((places + 1) / 2 * side).long().clamp(0, side - 1).T
    return functional.cross_entropy(logits.flatten(1), row * side + column)


def bony_rim(ilium_masks: Tensor, rim_logits: Tensor, true_places: Tensor) -> Tensor:
    """Return the distance from the end of the ilium's mask to the landmark branch's rim."""
    towards_rim = true_places[:, :1, None].sign() * _cells(ilium_masks)
    end = soft_argmax((ilium_masks + 1e-6).log() * 3 + _END_SHARPNESS * towards_rim)
    return ((end - soft_argmax(rim_logits)).square().sum(dim=1) + 1e-6).sqrt().mean()


def soft_argmax(logits: Tensor) -> Tensor:
    shares = logits.flatten(1).softmax(dim=1).reshape(logits.shape)
    return torch.stack([(shares.sum(dim=axis) * _cells(logits)).sum(dim=1) for axis in (1, 2)], 1)


def _edge_cubics(masks: Tensor, columns: Tensor) -> Tensor:
    """Return (regions, 4 coefficients, upper and lower edge), by ridge regression on columns."""
    cells, mass = _cells(masks), masks.sum(dim=1)
    middle = (masks * cells[:, None]).sum(dim=1) / (mass + 0.1)
    half = mass / len(cells)
    edges = torch.stack([middle - half, middle + half], dim=2)
    powers = torch.linalg.vander(cells, N=4)
    weighted = powers.T * columns[:, None]
    ridge = _RIDGE * torch.eye(4, device=masks.device)
    return torch.linalg.solve(weighted @ powers + ridge, weighted @ edges)


def _cells(maps: Tensor) -> Tensor:
    side = int(maps.shape[-1])
    return (2 * torch.arange(side, device=maps.device) + 1) / side - 1
