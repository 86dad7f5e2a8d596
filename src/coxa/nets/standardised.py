"""A regressor that starts from its targets' mean, and moves in steps of their spread."""

import torch
from torch import Tensor, nn

from coxa.core.arrays import Floats

_MIN_SPREAD = 0.02


class Standardised(nn.Module):
    """Heads differ by a few hundredths of the field: raw outputs would drown that in noise."""

    mean: Tensor
    spread: Tensor

    def __init__(self, network: nn.Module, targets: Floats) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("mean", torch.tensor(targets.mean(axis=0)))
        self.register_buffer("spread", torch.tensor(targets.std(axis=0)).clamp(min=_MIN_SPREAD))

    def forward(self, image: Tensor) -> Tensor:
        return self.network(image).float() * self.spread + self.mean
