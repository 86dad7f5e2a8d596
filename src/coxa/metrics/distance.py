"""Distances between the boundaries of two masks."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from coxa.core.arrays import Floats, Mask


def boundary(mask: Mask) -> Mask:
    """Return the voxels that have a face on the outside."""
    padded = np.pad(mask, 1)
    inner = mask.copy()
    for axis in range(mask.ndim):
        for shifted in (slice(2, None), slice(None, -2)):
            inner &= padded[
                (slice(1, -1),) * axis + (shifted,) + (slice(1, -1),) * (mask.ndim - axis - 1)
            ]
    return mask ^ inner


def directed_distances(
    reference: Mask, prediction: Mask, spacing: Sequence[float]
) -> tuple[Floats, Floats]:
    """Return the distance of each boundary voxel to the other boundary, from each side.

    Args:
        spacing: In the order of the arrays' axes.
    """
    edges = boundary(reference), boundary(prediction)
    points = [np.argwhere(edge) * spacing for edge in edges]
    found = []
    for own, other in ((0, 1), (1, 0)):
        distances = np.zeros(len(points[own]))
        is_apart = ~edges[other][edges[own]]
        tree = KDTree(points[other], balanced_tree=False, compact_nodes=False)
        distances[is_apart] = tree.query(points[own][is_apart])[0]
        found.append(distances)
    return found[0], found[1]
