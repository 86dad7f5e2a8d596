"""Paths, as (n, 2) arrays of x and y."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from coxa.core.arrays import Floats


def direction(bearing_deg: ArrayLike) -> Floats:
    """Return unit vectors: 0° is caudal, and 90° medial."""
    bearing = np.radians(np.asarray(bearing_deg))
    return np.stack([np.cos(bearing), np.sin(bearing)], axis=-1)


def bearing_deg(vector: Floats) -> float:
    return float(np.degrees(np.arctan2(vector[1], vector[0])))


def arc(centre: Floats, radius: ArrayLike, start_deg: float, stop_deg: float) -> Floats:
    """Return an arc of a circle, or of an ellipse if the radius is a pair."""
    count = 3 + round(abs(stop_deg - start_deg) / 10)
    return centre + direction(np.linspace(start_deg, stop_deg, count)) * radius


def blob(rng: Generator, centre: Floats, radii: ArrayLike, turn_deg: float = 0.0) -> Floats:
    """Return the outline of a lumpy ellipse."""
    outline = arc(np.zeros(2), radii, 0, 350)
    outline *= 1 + 0.15 * wobble(rng, len(outline), 7)[:, None]
    return centre + outline @ direction([turn_deg, turn_deg + 90])


def rounded(*corners: ArrayLike) -> Floats:
    """Return a smooth path from the first point to the last, by Chaikin's corner cutting."""
    path = np.vstack(corners)
    for _ in range(3):
        cuts = np.stack([3 * path[:-1] + path[1:], path[:-1] + 3 * path[1:]], axis=1) / 4
        path = np.vstack([path[0], cuts.reshape(-1, 2), path[-1]])
    return path


def stations(path: Floats) -> Floats:
    """Return the distance of each point along a path."""
    steps = np.diff(path, axis=0, prepend=path[:1])
    return np.hypot(steps[:, 0], steps[:, 1]).cumsum()


def resampled(path: Floats, count: int) -> Floats:
    along = stations(path)
    even = np.linspace(0, along[-1], count)
    return np.column_stack([np.interp(even, along, values) for values in path.T])


def normals(path: Floats) -> Floats:
    """Return unit normals, which point medially where a path runs caudally."""
    tangents = np.gradient(path, axis=0)
    lengths = np.hypot(tangents[:, :1], tangents[:, 1:]) + 1e-9
    return tangents[:, ::-1] * [-1, 1] / lengths


def ribbon(path: Floats, thickness: float) -> Floats:
    """Return the outline of a strip on a path's deep side."""
    return np.vstack([path, (path + thickness * normals(path))[::-1]])


def stretched(values: ArrayLike, count: int) -> Floats:
    """Return `count` values that pass evenly through the given ones."""
    known = np.atleast_1d(values)
    return np.interp(np.linspace(0, len(known) - 1, count), np.arange(len(known)), known)


def wobble(rng: Generator, count: int, knots: float) -> Floats:
    """Return smooth noise of about unit spread."""
    noise = rng.standard_normal(int(knots) + 2)
    position = np.linspace(0, len(noise) - 1.001, count)
    index, share = position.astype(int), position % 1
    eased = share * share * (3 - 2 * share)
    return noise[index] * (1 - eased) + noise[index + 1] * eased
