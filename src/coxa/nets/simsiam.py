"""SimSiam with a convolutional predictor, which pretrains a feature pyramid without labels."""

from typing import TYPE_CHECKING, ClassVar

from coxa.nets import OnPyramid

if TYPE_CHECKING:
    from torch.nn import Module


class Options(OnPyramid):
    has_own_loss: ClassVar[bool] = True

    def build(self, dims: int, channels: int, outputs: int) -> "Module":
        from coxa.nets.pyramid_heads import Siamese

        return Siamese(self.pyramid(channels))
