"""Pixels as a file holds them, before they are taken for a scan or for labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from coxa.core.arrays import Array, Floats
from coxa.core.scan import Projection

RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])


@dataclass(frozen=True, eq=False)
class Raster:
    """The content of an image file.

    Attributes:
        array: (z or frame, y, x), with a last axis for colours or layers if there are any.
        is_volume: Whether the first axis is space.
        affine: Index (x, y, z) to LPS mm as the header has it, even if it is a placeholder.
        segments: For a 3D Slicer segmentation, {(layer, value): name}.
        has_scale: False if `affine` gives only the shape of the pixels.
    """

    array: Array
    is_volume: bool = False
    affine: Floats | None = None
    frame_time_ms: float | None = None
    segments: Mapping[tuple[int, int], str] = field(default_factory=dict)
    has_scale: bool = True
    projection: Projection = field(default_factory=Projection)

    @property
    def is_calibrated(self) -> bool:
        """False also for pixels of exactly 1 mm, which programs write when they have no scale."""
        if self.affine is None or not self.has_scale:
            return False
        spacing = np.linalg.norm(self.affine[:3, : 3 if self.is_volume else 2], axis=0)
        return not np.allclose(spacing[:2], 1.0, rtol=0, atol=1e-6)


def affine_from(axes: Floats, origin: Floats) -> Floats:
    """Return the (4, 4) affine of two or three step vectors, given as columns."""
    affine = np.eye(4)
    rows, columns = axes.shape
    affine[:rows, :columns] = axes
    affine[: len(origin), 3] = origin
    if columns == 2:
        normal = np.cross(affine[:3, 0], affine[:3, 1])
        affine[:3, 2] = normal / np.linalg.norm(normal)
    return affine


def to_grey(colours: Array) -> Array:
    """Return the luma of (frame, y, x, channel) pixels, in their own type and scale."""
    if colours.shape[-1] < 3:
        return colours[..., 0]
    grey = np.empty(colours.shape[:-1], colours.dtype)
    rounding = 0.5 if colours.dtype.kind in "iu" else 0.0
    for index, frame in enumerate(colours):
        grey[index] = frame[..., :3] @ np.array([0.299, 0.587, 0.114], np.float32) + rounding
    return grey
