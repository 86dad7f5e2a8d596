"""Soft-edged shapes and textures, of which the simulated tissues are made."""

from functools import cache

import numpy as np
from scipy import ndimage

from coxa.core.arrays import Array, Floats

_TABLE = (96, 512, 256)  # across, through the layers, along


def ellipsoid(u: Floats, v: Floats, w: Floats, a: float, b: float, c: float) -> Floats:
    """Return roughly the distance into an ellipsoid; exactly, along v."""
    return b - np.sqrt((u * (b / a)) ** 2 + v * v + (w * (b / c)) ** 2)


def step(distance: Floats, width: float) -> Floats:
    return np.clip(distance * (0.5 / width) + 0.5, 0, 1)


def sheet(distance: Floats, half_width: float) -> Floats:
    bump = np.maximum(1 - (distance / half_width) ** 2, 0)
    return bump * bump


def soft_minimum(first: Floats, second: Floats, blend: float) -> Floats:
    overlap = np.maximum(2 * blend - np.abs(first - second), 0)
    return np.minimum(first, second) - overlap * overlap / (8 * blend)


class Grain:
    """Unit noise that is long in two directions and thin through the third, as fibres are."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._origin = (4096 + rng.integers(_TABLE)).tolist()

    def __call__(self, along: Floats, through: Floats, across: Floats) -> Floats:
        index: Array = np.zeros((), np.int32)
        for at, origin, length in zip((across, through, along), self._origin, _TABLE, strict=True):
            index = index * length + (at + origin).astype(np.int32) % length
        return _table().take(index)


@cache
def _table() -> Floats:
    """Return the noise, which tiles. Each hip reads it from an origin of its own."""
    coarse = np.random.default_rng(0).standard_normal((6, _TABLE[1], 16), np.float32)
    table = ndimage.gaussian_filter1d(coarse, 2.5, axis=1, mode="wrap")
    table = table / table.std()
    table += 1.3 * ndimage.gaussian_filter(table, (1, 2, 2), mode="wrap")
    for axis in (0, 2):
        stretch = ndimage.zoom(
            np.eye(table.shape[axis], dtype=np.float32), (1, 16), mode="grid-wrap", grid_mode=True
        )
        table = np.moveaxis(np.tensordot(table, stretch, (axis, 0)), -1, axis)
    return np.ascontiguousarray(table / table[::8].std())
