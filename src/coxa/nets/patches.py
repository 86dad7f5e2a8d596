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
        blocks, within = range(2, 2 * dims + 2, 2), range(3, 2 * dims + 3, 2)

        # Channels are put last in memory, where convolutions want them.
        split = [part for length in coarse for part in (length, self.patch)]
        folded = image.reshape(-1, channels, *split).permute(0, *blocks, 1, *within)
        output = self.network(
            folded.reshape(-1, *coarse, channels * self.patch**dims).movedim(dims + 1, 1)
        )

        outputs = int(output.shape[1]) // self.patch**dims
        output = output.movedim(1, dims + 1).reshape(-1, *coarse, outputs, *[self.patch] * dims)
        interleaved = [axis for block in range(1, dims + 1) for axis in (block, block + dims + 1)]
        return output.permute(0, dims + 1, *interleaved).reshape(-1, outputs, *size)
