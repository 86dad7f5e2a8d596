"""The femoral head: a sphere, or in a frame a circle."""

import math
from dataclasses import dataclass

import numpy as np

from coxa.anatomy.islands import largest_component
from coxa.core.arrays import Floats, Mask, bounding_box
from coxa.core.errors import UnmeasurableError

MIN_PIXELS = 30

_FLAT = 0.02  # the edge's least spread over its greatest
_MAX_ROUGHNESS = 0.15  # of the radius
_FILL_RANGE = (0.25, 1.5)  # the mask's volume over the sphere's


@dataclass(frozen=True, eq=False)
class Sphere:
    centre: Floats
    radius: float

    @property
    def volume(self) -> float:
        """In 2D, the area."""
        return math.pi * self.radius**2 * (4 / 3 * self.radius if len(self.centre) == 3 else 1)

    def mask(self, shape: tuple[int, ...], affine: Floats) -> Mask:
        """Return the voxels whose centres lie inside."""
        to_index = np.linalg.inv(affine)
        centre, reach = to_index @ self.centre, self.radius * np.linalg.norm(to_index, axis=1)
        start = np.clip(np.floor(centre - reach), 0, shape[::-1]).astype(int)
        stop = np.clip(np.ceil(centre + reach) + 1, 0, shape[::-1]).astype(int)
        box = tuple(map(slice, start[::-1], stop[::-1], strict=True))
        offsets = [index - at for index, at in zip(np.ogrid[box][::-1], centre, strict=True)]
        squares = sum(sum(a * b for a, b in zip(row, offsets, strict=True)) ** 2 for row in affine)
        inside = np.zeros(shape, bool)
        inside[box] = squares <= self.radius**2
        return inside


def sphere_through(points: Floats) -> Sphere:
    """Return the least-squares sphere through points.

    Raises:
        UnmeasurableError: The points are too few, or lie in one plane.
    """
    return Edge(points).sphere()


class Edge:
    """Points as the linear equations of a sphere, made once for however many weightings."""

    def __init__(self, points: Floats) -> None:
        dims = points.shape[1]
        if len(points) <= dims:
            raise UnmeasurableError(
                f"the femoral head needs at least {dims + 1} points on its edge"
            )
        self._columns = np.array(points.T, float, order="C")
        self._middle = self._columns.mean(axis=1)
        offsets = self._columns - self._middle[:, None]
        variances = np.linalg.eigvalsh(offsets @ offsets.T)
        if variances[0] <= _FLAT**2 * variances[-1]:
            raise UnmeasurableError("the femoral head's edge is flat, so no sphere fits it")
        self._equations = np.vstack([2 * offsets, np.ones(len(points)), (offsets**2).sum(axis=0)])

    def sphere(self, weights: Floats | float = 1.0) -> Sphere:
        sums = (self._equations[:-1] * weights) @ self._equations.T
        *centre, constant = np.linalg.lstsq(sums[:, :-1], sums[:, -1])[0]
        return Sphere(self._middle + centre, math.sqrt(constant + np.dot(centre, centre)))

    def misses(self, sphere: Sphere) -> Floats:
        """Return each point's distance from a sphere's surface."""
        distances = np.linalg.norm(self._columns - sphere.centre[:, None], axis=0)
        return np.abs(distances - sphere.radius)


def fit_head(mask: Mask, affine: Floats) -> Sphere:
    """Fit the visible surface of a head mask, leaving out where it is cut.

    Raises:
        UnmeasurableError: The mask is too small, or is no part of a sphere.
    """
    mask = largest_component(mask)
    pixels = np.count_nonzero(mask)
    if pixels < MIN_PIXELS:
        raise UnmeasurableError(f"the femoral head mask has only {pixels} pixels")
    edge = Edge(_outer_faces(mask) @ affine.T)
    sphere = edge.sphere()
    min_scale = 0.3 * np.linalg.norm(affine, axis=0).mean()
    for _ in range(12):
        misses = edge.misses(sphere)
        scale = max(1.5 * np.median(misses), min_scale, 0.01 * sphere.radius)
        sphere = edge.sphere(1 / (1 + np.square(misses / (2 * scale)) ** 2))

    fill = pixels * abs(np.linalg.det(affine)) / sphere.volume
    if scale > _MAX_ROUGHNESS * sphere.radius or not _FILL_RANGE[0] < fill < _FILL_RANGE[1]:
        raise UnmeasurableError("the femoral head mask is not round, or too little of it shows")
    return sphere


def _outer_faces(mask: Mask) -> Floats:
    """Return the outermost voxel faces along each axis, as (x, y[, z]) indices.

    Faces on the mask's bounding box are left out: there the field of view, or the box around a
    label's key points, may have cut the head.
    """
    box = bounding_box(mask)
    assert box is not None
    crop = mask[box]
    faces = []
    for axis, length in enumerate(crop.shape):
        is_hit = crop.any(axis=axis)
        lines = np.argwhere(is_hit).astype(float)
        first = crop.argmax(axis=axis)[is_hit]
        last = np.flip(crop, axis).argmax(axis=axis)[is_hit]
        faces.append(np.insert(lines, axis, first - 0.5, axis=1)[first > 0])
        faces.append(np.insert(lines, axis, length - last - 0.5, axis=1)[last > 0])
    return (np.concatenate(faces) + [part.start for part in box])[:, ::-1]
