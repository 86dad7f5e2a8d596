"""Where a DICOM's frames lie, and whether they are slices in space at all."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydicom.dataset import Dataset

from coxa.core.arrays import Floats
from coxa.core.errors import InputError
from coxa.io.radiographs import detector_spacing_mm
from coxa.io.raster import affine_from, is_uneven
from coxa.io.ultrasound_regions import Calibration, region_calibration

_STEP_TOLERANCE = 0.05  # of a slice step; headers round their positions


@dataclass(frozen=True, eq=False)
class Layout:
    """How stored frames make a scan. `order` sorts them along the sweep."""

    is_volume: bool
    affine: Floats | None
    order: Sequence[int]
    calibration: Calibration


def frame_count(header: Dataset) -> int:
    return int(header.get("NumberOfFrames") or 1)


def frame_time_ms(header: Dataset) -> float | None:
    """Return the time between frames, if the header says that they follow each other in time."""
    if header.get("FrameTime"):
        return float(header.FrameTime)
    if header.get("FrameTimeVector"):
        return float(np.max(np.asarray(header.FrameTimeVector, float)))
    return 1000 / float(header.CineRate) if header.get("CineRate") else None


def has_uneven_times(header: Dataset) -> bool:
    """Return whether a cine's frames are unevenly apart in time. The first has no interval."""
    return is_uneven(np.atleast_1d(np.asarray(header.get("FrameTimeVector") or 0, float))[1:])


def locate(path: Path, headers: Sequence[Dataset]) -> Layout:
    """Return the layout of one multi-frame file, or of a series of single slices."""
    frames = [(header, index) for header in headers for index in range(frame_count(header))]
    first, stored_order = headers[0], range(len(frames))
    calibration = _calibration(path, first)
    spacing = calibration.spacing
    if not calibration.has_scale:
        across, down = spacing
        shape_only = None if down == across else np.diag([1, down / across, 1, 1])
        return Layout(False, shape_only, stored_order, calibration)

    directions = find_attribute(first, 0, "ImageOrientationPatient", "ImageOrientationVolume")
    axes = np.reshape(np.asarray(directions or [1, 0, 0, 0, 1, 0], float), (2, 3)).T * spacing
    found = [
        find_attribute(*frame, "ImagePositionPatient", "ImagePositionVolume") for frame in frames
    ]
    positions = np.array([position or [0, 0, 0] for position in found], float)
    affine = affine_from(axes, positions[0])

    if np.ptp(positions, axis=0).any():
        order = np.argsort(positions @ affine[:3, 2], kind="stable")
        affine[:3, 2], affine[:3, 3] = _even_step(path, positions[order]), positions[order[0]]
        return Layout(True, affine, order.tolist(), calibration)

    step = float(find_attribute(first, 0, "SpacingBetweenSlices") or 0)
    is_placeholder = bool(np.all(np.append(spacing, step) == 1))
    if len(frames) == 1 or not step or is_placeholder or frame_time_ms(first) is not None:
        return Layout(False, affine, stored_order, calibration)
    affine[:3, 2] *= step
    return Layout(True, affine, stored_order, calibration)


def _even_step(path: Path, positions: Floats) -> Floats:
    step = (positions[-1] - positions[0]) / (len(positions) - 1)
    strays = np.linalg.norm(np.diff(positions, axis=0) - step, axis=1)
    if strays.max() >= _STEP_TOLERANCE * np.linalg.norm(step):
        raise InputError(
            f"{path}: its slices are unevenly spaced: some are missing or repeated. "
            "Export the whole of one volume."
        )
    return step


def find_attribute(header: Dataset, frame: int, *keywords: str) -> Any:
    """Return an attribute from the frame's functional groups, the shared ones or the top level."""
    groups = [
        *header.get("PerFrameFunctionalGroupsSequence", [])[frame : frame + 1],
        *header.get("SharedFunctionalGroupsSequence", []),
    ]
    macros = [item for group in groups for macro in group if macro.VR == "SQ" for item in macro]
    values = (holder.get(keyword) for holder in (*macros, header) for keyword in keywords)
    return next((value for value in values if value), None)


def _calibration(path: Path, header: Dataset) -> Calibration:
    """Return that of the ultrasound regions, or else PixelSpacing, or else the pixels' shape."""
    given = find_attribute(header, 0, "PixelSpacing") or detector_spacing_mm(header) or [0, 0]
    down, across = map(float, given)
    spacing = np.array([across, down]) if min(across, down) > 0 else None
    # Pixels of 1 mm are a placeholder, which must not hide the shape that the header also gives.
    stated = None if across == down == 1 else spacing
    if found := region_calibration(path, header, stated):
        return found
    down, across = map(float, header.get("PixelAspectRatio") or (1, 1))
    if spacing is not None and (stated is not None or down == across):
        return Calibration(spacing)
    return Calibration(np.array([across, down]), has_scale=False)
