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
        segments: For a segmentation, {(layer, value): name}.
        has_scale: False if `affine` gives only the shape of the pixels.
        header_affine: Where ITK, and so 3D Slicer, puts the voxels, if that is not `affine`.
        is_stored_reversed: Whether the file, and so ITK, has the slices in the opposite order.
        has_gaps: Whether the frames are unevenly apart in time.
        has_aspect: False if the shape of the pixels is in doubt; `warning` then says why.
        warning: What a user should know of the calibration.
        value_step: The step between the values that scaled integers can hold.
        omits_last_frames: Whether empty frames at the end are left out.
    """

    array: Array
    is_volume: bool = False
    affine: Floats | None = None
    frame_time_ms: float | None = None
    segments: Mapping[tuple[int, int], str] = field(default_factory=dict)
    has_scale: bool = True
    projection: Projection = field(default_factory=Projection)
    header_affine: Floats | None = None
    is_stored_reversed: bool = False
    has_gaps: bool = False
    has_aspect: bool = True
    warning: str | None = None
    value_step: float = 0.0
    omits_last_frames: bool = False

    @property
    def is_calibrated(self) -> bool:
        """False also for pixels of exactly 1 mm, which programs write when they have no scale."""
        return self.affine is not None and self.has_scale and not is_placeholder(self.affine)

    @property
    def placements(self) -> tuple[Floats, ...]:
        """Each affine that programs give these voxels, ITK's first."""
        own = np.eye(4) if self.affine is None else self.affine
        if self.header_affine is None:
            return (own,)
        is_same = np.allclose(self.header_affine, own, rtol=0, atol=1e-4)
        return (own,) if is_same else (self.header_affine, own)


def spacing_of(affine: Floats) -> Floats:
    """Return the (x, y, z) steps of an affine."""
    return np.linalg.norm(affine[:3, :3], axis=0)


def is_placeholder(affine: Floats) -> bool:
    """Return whether pixels are of exactly 1 mm."""
    return np.allclose(spacing_of(affine)[:2], 1.0, rtol=0, atol=1e-6)


def is_uneven(intervals: Floats) -> bool:
    """Return whether the times between frames show a missing frame, and not just jitter."""
    return len(intervals) > 1 and bool(intervals.max() > 1.5 * intervals.min())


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
