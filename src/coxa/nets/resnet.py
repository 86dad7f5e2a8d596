"""ResNet with bottleneck blocks; by default ResNet-50."""

from typing import TYPE_CHECKING

from pydantic import PositiveInt

from coxa.nets import Architecture

if TYPE_CHECKING:
    from torch.nn import Module


class Options(Architecture):
    """MONAI's ResNet.

    Attributes:
        blocks, width, stem_kernel: The blocks in each stage; the stem's channels, and its kernel.
    """

    blocks: tuple[PositiveInt, PositiveInt, PositiveInt, PositiveInt] = (3, 4, 6, 3)
    width: PositiveInt = 64
    stem_kernel: PositiveInt = 7

    def build(self, dims: int, channels: int, outputs: int) -> "Module":
        from monai.networks.nets import ResNet

        return ResNet(
            "bottleneck",
            list(self.blocks),
            [self.width * 2**level for level in range(4)],
            spatial_dims=dims,
            n_input_channels=channels,
            conv1_t_size=self.stem_kernel,
            conv1_t_stride=2,
            num_classes=outputs,
            bias_downsample=False,
        )
