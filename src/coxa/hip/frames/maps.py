"""Reading discs, spots and lines from a network's maps of probability, in its own pixels."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from coxa.core.arrays import Floats, bounding_box
from coxa.core.structures import LINE_FLOOR
from coxa.inference.segmentation import FAINT

DISC_RADIUS = 0.75  # of a view's disc, in radii of the head


@dataclass(frozen=True, eq=False)
class Blob:
    """One connected part of a map: its pixels (x, y), and their probabilities."""

    pixels: Floats
    values: Floats

    @property
    def centre(self) -> Floats:
        weights = self.values**2
        return weights @ self.pixels / weights.sum()

    @property
    def radius(self) -> float:
        """That of a disc with its area at half of its peak."""
        return float(np.sqrt(np.count_nonzero(self.values > self.values.max() / 2) / np.pi))

    def axis(self) -> tuple[Floats, float]:
        """Return its principal direction, and its spread across that, as the loss takes them."""
        weights = np.maximum(self.values - LINE_FLOOR, 1e-3) ** 2
        offsets = self.pixels - weights @ self.pixels / weights.sum()
        moments = (offsets.T * weights) @ offsets / weights.sum()
        variances, directions = np.linalg.eigh(moments)
        return directions[:, 1], float(np.sqrt(max(variances[0], 0)))


def certainty(probability: Floats) -> float:
    """Return the mean probability of what may be a structure: near 1 if it is drawn crisply."""
    found = probability[probability > FAINT]
    return float(found @ found / found.sum()) if found.size else 0.0


def blobs(probability: Floats, floor: float = FAINT) -> list[Blob]:
    """Return the parts of a map above a floor, the weightiest first."""
    is_found = probability > floor
    box = bounding_box(is_found)
    if box is None:
        return []
    parts, count = ndimage.label(is_found[box])
    found = []
    for number in range(1, count + 1):
        rows, columns = np.nonzero(parts == number)
        pixels = np.column_stack([columns + box[1].start, rows + box[0].start])
        found.append(Blob(pixels.astype(float), probability[box][rows, columns].astype(float)))
    return sorted(found, key=lambda blob: -(blob.values @ blob.values))


def main_blob(probability: Floats) -> Blob | None:
    return next(iter(blobs(probability)), None)
