"""A method's training samples: inputs and targets on its canvas, ready to be held on a device."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from coxa.core.arrays import Array, Floats, Mask


@dataclass(frozen=True, eq=False)
class Samples:
    """Arrays whose first axis counts samples.

    Attributes:
        pictures: (n, channels, *size), 0 to 255. A segmenter's masks follow its input channels,
            so that one warp moves them all.
        values: (n, outputs): the targets of the other tasks.
        known: (n, outputs): which outputs are labelled. The others are left out of the loss.
    """

    pictures: Array
    values: Floats
    known: Mask
    folds: Array

    def save(self, folder: Path) -> None:
        for field in fields(self):
            np.save(folder / f"{field.name}.npy", getattr(self, field.name))

    @classmethod
    def load(cls, folder: Path) -> "Samples":
        """Map the arrays from disk, so that a cohort larger than memory still trains."""
        return cls(*(np.load(folder / f"{field.name}.npy", mmap_mode="c") for field in fields(cls)))
