"""From a network's probabilities to a hip's masks and landmarks."""

from functools import cached_property

import numpy as np

from coxa.core.arrays import Array, Box, Floats, Mask, window_of
from coxa.core.structures import FEMORAL_HEAD
from coxa.hip.structures import BONY_ROOF, FLAT_ILIUM, PELVIS, SPOTS
from coxa.inference.network import Network
from coxa.inference.segmentation import FAINT, Segmentation, largest_blob

_HEAD_RADII = (0.025, 0.115)  # of the network's longer side: a speck, and large enough
_CLOSER_RADII = 7.0  # the length of a closer look


class HipSegmentation(Segmentation):
    def is_one_piece(self, name: str) -> bool:
        # In a frame, bone apart from the roof is the socket's floor, which would flatten alpha.
        return name == FEMORAL_HEAD or (name == PELVIS and len(self.shape) == 2)

    def mask(self, name: str) -> Mask:
        if name == PELVIS and name not in self.probabilities:
            return self.mask(FLAT_ILIUM) | self.mask(BONY_ROOF)
        return super().mask(name)

    @cached_property
    def masks(self) -> dict[str, Mask]:
        names = [name for name in self.probabilities if name not in SPOTS]
        return {name: self.mask(name) for name in names + [PELVIS] * (FLAT_ILIUM in names)}

    @cached_property
    def spots(self) -> dict[str, Floats]:
        """The probe coordinates of each landmark's spot that was found in a frame."""
        spots = {}
        for name in self.probabilities.keys() & set(SPOTS):
            found = self.probabilities[name][0]
            if found.max() > FAINT:
                weights = largest_blob(found / found.max()) * (found > found.max() / 2)
                centre = (np.indices(found.shape) * weights).sum(axis=(1, 2)) / weights.sum()
                spots[name] = self.locate(centre)
        return spots


def segment(network: Network, image: Array, affine: Floats) -> HipSegmentation:
    """Segment an image; a frame whose hip is small, once more around the hip."""
    found, card = network.segment(image, affine), network.card
    can_look = card.looks_closer and image.ndim == 2 and FEMORAL_HEAD in card.learnt
    if can_look and (window := _around_hip(found)):
        found = network.segment(image, affine, window)
    return HipSegmentation(**vars(found))


def _around_hip(found: Segmentation) -> Box | None:
    head = np.argwhere(largest_blob(found.probabilities[FEMORAL_HEAD][0]) > 0.5)
    radius, size = np.sqrt(len(head) / np.pi), np.array(found.resampler.size)
    if not _HEAD_RADII[0] < radius / size.max() < _HEAD_RADII[1]:
        return None
    reach = size / size.max() * radius * _CLOSER_RADII / 2
    centre = head.mean(axis=0) - [0.3 * radius, 0]
    if PELVIS in found.probabilities and (bone := found.probabilities[PELVIS][0] > 0.5).any():
        centre[1] += 0.7 * radius * np.sign(np.nonzero(bone)[1].mean() - centre[1])
    corners = found.locate(centre + np.outer([-1, 1], reach))
    window = window_of(corners, found.shape, found.resampler.affine)
    return window if all(part.start < part.stop for part in window) else None
