"""Resampling a scan to a network's input size, and back."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from coxa.anatomy.head import Sphere
from coxa.core.arrays import Array, Floats, Mask, bounding_box


class Resampler:
    """Fits a scan's whole field into square voxels, centred and never stretched.

    Args:
        shape: The scan's array shape. Only its last `len(size)` axes are resampled.
        affine: The scan's index-to-millimetre matrix.
        size: The network's (x, y) or (x, y, z) voxels.
    """

    def __init__(self, shape: Sequence[int], affine: Floats, size: Sequence[int]) -> None:
        dims = len(size)
        self.size = tuple(size[::-1])
        self.shape = tuple(shape[-dims:])
        self.affine = affine[:dims, :dims]
        spacing = np.linalg.norm(self.affine, axis=0)[::-1]
        self.step = float(np.max(self.shape * spacing / self.size))
        self._zoom = spacing / self.step  # network voxels per scan voxel

    def to_network(self, array: Array) -> Floats:
        """Resample to the network's size, averaging what falls in one voxel. Outside is 0."""
        for axis in range(-1, -len(self.size) - 1, -1):
            weights = _resampling_weights(
                self.shape[axis], float(self._zoom[axis]), self.size[axis]
            )
            array = _along(weights, array, axis)
        return array

    def to_scan(self, probability: Floats) -> Mask:
        """Return where a probability, interpolated onto the scan's own grid, exceeds a half."""
        mask = np.zeros(probability.shape[: -len(self.size)] + self.shape, bool)
        box = bounding_box(probability > 0.5, margin=1)
        if box is None:
            return mask
        values, window = probability[box], list(box)
        for axis in range(-len(self.size), 0):
            positions = _positions(self.shape[axis], self._zoom[axis], self.size[axis])
            positions = positions.clip(0, self.size[axis] - 1) - box[axis].start
            inside = np.flatnonzero((positions >= 0) & (positions <= values.shape[axis] - 1))
            if inside.size == 0:
                return mask
            window[axis] = slice(inside[0], inside[-1] + 1)
            values = _along(_tents(positions[inside], values.shape[axis], 1.0), values, axis)
        mask[tuple(window)] = values > 0.5
        return mask

    def locate(self, indices: Floats) -> Floats:
        """Return the probe coordinates of the network's indices, given in its arrays' order."""
        from_middle = (indices - (np.array(self.size) - 1) / 2) / self._zoom
        return from_middle[..., ::-1] @ self.affine.T + self._middle

    def encode(self, sphere: Sphere) -> Floats:
        """Return a sphere's centre, from the middle, and radius, in halves of the field."""
        return np.append(sphere.centre - self._middle, sphere.radius) / self._reach

    def decode(self, values: Floats) -> Sphere:
        return Sphere(values[:-1] * self._reach + self._middle, float(values[-1] * self._reach))

    @property
    def _middle(self) -> Floats:
        return self.affine @ (np.array(self.shape[::-1]) - 1) / 2

    @property
    def _reach(self) -> float:
        return max(self.size) * self.step / 2


def _positions(length: int, zoom: float, size: int) -> Floats:
    """Return where the voxels along one axis of a scan lie among the network's."""
    return (np.arange(length) - (length - 1) / 2) * zoom + (size - 1) / 2


@lru_cache(16)
def _resampling_weights(length: int, zoom: float, size: int) -> Floats:
    weights = _tents(_positions(length, zoom, size), size, max(zoom, 1.0)).T
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 0.5 / min(zoom, 1.0))


def _tents(positions: Floats, length: int, width: float) -> Floats:
    """Return the linear weight of each of `length` voxels at each position."""
    gaps = positions.astype(np.float32)[:, None] - np.arange(length, dtype=np.float32)
    return np.maximum(1 - np.abs(gaps) / np.float32(width), 0)


def _along(weights: Floats, array: Array, axis: int) -> Floats:
    """Multiply one axis by a matrix, without moving the axes in memory."""
    array = array.astype(np.float32, copy=False)
    if axis == -1:
        return (array.reshape(-1, array.shape[-1]) @ weights.T).reshape(*array.shape[:-1], -1)
    product = weights @ array.reshape(*array.shape[:axis], array.shape[axis], -1)
    return product.reshape(*array.shape[:axis], -1, *array.shape[axis + 1 :])
