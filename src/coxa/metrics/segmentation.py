"""How well a predicted mask matches its reference: the metrics of the thesis's chapters 3 and 4."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from coxa.core.arrays import Floats, Mask, bounding_box, dilated, middle_depths
from coxa.core.errors import InputError
from coxa.metrics.distance import directed_distances

DILATION = 5  # the side of the cube, or in a frame the square


@dataclass(frozen=True)
class Score:
    """All metrics of one structure; None where one is undefined.

    `r2p` runs from reference to prediction and `p2r` back. Distances are between boundary voxels.

    Attributes:
        status: None if neither mask has the structure.
        dice_dilated: Dice after both masks are dilated, as the thesis scores bone surfaces; the
            other `_dilated` metrics likewise.
        cai: The Dice of the masks projected along the scan lines.
        hd95_mm: The larger of the two directed 95th percentiles.
        assd_mm: The mean of both sets of distances, pooled.
        rms_mm: The root mean square from prediction to reference.
        vrmse_mm: The RMS difference in depth of the masks' middles, on scan lines that hit both.
        cdi: cai / (1 + rms_mm²).
    """

    status: Literal["ok", "missed", "invented"] | None
    reasons: tuple[str, ...] = ()
    dice: float | None = None
    jaccard: float | None = None
    precision: float | None = None
    recall: float | None = None
    dice_dilated: float | None = None
    jaccard_dilated: float | None = None
    precision_dilated: float | None = None
    recall_dilated: float | None = None
    cai: float | None = None
    med_r2p_mm: float | None = None
    med_p2r_mm: float | None = None
    med_max_mm: float | None = None
    hd_r2p_mm: float | None = None
    hd_p2r_mm: float | None = None
    hausdorff_mm: float | None = None
    hd95_mm: float | None = None
    hd95_pooled_mm: float | None = None
    assd_mm: float | None = None
    rms_mm: float | None = None
    vrmse_mm: float | None = None
    cdi: float | None = None


def score(
    reference: Mask, prediction: Mask, spacing_mm: float | Sequence[float | None] | None
) -> Score:
    """Score two masks of shape (z, y, x) or (y, x).

    Args:
        spacing_mm: (x, y, z), as `Scan.spacing_mm` gives it. Without a z the first axis counts
            frames, and dilation and distances stay within a frame. None leaves the distances null.
    """
    reference, prediction = np.asarray(reference, bool), np.asarray(prediction, bool)
    if reference.shape != prediction.shape or reference.ndim not in (2, 3):
        raise InputError(
            f"the masks have shapes {reference.shape} and {prediction.shape}; expected one shape, "
            "in 2D or 3D."
        )
    if reference.ndim == 2:
        reference, prediction = reference[None], prediction[None]
    spacing = _spacing(spacing_mm)
    is_stack = len(reference) > 1
    is_volume = is_stack and spacing is not None and len(spacing) == 3
    box = bounding_box(reference | prediction, margin=DILATION // 2)
    if box is None:
        return Score(None, ("neither mask has the structure",))
    reference, prediction = reference[box].copy(), prediction[box].copy()

    reach = (DILATION // 2 * is_volume, DILATION // 2, DILATION // 2)
    grown = [dilated(mask, reach) for mask in (reference, prediction)]
    cai = _overlap(reference.max(axis=1), prediction.max(axis=1))[0]
    found = Score("ok", (), *_overlap(reference, prediction), *_overlap(*grown), cai)
    if not prediction.any():
        return replace(found, status="missed", reasons=("the prediction is empty",), cdi=0.0)
    if not reference.any():
        return replace(found, status="invented", reasons=("the reference is empty",), cdi=0.0)
    if spacing is None:
        reasons = ("distances need the pixel spacing, which is unknown",)
        flat = ("without a spacing, masks are dilated frame by frame",) if is_stack else ()
        return replace(found, reasons=reasons + flat)

    if is_volume:
        distances = [directed_distances(reference, prediction, spacing[::-1])]
    else:
        pairs = list(zip(reference, prediction, strict=True))
        distances = [
            directed_distances(r, p, spacing[1::-1]) for r, p in pairs if r.any() and p.any()
        ]
        if lone := sum(r.any() != p.any() for r, p in pairs):
            reason = f"distances leave out {lone} frame(s) that only one mask has"
            found = replace(found, reasons=(reason,))
    if not distances:
        return found
    r2p, p2r = (np.concatenate(side) for side in zip(*distances, strict=True))
    gaps = (middle_depths(reference) - middle_depths(prediction)) * spacing[1]
    return _with_distances(found, r2p, p2r, gaps[np.isfinite(gaps)])


def _spacing(spacing_mm: float | Sequence[float | None] | None) -> list[float] | None:
    if spacing_mm is None:
        return None
    given = [spacing_mm] * 3 if isinstance(spacing_mm, int | float) else spacing_mm
    spacing = [float(step) for step in given if step is not None]
    if len(spacing) not in (2, 3) or not all(0 < step < np.inf for step in spacing):
        raise InputError(f"the spacing {spacing_mm} must be positive numbers, as x, y, z.")
    return spacing


def _overlap(reference: Mask, prediction: Mask) -> tuple[float, float, float | None, float | None]:
    """Return Dice, Jaccard, precision and recall, of masks that are not both empty."""
    true, found, both = (
        int(np.count_nonzero(m)) for m in (reference, prediction, reference & prediction)
    )
    return (
        2 * both / (true + found),
        both / (true + found - both),
        both / found if found else None,
        both / true if true else None,
    )


def _with_distances(found: Score, r2p: Floats, p2r: Floats, depth_gaps: Floats) -> Score:
    assert found.cai is not None
    pooled = np.concatenate([r2p, p2r])
    mean_square = float(np.mean(p2r**2))
    return replace(
        found,
        med_r2p_mm=float(r2p.mean()),
        med_p2r_mm=float(p2r.mean()),
        med_max_mm=float(max(r2p.mean(), p2r.mean())),
        hd_r2p_mm=float(r2p.max()),
        hd_p2r_mm=float(p2r.max()),
        hausdorff_mm=float(pooled.max()),
        hd95_mm=float(max(np.percentile(r2p, 95), np.percentile(p2r, 95))),
        hd95_pooled_mm=float(np.percentile(pooled, 95)),
        assd_mm=float(pooled.mean()),
        rms_mm=mean_square**0.5,
        vrmse_mm=float(np.sqrt(np.mean(depth_gaps**2))) if depth_gaps.size else None,
        cdi=found.cai / (1 + mean_square),
    )
