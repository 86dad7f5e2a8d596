"""DenseNet; by default DenseNet-121."""

from typing import TYPE_CHECKING

from pydantic import Field, PositiveInt

from coxa.nets import Architecture

if TYPE_CHECKING:
    from torch.nn import Module


class Options(Architecture):
    """MONAI's DenseNet.

    Attributes:
        blocks, width, growth: The layers in each block; the stem's channels; those a layer adds.
        dropout: After each layer.
    """

    blocks: tuple[PositiveInt, ...] = Field((6, 12, 24, 16), min_length=1)
    width: PositiveInt = 64
    growth: PositiveInt = 32
    dropout: float = Field(0.0, ge=0, lt=1)

    def build(self, dims: int, channels: int, outputs: int) -> "Module":
        from monai.networks.nets import DenseNet

        return DenseNet(
            dims,
            channels,
            outputs,
            init_features=self.width,
            growth_rate=self.growth,
            block_config=self.blocks,
            dropout_prob=self.dropout,
        )
