"""Where a DICOM's frames lie, and whether they are slices in space at all."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydicom.dataset import Dataset

from coxa.core.arrays import Floats
from coxa.errors import InputError
from coxa.io.radiographs import detector_spacing_mm
from coxa.io.raster import affine_from

_CENTIMETRES = 3
_TWO_DIMENSIONAL = 1
_STEP_TOLERANCE = 0.05  # of a slice step; headers round their positions


@dataclass(frozen=True, eq=False)
class Layout:
    """How stored frames make a scan. `order` sorts them along the sweep."""

    is_volume: bool
    affine: Floats | None
    order: Sequence[int]
    has_scale: bool = True


def frame_count(header: Dataset) -> int:
    return int(header.get("NumberOfFrames") or 1)


def frame_time_ms(header: Dataset) -> float | None:
    """Return the time between frames, if the header says that they follow each other in time."""
    if header.get("FrameTime"):
        return float(header.FrameTime)
    if header.get("FrameTimeVector"):
        return float(np.max(np.asarray(header.FrameTimeVector, float)))
    return 1000 / float(header.CineRate) if header.get("CineRate") else None


def locate(path: Path, headers: Sequence[Dataset]) -> Layout:
    """Return the layout of one multi-frame file, or of a series of single slices."""
    frames = [(header, index) for header in headers for index in range(frame_count(header))]
    first, stored_order = headers[0], range(len(frames))
    spacing = _pixel_spacing_mm(path, first)
    if spacing is None:
        down, across = first.get("PixelAspectRatio") or (1, 1)
        shape_only = None if down == across else np.diag([1, down / across, 1, 1])
        return Layout(False, shape_only, stored_order, has_scale=False)

    directions = _find(first, 0, "ImageOrientationPatient", "ImageOrientationVolume")
    axes = np.reshape(np.asarray(directions or [1, 0, 0, 0, 1, 0], float), (2, 3)).T * spacing
    found = [_find(*frame, "ImagePositionPatient", "ImagePositionVolume") for frame in frames]
    positions = np.array([position or [0, 0, 0] for position in found], float)
    affine = affine_from(axes, positions[0])

    if np.ptp(positions, axis=0).any():
        order = np.argsort(positions @ affine[:3, 2], kind="stable")
        affine[:3, 2], affine[:3, 3] = _even_step(path, positions[order]), positions[order[0]]
        return Layout(True, affine, order.tolist())

    step = float(_find(first, 0, "SpacingBetweenSlices") or 0)
    is_placeholder = bool(np.all(np.append(spacing, step) == 1))
    if len(frames) == 1 or not step or is_placeholder or frame_time_ms(first) is not None:
        return Layout(False, affine, stored_order)
    affine[:3, 2] *= step
    return Layout(True, affine, stored_order)


def _even_step(path: Path, positions: Floats) -> Floats:
    step = (positions[-1] - positions[0]) / (len(positions) - 1)
    strays = np.linalg.norm(np.diff(positions, axis=0) - step, axis=1)
    if strays.max() >= _STEP_TOLERANCE * np.linalg.norm(step):
        raise InputError(
            f"{path}: its slices are unevenly spaced: some are missing or repeated. "
            "Export the whole of one volume."
        )
    return step


def _find(header: Dataset, frame: int, *keywords: str) -> Any:
    """Return an attribute from the frame's functional groups, the shared ones or the top level."""
    groups = [
        *header.get("PerFrameFunctionalGroupsSequence", [])[frame : frame + 1],
        *header.get("SharedFunctionalGroupsSequence", []),
    ]
    macros = [item for group in groups for macro in group if macro.VR == "SQ" for item in macro]
    values = (holder.get(keyword) for holder in (*macros, header) for keyword in keywords)
    return next((value for value in values if value), None)


def _pixel_spacing_mm(path: Path, header: Dataset) -> Floats | None:
    """Return (x, y), from the ultrasound regions that show tissue or else from PixelSpacing."""
    regions = [
        (10 * abs(region.PhysicalDeltaX), 10 * abs(region.PhysicalDeltaY))
        for region in header.get("SequenceOfUltrasoundRegions", [])
        if region.get("RegionSpatialFormat", _TWO_DIMENSIONAL) == _TWO_DIMENSIONAL
        and region.get("PhysicalUnitsXDirection") == _CENTIMETRES
        and region.get("PhysicalUnitsYDirection") == _CENTIMETRES
        and region.get("PhysicalDeltaX")
        and region.get("PhysicalDeltaY")
    ]
    if regions:
        if not np.allclose(regions, regions[0], rtol=1e-3, atol=0):
            scales = " and ".join(f"{x:.3g} x {y:.3g}" for x, y in sorted(set(regions)))
            raise InputError(
                f"{path}: its ultrasound regions have different calibrations ({scales} mm), "
                "so no one spacing is right. Export each half of a split screen on its own."
            )
        return np.array(regions[0])
    given = _find(header, 0, "PixelSpacing") or detector_spacing_mm(header) or [0, 0]
    spacing = np.asarray(given, float)[::-1]
    return spacing if spacing.min() > 0 else None
