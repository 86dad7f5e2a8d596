"""The layers and the loss of `line_unet`."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from coxa.core.structures import LINE_FLOOR
from coxa.nets import PRIOR_LOGIT
from coxa.nets.losses import dice_bce

_LOSS_PER_DEGREE = 0.015
_MIN_OVERLAP = 0.5


def _convolution(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(_convolution(width, width), _convolution(width, width)[:2])

    def forward(self, maps: Tensor) -> Tensor:
        return (maps + self.layers(maps)).relu_()


def _doubled(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=2.0, mode="bilinear")


class LineNetwork(nn.Module):
    """Works at half the input's resolution: soft targets keep their place to far under a pixel."""

    def __init__(self, channels: int, outputs: int, features: tuple[int, ...], lines: int) -> None:
        super().__init__()
        self.lines, first, last = lines, features[0], features[-1]
        self.stem = nn.Sequential(_convolution(channels, first, 4, 2), _convolution(first, first))
        self.downs = nn.ModuleList(
            nn.Sequential(_convolution(fine, coarse, 3, 2), _Residual(coarse))
            for fine, coarse in pairwise(features)
        )
        self.context = nn.Sequential(nn.Conv2d(last, last, 1), nn.ReLU(), nn.Conv2d(last, last, 1))
        levels = list(pairwise(features))[::-1]
        self.narrowings = nn.ModuleList(nn.Conv2d(wide, own, 1, bias=False) for own, wide in levels)
        self.ups = nn.ModuleList(_convolution(own, own) for own, _ in levels)
        # Broad shapes come from the wider level, which leaves the first to the fine detail.
        self.broad = nn.Conv2d(features[1], outputs, 1, bias=False)
        self.fine = nn.Conv2d(first, outputs, 1)
        self.fine.bias = nn.Parameter(torch.full([outputs], PRIOR_LOGIT))

    def forward(self, inputs: Tensor) -> Tensor:
        return _doubled(self._logits(inputs))

    def loss(self, inputs: Tensor, targets: Tensor, known: Tensor) -> Tensor:
        """Return Dice and cross-entropy, plus the error of each line's direction."""
        logits, targets = self._logits(inputs).float(), functional.avg_pool2d(targets, 2)
        logits, targets = logits.contiguous(), targets.contiguous()
        loss = (dice_bce(logits, targets) * known).sum() / known.sum().clamp(min=1)
        if not self.lines:
            return loss
        found, true = logits[:, : self.lines].sigmoid(), targets[:, : self.lines]
        errors_deg = torch.rad2deg(torch.angle(_axis(found) * _axis(true).conj())) / 2
        # Until a line is drawn in about the right place, its direction is only noise.
        overlap = functional.cosine_similarity(found.detach().flatten(2), true.flatten(2), dim=2)
        counts = known[:, : self.lines] * (overlap > _MIN_OVERLAP)
        errors = functional.smooth_l1_loss(errors_deg, errors_deg * 0, reduction="none", beta=0.5)
        return loss + _LOSS_PER_DEGREE * (errors * counts).sum() / len(inputs)

    def _logits(self, inputs: Tensor) -> Tensor:
        skips = [self.stem(inputs)]
        for down in self.downs:
            skips.append(down(skips[-1]))
        maps = skips.pop()
        maps = maps + self.context(maps.mean((2, 3), keepdim=True))
        for narrow, up in zip(self.narrowings, self.ups, strict=True):
            wider, maps = maps, up(skips.pop() + _doubled(narrow(maps)))
        return self.fine(maps) + _doubled(self.broad(wider))


def _axis(maps: Tensor) -> Tensor:
    """Return each map's principal axis, as a complex number with twice its angle."""
    weights = (maps - LINE_FLOOR).relu().square()
    rows, columns = (torch.arange(length, device=weights.device) for length in weights.shape[2:])
    weights = weights / (weights.sum((2, 3), keepdim=True) + 1e-6)
    by_row, by_column = weights.sum(3), weights.sum(2)
    y = rows - (by_row * rows).sum(2, keepdim=True)
    x = columns - (by_column * columns).sum(2, keepdim=True)
    cross = ((weights * x[:, :, None]).sum(3) * y).sum(2)
    stretch = (by_column * x**2).sum(2) - (by_row * y**2).sum(2)
    return torch.complex(stretch + 1e-3, 2 * cross)
