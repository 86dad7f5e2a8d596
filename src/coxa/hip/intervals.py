"""A 95% interval on each measure: its calibrated multiple of how hard the scan is."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from coxa.core.structures import FEMORAL_HEAD
from coxa.hip.findings import Findings
from coxa.hip.result import INTERVALS, MEASURES, Result
from coxa.hip.structures import LABRUM, PELVIS
from coxa.inference.segmentation import Segmentation
from coxa.subject.card import MIN_CALIBRATION_PATIENTS, Calibration
from coxa.subject.reading import Reason, reasons_of, with_reasons

_MIN_MISFIT = 0.01  # a bone that fits perfectly can still be drawn wrongly
_BESIDE_THE_PELVIS = {"beta_deg": (LABRUM,), "fhc_percent": (FEMORAL_HEAD,)}


def interval_scales(found: Findings, segmentations: Mapping[str, Segmentation]) -> dict[str, float]:
    """Return, for each measure, a number that grows with its likely error.

    Model cards store multiples of it, so a change to it needs a new format of card.
    """
    if found.bone is None:
        return {}
    doubt = {name: 1 - own.certainty(name) for name, own in segmentations.items()}
    return {
        name: (found.bone.roughness + _MIN_MISFIT)
        * sum(doubt[part] for part in (PELVIS, *_BESIDE_THE_PELVIS.get(name, ())))
        for name in MEASURES
        if name in found.values
    }


def with_intervals(result: Result, scales: Mapping[str, float], calibration: Calibration) -> Result:
    """Return a measured result with its intervals, and a reason for those that it lacks."""
    intervals: dict[str, Any] = {}
    for name in scales.keys() & calibration.multiples.keys():
        value, half = getattr(result, name), calibration.multiples[name] * scales[name]
        low, high = MEASURES[name].possible
        intervals[INTERVALS[name]] = max(value - half, low), min(value + half, high)
    reasons = reasons_of(result)
    if lacking := [name for name in scales if name not in calibration.multiples]:
        text = (
            f"no interval for {', '.join(lacking)}: one takes {MIN_CALIBRATION_PATIENTS} "
            "calibration patients with that measure, and the model had "
            f"{'fewer' if intervals else calibration.patients}"
        )
        reasons.append(Reason("no_interval", text))
    return with_reasons(replace(result, **intervals), *reasons)
