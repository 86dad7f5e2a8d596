"""Running a network on a coarser grid without losing detail."""

from torch import Tensor, nn


class InPatches(nn.Module):
    """Folds blocks of voxels into channels, runs a network, and unfolds its output."""

    def __init__(self, network: nn.Module, patch: int) -> None:
        super().__init__()
        self.network, self.patch = network, patch

    def forward(self, image: Tensor) -> Tensor:
        channels, *size = (int(length) for length in image.shape[1:])
        dims, coarse = len(size), [length // self.patch for length in size]
        split = [part for length in coarse for part in (length, self.patch)]
        blocks, within = range(2, 2 * dims + 2, 2), range(3, 2 * dims + 3, 2)
        folded = image.reshape(-1, channels, *split).permute(0, 1, *within, *blocks)
        output = self.network(folded.reshape(-1, channels * self.patch**dims, *coarse))

        outputs = int(output.shape[1]) // self.patch**dims
        output = output.reshape(-1, outputs, *[self.patch] * dims, *coarse)
        interleaved = [axis for inner in range(2, dims + 2) for axis in (inner + dims, inner)]
        return output.permute(0, 1, *interleaved).reshape(-1, outputs, *size)
