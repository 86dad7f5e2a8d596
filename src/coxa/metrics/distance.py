"""Distances between the boundaries of two masks."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.spatial import KDTree

from coxa.core.arrays import Floats, Mask, indices_of

_POINTS_FOR_THREADS = 5_000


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
    points = [indices_of(edge) * spacing for edge in edges]

    def from_side(own: int) -> Floats:
        distances, is_apart = np.zeros(len(points[own])), ~edges[1 - own][edges[own]]
        tree = KDTree(points[1 - own], leafsize=24, balanced_tree=False)
        distances[is_apart] = tree.query(points[own][is_apart])[0]
        return distances

    if len(points[0]) < _POINTS_FOR_THREADS:
        return from_side(0), from_side(1)
    with ThreadPoolExecutor(1) as pool:
        back = pool.submit(from_side, 1)
        return from_side(0), back.result()
