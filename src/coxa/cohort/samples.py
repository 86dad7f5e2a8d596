"""A method's training samples: resampled inputs and targets, ready to be held on a device."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coxa.core.arrays import Array, Floats, Mask

ENCODER = "encoder.pt"
EXTRA_FOLD = -1  # of simulated cases that train beside a study's own, and are never held out
_ARRAYS = ("pictures", "values", "known", "folds")


@dataclass(frozen=True, eq=False)
class Samples:
    """Arrays whose first axis counts samples.

    Attributes:
        pictures: (n, channels, *size), 0 to 255. A segmenter's masks follow its input channels,
            so that one warp moves them all.
        values: (n, outputs): the targets of the other tasks.
        known: (n, outputs): which outputs are labelled. The others are left out of the loss.
        encoder: The file of a pretrained encoder to start from.
    """

    pictures: Array
    values: Floats
    known: Mask
    folds: Array
    encoder: Path | None = None

    def save(self, folder: Path) -> None:
        for name in _ARRAYS:
            np.save(folder / f"{name}.npy", getattr(self, name))

    @classmethod
    def load(cls, folder: Path) -> "Samples":
        """Map the arrays from disk, so that a cohort larger than memory still trains."""
        arrays = {name: np.load(folder / f"{name}.npy", mmap_mode="r") for name in _ARRAYS}
        return cls(**arrays, encoder=folder / ENCODER if (folder / ENCODER).exists() else None)

    def epoch_indices(self, is_held_out: Mask) -> Array:
        """Return the samples of one epoch. A study's own are repeated to make a quarter of it."""
        is_extra = self.folds == EXTRA_FOLD
        own, extra = np.flatnonzero(~is_held_out & ~is_extra), np.flatnonzero(is_extra)
        repeats = max(round(len(extra) / (3 * max(len(own), 1))), 1)
        return np.append(np.tile(own, repeats), extra)
