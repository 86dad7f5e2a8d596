"""Measuring from given masks or landmarks. Only the labels are judged, never the pixels."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import numpy as np

from coxa.anatomy.graf import MATURE_DAYS, Age
from coxa.core.arrays import Array, Floats, Mask
from coxa.core.scan import Scan
from coxa.core.structures import LANDMARKS, canonical_name
from coxa.errors import InputError
from coxa.measurement.criteria import adequacy_of, judge
from coxa.measurement.findings import NO_VOXEL_SIZE, find, find_by_thesis
from coxa.measurement.landmarks import find_by_landmarks
from coxa.measurement.result import Reading, Result, Sketch

Geometry = Literal["robust", "thesis"]

# Lower than a model's threshold: whoever drew the labels has already judged the scan.
_LEAST_ADEQUACY = 0.1


def measure(
    scan: Scan,
    labels: Mapping[str, Array],
    age_days: float | None = None,
    geometry: Geometry = "robust",
    mature_days: float = MATURE_DAYS,
) -> list[Result]:
    """Return one result for a volume, or one for each frame.

    Args:
        labels: Masks on the scan's grid, as `read_labels` gives them, or landmarks in LPS mm, as
            `read_points` does. Landmarks go before a pelvis mask.
        geometry: `thesis` takes the recipe of El-Hariri's thesis, for comparison.
        mature_days: The age from which type IIa is IIb.
    """
    return read_labelled(scan, labels, Age(age_days, mature_days), geometry).results


def read_labelled(
    scan: Scan, labels: Mapping[str, Array], age: Age, geometry: Geometry, only: int | None = None
) -> Reading[Result]:
    """Measure as `measure` does, or `only` one frame, and keep what an overlay needs."""
    if geometry not in ("robust", "thesis"):
        raise InputError(f"the geometry {geometry!r} is unknown; use robust or thesis.")
    masks, points = sort_labels(scan, labels)
    grid, is_calibrated = scan.grid, scan.affine is not None
    if scan.kind == "volume" and not is_calibrated:
        return Reading([Result(None, "failed", [NO_VOXEL_SIZE])], [Sketch()], masks)
    kept = masks if only is None else {name: mask[only : only + 1] for name, mask in masks.items()}
    reading = Reading[Result]([], [], kept)
    for frame, index in scan.views if only is None else [(only, only)]:
        shown = {name: mask[index] for name, mask in masks.items()}
        placed = {name: at for name, (where, at) in points.items() if where == frame}
        if "bony_rim" in placed or (placed and "pelvis" not in shown):
            found = find_by_landmarks(placed, shown, grid)
        else:
            found = (find if geometry == "robust" else find_by_thesis)(shown, grid, is_calibrated)
        criteria = judge(found, shown, grid)
        result = found.result(frame, adequacy_of(criteria, found), age)
        complaints = [item.complaint for item in criteria if item.score < _LEAST_ADEQUACY]
        if complaints and result.status == "ok":
            reasons = complaints + result.reasons
            result = replace(result, status="inadequate", reasons=reasons, graf_type=None)
        reading.results.append(result)
        reading.sketches.append(found.sketch)
    return reading


def sort_labels(
    scan: Scan, labels: Mapping[str, Array]
) -> tuple[dict[str, Mask], dict[str, tuple[int | None, Floats]]]:
    """Return the masks, and each landmark's frame and position in the scan's grid."""
    masks, points = {}, {}
    for given, label in labels.items():
        name, label = canonical_name(given), np.asarray(label)
        if label.shape == (3,):
            if name in LANDMARKS:
                points[name] = scan.locate(label)
        elif label.shape in (scan.array.shape, scan.array.squeeze().shape):
            masks[name] = label.astype(bool, copy=False).reshape(scan.array.shape)
        else:
            raise InputError(
                f"the {name} label has shape {label.shape}, but {scan.name} has shape "
                f"{scan.array.shape}. Read it with coxa.read_labels."
            )
    return masks, points
