"""The segmenting head of the semi-supervised Graf paper (2024), on a feature pyramid."""

from typing import TYPE_CHECKING, ClassVar

from coxa.nets import OnPyramid

if TYPE_CHECKING:
    from torch.nn import Module


class Options(OnPyramid):
    dense: ClassVar[bool] = True

    def build(self, dims: int, channels: int, outputs: int) -> "Module":
        from coxa.nets.pyramid_heads import Segmenter

        return Segmenter(self.pyramid(channels), outputs)
