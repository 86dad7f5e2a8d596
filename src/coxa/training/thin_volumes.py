"""A guard against a fault in PyTorch's 3D convolutions on the CPU.

When a volume has fewer slices than its kernel, as deep in a network it may, oneDNN can crash or
return wrong gradients for the weights without a word. Padding the slices beforehand avoids that.
"""

from torch import Tensor, nn
from torch.nn import functional


class _GuardedConv3d(nn.Conv3d):
    def forward(self, input: Tensor) -> Tensor:
        if input.device.type != "cpu" or input.shape[2] >= 2 * self.kernel_size[0]:
            return super().forward(input)
        slices, *in_plane = map(int, self.padding)
        padded = functional.pad(input, (0, 0, 0, 0, slices, slices))
        return functional.conv3d(
            padded, self.weight, self.bias, self.stride, [0, *in_plane], self.dilation, self.groups
        )


def guard_thin_volumes(network: nn.Module) -> nn.Module:
    """Guard a network's 3D convolutions, in place. Its weights keep their names."""
    for module in network.modules():
        if type(module) is nn.Conv3d and module.kernel_size[0] > 1:
            module.__class__ = _GuardedConv3d
    return network
