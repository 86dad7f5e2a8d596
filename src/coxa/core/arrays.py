"""Array types, and the few operations on masks that every layer needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Box = tuple[slice, ...]


def bounding_box(mask: Mask, margin: int = 0) -> Box | None:
    """Return the slices around a mask, widened by `margin` within the array; None if empty."""
    box: list[slice] = []
    for axis in range(mask.ndim):
        others = tuple(other for other in range(mask.ndim) if other != axis)
        filled = np.flatnonzero(mask[tuple(box)].any(axis=others))
        if filled.size == 0:
            return None
        box.append(
            slice(max(filled[0] - margin, 0), min(filled[-1] + 1 + margin, mask.shape[axis]))
        )
    return tuple(box)


def window_of(corners: Floats, shape: tuple[int, ...], affine: Floats) -> Box:
    """Return the rows and columns between two corners, as far as the picture has them."""
    edges = (np.linalg.solve(affine, corners.T)[::-1] + 0.5).round().astype(int)
    return tuple(slice(*edge) for edge in edges.clip(0, np.array(shape)[:, None]).tolist())


def dilated(mask: Mask, reach: tuple[int, ...]) -> Mask:
    """Grow a mask by so many voxels along each axis. Shifts are ten times as fast as a filter."""
    for axis, steps in enumerate(reach):
        start, mask = np.moveaxis(mask, axis, 0), mask.copy()
        grown = np.moveaxis(mask, axis, 0)
        for step in range(1, steps + 1):
            grown[step:] |= start[:-step]
            grown[:-step] |= start[step:]
    return mask


def indices_of(mask: Mask) -> Array:
    """Return what `np.argwhere` does, several times faster."""
    return np.column_stack(np.unravel_index(np.flatnonzero(mask), mask.shape))


def points_of(mask: Mask) -> Floats:
    """Return the (x, y) or (x, y, z) indices of a mask's voxels, a row each."""
    box = bounding_box(mask)
    if box is None:
        return np.empty((0, mask.ndim))
    return (indices_of(mask[box]) + [part.start for part in box])[:, ::-1].astype(float)


def transform(affine: Floats, points: Floats) -> Floats:
    """Apply a (4, 4) affine to (..., 3) points."""
    return points @ affine[:3, :3].T + affine[:3, 3]


def middle_depths(mask: Mask) -> Floats:
    """Return the mean row of a mask on each scan line; NaN where a line misses it."""
    rows = np.arange(mask.shape[-2], dtype=np.float32)
    counts, sums = np.moveaxis(np.array([rows * 0 + 1, rows]) @ mask.astype(np.float32), -2, 0)
    return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)
