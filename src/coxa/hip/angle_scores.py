"""How well a 2D segmenter's alpha and beta agree with the reference, by Hu et al.'s measures."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

from coxa.core.arrays import Floats
from coxa.core.errors import UnmeasurableError
from coxa.hip.findings import measure_masks
from coxa.hip.geometry.hu import angles_by_spots, spots_of_masks
from coxa.hip.graf import NORMAL_ALPHA_DEG
from coxa.hip.segmenting import HipSegmentation
from coxa.hip.structures import FLAT_ILIUM

ANGLES = "angles"
FROM_MASKS, FROM_BRANCH = "angles_from_masks", "angles_from_branch"
_SUCCESS_DEG = 5.0


def angle_rows(
    segmentation: HipSegmentation, affine: Floats, truth: Mapping[str, Any]
) -> Iterator[dict]:
    """Yield a row for the method's angles and, if it averages two kinds of landmark, for each kind.

    A frame that gets no angle counts as outside 5°, and as wrongly typed.
    """
    if truth.get("true_alpha_deg") is None:
        return
    for comparison, angles in _angles(segmentation, affine).items():
        row: dict[str, Any] = {"comparison": comparison, "status": "ok" if angles else "missed"}
        for name in ("alpha", "beta"):
            if (true := truth.get(f"true_{name}_deg")) is not None:
                error = abs(angles[f"{name}_deg"] - true) if f"{name}_deg" in angles else None
                row[f"{name}_error_deg"] = error
                row[f"{name}_within_5"] = float(error is not None and error < _SUCCESS_DEG)
        is_normal = angles["alpha_deg"] >= NORMAL_ALPHA_DEG if angles else None
        yield row | {
            "wrong_type": float(is_normal != (truth["true_alpha_deg"] >= NORMAL_ALPHA_DEG))
        }


def _angles(segmentation: HipSegmentation, affine: Floats) -> dict[str, dict[str, float]]:
    if FLAT_ILIUM not in segmentation.masks:
        return {ANGLES: measure_masks(segmentation.masks, affine, is_calibrated=False).values}
    inferred: dict[str, Floats] = {}
    with contextlib.suppress(UnmeasurableError):
        inferred = spots_of_masks(segmentation.masks, affine)
    averaged = {name: (at + segmentation.spots.get(name, at)) / 2 for name, at in inferred.items()}
    sources: dict[str, Mapping[str, Floats]] = {ANGLES: averaged}
    if len(segmentation.probabilities) > len(segmentation.masks):  # it has a landmark branch
        sources |= {FROM_MASKS: inferred, FROM_BRANCH: segmentation.spots}
    angles: dict[str, dict[str, float]] = {comparison: {} for comparison in sources}
    for comparison, spots in sources.items():
        with contextlib.suppress(UnmeasurableError):
            angles[comparison] = angles_by_spots(spots, segmentation.masks, affine)
    return angles
