"""A guard against a fault in PyTorch's bf16 convolutions on the CPU.

When a volume has fewer slices than its kernel, as deep in a network it may, oneDNN returns wrong
gradients for the weights, and says nothing. Such volumes are tiny, so full precision costs little.
"""

import torch
from torch import Tensor, nn


class _GuardedConv3d(nn.Conv3d):
    def forward(self, input: Tensor) -> Tensor:
        if input.device.type != "cpu" or input.shape[2] > self.kernel_size[0]:
            return super().forward(input)
        with torch.autocast("cpu", enabled=False):
            return super().forward(input.float()).to(input.dtype)


def guard_thin_volumes(network: nn.Module) -> nn.Module:
    """Guard a network's 3D convolutions, in place. Its weights keep their names."""
    for module in network.modules():
        if type(module) is nn.Conv3d and module.kernel_size[0] > 1:
            module.__class__ = _GuardedConv3d
    return network
