"""The U-Net of Ronneberger et al. and its 3D form, with batch normalisation as in the thesis."""

from typing import TYPE_CHECKING, ClassVar

from pydantic import PositiveInt

from coxa.nets import PRIOR_LOGIT, Architecture

if TYPE_CHECKING:
    from torch.nn import Module


class Options(Architecture):
    """MONAI's basic U-Net.

    Attributes:
        features: The width of each of the five levels.
        patch: Blocks of this many voxels a side are folded into channels, and unfolded at the end.
            2 makes a 3D step several times cheaper; 1 is the papers' network.
    """

    dense: ClassVar[bool] = True

    features: tuple[PositiveInt, PositiveInt, PositiveInt, PositiveInt, PositiveInt]
    patch: PositiveInt = 1

    @property
    def multiple(self) -> int:
        return self.patch

    def build(self, dims: int, channels: int, outputs: int) -> "Module":
        from monai.networks.nets import BasicUNet
        from torch import nn

        from coxa.nets.patches import InPatches

        folded = self.patch**dims
        unet = BasicUNet(
            dims,
            channels * folded,
            outputs * folded,
            features=(*self.features, self.features[0]),
            act=("relu", {"inplace": True}),
            norm="batch",
            bias=False,
        )
        nn.init.constant_(unet.final_conv.bias, PRIOR_LOGIT)
        return unet if self.patch == 1 else InPatches(unet, self.patch)
