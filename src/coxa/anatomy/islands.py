"""Telling a structure from stray specks."""

import numpy as np
from scipy import ndimage

from coxa.core.arrays import Floats, Mask, bounding_box

_LINK = 0.22  # of the points' median distance from their middle; about 1.5 mm in a pelvis
_REACH = 30  # links


def without_islands(points: Floats) -> Floats:
    """Keep the largest cluster of points. Small gaps, as at a poorly seen rim, do not split it."""
    offsets = points - np.median(points, axis=0)
    link = _LINK * np.median(np.linalg.norm(offsets, axis=1))
    cells = np.clip(np.floor(offsets / link), -_REACH, _REACH).astype(int)
    where = tuple((cells - cells.min(axis=0)).T)
    occupied = np.zeros([axis.max() + 1 for axis in where], bool)
    occupied[where] = True
    cluster = ndimage.label(occupied, np.ones((3,) * occupied.ndim))[0][where]
    return points[cluster == np.bincount(cluster).argmax()]


def largest_component(mask: Mask) -> Mask:
    """Keep the largest connected part of a mask, corners counting as contact."""
    box = bounding_box(mask)
    if box is None:
        return mask
    parts, count = ndimage.label(mask[box], np.ones((3,) * mask.ndim))
    if count == 1:
        return mask
    kept = np.zeros_like(mask)
    kept[box] = parts == np.bincount(parts[mask[box]]).argmax()
    return kept
