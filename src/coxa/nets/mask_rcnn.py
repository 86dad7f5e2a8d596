"""Mask R-CNN with the landmark branch and the losses of Hu et al. (2022)."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from pydantic import NonNegativeFloat, PositiveInt

from coxa.nets import OnPyramid

if TYPE_CHECKING:
    from torch.nn import Module

# The first three own the landmarks, in the order of `_SPOTS`.
STRUCTURES = ("flat_ilium", "bony_roof", "labrum", "chondro_osseous_border")
_SPOTS = ("bony_rim_spot", "lower_limb_spot", "labrum_spot")


class Options(OnPyramid):
    """The landmark branch is there if the method's structures end with the three spots.

    Attributes:
        shape_weight, rim_weight, landmark_weight: Of the shape-similarity, bony-rim and landmark
            losses. 0 leaves one out, for the ablation.
        proposals: How many regions of each image the heads see.
    """

    dense: ClassVar[bool] = True
    has_own_loss: ClassVar[bool] = True
    backbone: str = "resnet101"
    shape_weight: NonNegativeFloat = 1.0
    rim_weight: NonNegativeFloat = 0.5
    landmark_weight: NonNegativeFloat = 0.5
    proposals: PositiveInt = 256

    def faults(self, dims: int, structures: tuple[str, ...]) -> Iterator[str]:
        yield from super().faults(dims, structures)
        if structures not in (STRUCTURES, STRUCTURES + _SPOTS):
            yield f"mask_rcnn's structures are {STRUCTURES}, and after them {_SPOTS} or none"

    def build(self, dims: int, channels: int, outputs: int) -> "Module":
        from coxa.nets.hu_network import HuNetwork

        weights = self.shape_weight, self.rim_weight, self.landmark_weight
        return HuNetwork(self.pyramid(channels), len(STRUCTURES), outputs, self.proposals, weights)
