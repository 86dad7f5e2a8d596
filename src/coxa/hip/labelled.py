"""Measuring from given masks or landmarks. Of the pixels, only a sweep's movement is judged."""

from collections.abc import Mapping
from dataclasses import replace

from coxa.core.arrays import Array
from coxa.core.errors import InputError
from coxa.core.scan import Scan
from coxa.hip.adequacy.assessment import assess_labels
from coxa.hip.findings import measure_masks, measure_masks_by_thesis
from coxa.hip.landmarks import measure_landmarks
from coxa.hip.result import Result
from coxa.hip.structures import PELVIS
from coxa.hip.verdict import accepted, classified, with_observations, without_voxel_size
from coxa.subject.age import MATURE_DAYS, Age
from coxa.subject.labels import sort_labels
from coxa.subject.reading import Geometry, Reading, reasons_of, with_reasons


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
    affine, is_calibrated = scan.probe_affine, scan.affine is not None
    if scan.kind == "volume" and not is_calibrated:
        return without_voxel_size(masks)
    kept = masks if only is None else {name: mask[only : only + 1] for name, mask in masks.items()}
    reading = Reading[Result]([], [], kept)
    by_masks = measure_masks if geometry == "robust" else measure_masks_by_thesis
    for frame, index in scan.views if only is None else [(only, only)]:
        shown = {name: mask[index] for name, mask in masks.items()}
        placed = {name: at for name, (where, at) in points.items() if where == frame}
        if "bony_rim" in placed or (placed and PELVIS not in shown):
            found = measure_landmarks(placed, shown, affine)
        else:
            found = by_masks(shown, affine, is_calibrated)
        adequacy = assess_labels(found, scan.array[index], shown, affine)
        result = with_observations(accepted(found, adequacy, frame), found, affine)
        if adequacy.complaints and result.status == "ok":  # the measures are kept, without a type
            result = with_reasons(
                replace(result, status="inadequate"), *adequacy.complaints, *reasons_of(result)
            )
        reading.results.append(classified(result, age) if result.status == "ok" else result)
        reading.sketches.append(found.sketch)
    return reading
