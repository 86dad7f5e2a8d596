"""A 95% interval on each measure: its calibrated multiple of how hard the scan is."""

from dataclasses import replace

from coxa.anatomy.graf import Age, types_between
from coxa.inference.card import Calibration
from coxa.inference.segmentation import Segmentation
from coxa.measurement.findings import Findings
from coxa.measurement.result import INTERVALS, Interval, Result

LEAST_PATIENTS = 19  # with fewer, no conformal interval of 95% is finite

_LEAST_MISFIT = 0.01  # a bone that fits perfectly can still be drawn wrongly
_BEHIND = {
    "alpha_deg": ("pelvis",),
    "beta_deg": ("pelvis", "labrum"),
    "fhc_percent": ("pelvis", "femoral_head"),
    "ocr_mm": ("pelvis",),
}
_LIMITS = {"alpha_deg": 180.0, "beta_deg": 180.0, "fhc_percent": 100.0, "ocr_mm": float("inf")}


def hardness_of(found: Findings, seen: dict[str, Segmentation]) -> dict[str, float]:
    """Return, for each measure, a number that grows with its likely error.

    Model cards store multiples of it, so a change to it needs a new format of card.

    Args:
        seen: What found each structure.
    """
    if found.bone is None:
        return {}
    misfit = found.bone.roughness + _LEAST_MISFIT
    return {
        name: misfit * sum(1 - seen[part].certainty(part) for part in _BEHIND[name])
        for name in found.values
        if name in _BEHIND
    }


def with_intervals(
    result: Result, hardness: dict[str, float], calibration: Calibration, age: Age
) -> Result:
    """Return a measured result with its intervals, and say if they leave its type open."""
    intervals: dict[str, Interval] = {}
    for name in hardness.keys() & calibration.multiples.keys():
        value, half = getattr(result, name), calibration.multiples[name] * hardness[name]
        intervals[name] = max(value - half, 0.0), min(value + half, _LIMITS[name])
    named = {INTERVALS[name]: interval for name, interval in intervals.items()}
    result = replace(result, **named, reasons=[*result.reasons])  # type: ignore[arg-type]

    if lacking := [name for name in INTERVALS if name in hardness and name not in intervals]:
        result.reasons.append(
            f"no interval for {', '.join(lacking)}: one takes {LEAST_PATIENTS} "
            + "calibration patients with that measure, and the model had "
            + ("fewer" if intervals else str(calibration.patients))
        )
    return with_borderline(result, age)


def with_borderline(result: Result, age: Age) -> Result:
    if result.graf_type is None or result.alpha_ci95_deg is None:
        return result
    betas = result.beta_ci95_deg or (result.beta_deg,)
    types = types_between(result.alpha_ci95_deg, betas, age, result.decentred)
    if len(types) == 1:
        return result
    reason = f"borderline: the intervals allow Graf {' or '.join(types)}"
    return replace(result, borderline=types, reasons=[reason, *result.reasons])
