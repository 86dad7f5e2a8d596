"""Running a network on a coarser grid without losing detail."""

from monai.networks.utils import pixelshuffle, pixelunshuffle
from torch import Tensor, nn


class InPatches(nn.Module):
    """Folds blocks of voxels into channels, runs a network, and unfolds its output."""

    def __init__(self, network: nn.Module, patch: int) -> None:
        super().__init__()
        self.network, self.patch = network, patch

    def forward(self, image: Tensor) -> Tensor:
        dims = image.ndim - 2
        return pixelshuffle(self.network(pixelunshuffle(image, dims, self.patch)), dims, self.patch)
