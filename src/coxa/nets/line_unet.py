"""A residual U-Net that is light enough for a cine on a CPU, and learns the directions of lines."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from pydantic import Field, NonNegativeInt, PositiveInt

from coxa.nets import Architecture

if TYPE_CHECKING:
    from torch.nn import Module


class Options(Architecture):
    """The U-Net of the `frames` profile.

    Attributes:
        features: The width of each level. The first has half the input's resolution.
        lines: How many of the first structures are lines, whose direction is part of the loss.
    """

    dense: ClassVar[bool] = True
    has_own_loss: ClassVar[bool] = True

    features: tuple[PositiveInt, ...] = Field(min_length=2)
    lines: NonNegativeInt = 0

    @property
    def multiple(self) -> int:
        return 2 ** len(self.features)

    def faults(self, dims: int, structures: tuple[str, ...]) -> Iterator[str]:
        if dims != 2:
            yield f"{self.name} needs a 2D size"
        if self.lines > len(structures):
            yield f"{self.name} has more lines than there are structures"

    def build(self, dims: int, channels: int, outputs: int) -> "Module":
        from coxa.nets.line_network import LineNetwork

        return LineNetwork(channels, outputs, self.features, self.lines)
