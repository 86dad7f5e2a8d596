"""A first guess at the bone's frame: two lines through its points, seen along the rim."""

import math

import numpy as np

from coxa.core.arrays import Floats
from coxa.core.errors import UnmeasurableError

_BINS = 24


def find_corner(points: Floats) -> tuple[Floats, Floats, float]:
    """Return the corner, the axes u, v (and w) as rows, and alpha in radians."""
    if points.shape[1] == 2:
        return _two_lines(points)

    # Seen along the rim the bone is a thin line; seen along the other two axes it is a patch.
    views = [[0, 1], [0, 2], [2, 1]]
    view = min(views, key=lambda axes: _thickness(points[:, axes]))
    rim_axis = 3 - sum(view)
    offsets = np.abs(points[:, rim_axis])
    corner, plane_axes, alpha = _two_lines(points[offsets <= np.quantile(offsets, 0.35)][:, view])
    origin, axes = np.zeros(3), np.zeros((3, 3))
    origin[view], axes[:2, view] = corner, plane_axes
    axes[2] = np.cross(axes[0], axes[1])
    return origin, axes, alpha


def _centre_line(points: Floats) -> Floats:
    """Return median points in order along the longest direction, each of as many points."""
    longest = np.linalg.eigh(np.cov(points.T))[1][:, -1]
    per_bin = len(points) // _BINS
    if per_bin == 0:
        raise UnmeasurableError("the pelvis mask is too short to fit an ilium and a roof")
    order = np.argsort(points @ longest)
    evenly = np.linspace(0, len(points) - 1, per_bin * _BINS).round().astype(int)
    return np.median(points[order[evenly]].reshape(_BINS, per_bin, 2), axis=1)


def _thickness(points: Floats) -> float:
    """Return how far points lie from their centre line, over how far they spread."""
    gaps = np.linalg.norm(points[:, None] - _centre_line(points), axis=2).min(axis=1)
    return float(np.sqrt(np.mean(gaps**2) / max(points.var(axis=0).sum(), 1e-12)))


def _misfits(line: Floats) -> Floats:
    """Return the sum of squares off the best straight line through the first 1, 2, ... points."""
    sums, counts = line.cumsum(axis=0), np.arange(1, len(line) + 1)[:, None, None]
    products = (line[:, :, None] * line[:, None]).cumsum(axis=0)
    return np.linalg.eigvalsh(products - sums[:, :, None] * sums[:, None] / counts)[:, 0]


def _two_lines(points: Floats) -> tuple[Floats, Floats, float]:
    line = _centre_line(points)

    def limbs(split: int) -> list[Floats]:
        return [line[split::-1], line[split:]]

    misfits = _misfits(line) + _misfits(line[::-1])[::-1]
    split = 2 + int(misfits[2:-2].argmin())
    corner = line[split]
    reaches = [(limb - corner).sum(axis=0) for limb in limbs(split)]
    if min(np.linalg.norm(reaches, axis=1)) == 0:
        raise UnmeasurableError("the pelvis mask is too short to fit an ilium and a roof")
    directions = [reach / np.linalg.norm(reach) for reach in reaches]
    ilium, roof = sorted(directions, key=lambda direction: abs(direction[1]))
    u = -ilium
    v = np.array([-u[1], u[0]])
    v = v if v @ roof >= 0 else -v
    return corner, np.array([u, v]), math.atan2(v @ roof, u @ roof)
