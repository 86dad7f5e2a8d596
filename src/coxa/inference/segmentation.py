"""What a segmenter says of one image, on its canvas and on the image's own grid."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coxa.anatomy.islands import largest_component
from coxa.core.arrays import Box, Floats, Mask, window_of
from coxa.core.structures import BONY_ROOF, FEMORAL_HEAD, FLAT_ILIUM, PELVIS, SPOTS
from coxa.inference.canvas import Canvas

_FAINT = 0.05  # lower probabilities are the background's
_HEAD_RADII = (0.025, 0.115)  # of the canvas's length: a speck, and large enough
_CLOSER_RADII = 7.0  # the length of a closer look


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Attributes:
    probabilities: For each structure that was learnt, (samples, *canvas size).
    cutoffs: Above which a voxel belongs to a structure; by default a half.
    shape: The image's.
    window: The part of it that is on the canvas, if not all.
    """

    canvas: Canvas
    probabilities: Mapping[str, Floats]
    cutoffs: Mapping[str, float]
    shape: tuple[int, ...]
    window: Box | None = None

    def mask(self, name: str) -> Mask:
        if name == PELVIS and name not in self.probabilities:
            return self.mask(FLAT_ILIUM) | self.mask(BONY_ROOF)
        found = self.probabilities[name] * (0.5 / self.cutoffs.get(name, 0.5))
        # There is one head. In a frame, bone apart from the roof is the socket's floor: joined to
        # the roof, it would flatten alpha.
        if name == FEMORAL_HEAD or (name == PELVIS and len(self.shape) == 2):
            found = np.stack([largest_blob(sample) for sample in found])
        if self.window is None:
            return self.canvas.enlarge(found).reshape(self.shape)
        mask = np.zeros(self.shape, bool)
        mask[self.window] = self.canvas.enlarge(found)[0]
        return mask

    @cached_property
    def masks(self) -> dict[str, Mask]:
        names = [name for name in self.probabilities if name not in SPOTS]
        return {name: self.mask(name) for name in names + [PELVIS] * (FLAT_ILIUM in names)}

    @cached_property
    def spots(self) -> dict[str, Floats]:
        """The centre of each landmark's spot that was found in a frame, on the image's grid."""
        spots = {}
        for name in self.probabilities.keys() & set(SPOTS):
            found = self.probabilities[name][0]
            if found.max() > _FAINT:
                weights = largest_blob(found / found.max()) * (found > found.max() / 2)
                centre = (np.indices(found.shape) * weights).sum(axis=(1, 2)) / weights.sum()
                spots[name] = self.locate(centre)
        return spots

    def locate(self, indices: Floats) -> Floats:
        """Return where (row, column) places on a frame's canvas lie on the image's grid."""
        corner = [part.start for part in self.window[::-1]] if self.window else [0, 0]
        return self.canvas.locate(indices) + self.canvas.grid @ corner

    def around_hip(self) -> Box | None:
        """Return the part of a frame to look at closer, if the head is small on the canvas."""
        head = np.argwhere(largest_blob(self.probabilities[FEMORAL_HEAD][0]) > 0.5)
        radius, size = np.sqrt(len(head) / np.pi), np.array(self.canvas.size)
        if not _HEAD_RADII[0] < radius / size.max() < _HEAD_RADII[1]:
            return None
        reach = size / size.max() * radius * _CLOSER_RADII / 2
        centre = head.mean(axis=0) - [0.3 * radius, 0]
        if PELVIS in self.probabilities and (bone := self.probabilities[PELVIS][0] > 0.5).any():
            centre[1] += 0.7 * radius * np.sign(np.nonzero(bone)[1].mean() - centre[1])
        corners = self.locate(centre + np.outer([-1, 1], reach))
        window = window_of(corners, self.shape, self.canvas.grid)
        return window if all(part.start < part.stop for part in window) else None

    def certainty(self, name: str) -> float:
        """Return the mean probability of what may be a structure: near 1 if it is drawn crisply."""
        found = self.probabilities[name]
        found = found[found > _FAINT]
        return float(found @ found / found.sum()) if found.size else 0.0


def largest_blob(probability: Floats) -> Floats:
    is_found = probability > 0.5
    return np.where(is_found & ~largest_component(is_found), 0, probability)
