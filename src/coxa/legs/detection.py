"""Finding a radiograph's ten regions. Each shows once at most, so its map gives its box."""

from dataclasses import dataclass

import numpy as np

from coxa.core.arrays import Floats, bounding_box
from coxa.inference.segmentation import Segmentation, largest_blob

_MIN_CELLS = 6


@dataclass(frozen=True, eq=False)
class Detection:
    corners: Floats  # (2, 2): the least and the greatest x and y, in probe coordinates
    score: float


def detections(seen: Segmentation) -> dict[str, Detection]:
    """Return the box of each map that has one, with edges between the network's pixels."""
    found = {}
    for name, maps in seen.probabilities.items():
        blob = largest_blob(maps[0])
        box = bounding_box(blob > 0.5, margin=2)
        if box is None or np.count_nonzero(blob > 0.5) < _MIN_CELLS:
            continue
        inside, edges = blob[box], []
        for axis, part in enumerate(box):
            profile: Floats = inside.sum(axis=1 - axis)
            full = float(np.median(profile[profile > profile.max() / 2]))
            filled: Floats = (profile / full).clip(max=1)
            length = float(filled.sum())
            middle = part.start + float(filled @ np.arange(len(filled))) / length
            edges.append([middle - length / 2, middle + length / 2])
        found[name] = Detection(seen.locate(np.transpose(edges)), seen.certainty(name))
    return found
