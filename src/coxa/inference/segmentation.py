"""A segmenter's output for one image, and its masks at the image's own size."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coxa.anatomy.islands import largest_component
from coxa.core.arrays import Box, Floats, Mask
from coxa.core.structures import FEMORAL_HEAD
from coxa.inference.resampler import Resampler

FAINT = 0.05  # lower probabilities are the background's


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The probabilities of each structure that a network has learnt.

    Attributes:
        probabilities: Each is (samples, *the network's size).
        cutoffs: Above which a voxel belongs to a structure; by default a half.
        shape: The image's.
        window: The part of it that the network saw, if not all.
    """

    resampler: Resampler
    probabilities: Mapping[str, Floats]
    cutoffs: Mapping[str, float]
    shape: tuple[int, ...]
    window: Box | None = None

    def is_one_piece(self, name: str) -> bool:
        return name == FEMORAL_HEAD

    def mask(self, name: str) -> Mask:
        found = self.probabilities[name] * (0.5 / self.cutoffs.get(name, 0.5))
        if self.is_one_piece(name):
            found = np.stack([largest_blob(sample) for sample in found])
        if self.window is None:
            return self.resampler.to_scan(found).reshape(self.shape)
        mask = np.zeros(self.shape, bool)
        mask[self.window] = self.resampler.to_scan(found)[0]
        return mask

    @cached_property
    def masks(self) -> dict[str, Mask]:
        return {name: self.mask(name) for name in self.probabilities}

    def locate(self, indices: Floats) -> Floats:
        """Return the probe coordinates of (row, column) places in a frame's probabilities."""
        corner = [part.start for part in self.window[::-1]] if self.window else [0, 0]
        return self.resampler.locate(indices) + self.resampler.affine @ corner

    def certainty(self, name: str) -> float:
        """Return the mean probability of what may be a structure: near 1 if it is drawn crisply."""
        found = self.probabilities[name]
        found = found[found > FAINT]
        return float(found @ found / found.sum()) if found.size else 0.0


def largest_blob(probability: Floats) -> Floats:
    is_found = probability > 0.5
    return np.where(is_found & ~largest_component(is_found), 0, probability)
