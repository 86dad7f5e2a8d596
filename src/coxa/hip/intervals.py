"""A 95% interval on each measure: its calibrated multiple of how hard the scan is.

Where no calibration holds, an angle gets at least the width by which two readers differ.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from coxa.core.structures import FEMORAL_HEAD
from coxa.hip.findings import Findings
from coxa.hip.result import INTERVALS, MEASURES, Result
from coxa.hip.structures import LABRUM, PELVIS
from coxa.inference.segmentation import Segmentation
from coxa.subject.card import MIN_CALIBRATION_PATIENTS, MeasurerCard
from coxa.subject.reading import Reason, reasons_of, with_reasons

_BETWEEN_READERS = {"alpha_deg": 7.0, "beta_deg": 14.0}  # half-widths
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


def with_intervals(
    result: Result, scales: Mapping[str, float], card: MeasurerCard, is_simulated: bool
) -> Result:
    """Return a measured result with its intervals, and a reason for those that it lacks."""
    multiples, holds = card.calibration.multiples, card.is_calibrated_for(is_simulated)
    intervals: dict[str, Any] = {}
    for name, scale in scales.items():
        half = multiples.get(name, 0) * scale
        if not (holds and name in multiples):
            if name not in _BETWEEN_READERS:
                continue
            half = math.hypot(half, _BETWEEN_READERS[name])  # the two errors are independent
        value, (low, high) = getattr(result, name), MEASURES[name].possible
        intervals[INTERVALS[name]] = max(value - half, low), min(value + half, high)
    reasons = reasons_of(result)
    if lacking := [name for name in scales if INTERVALS[name] not in intervals]:
        cause = "the model was not calibrated on real scans"
        if holds:
            count = "fewer" if multiples else card.calibration.patients
            cause = f"one takes {MIN_CALIBRATION_PATIENTS} calibration patients, and it had {count}"
        reasons.append(Reason("no_interval", f"no interval for {', '.join(lacking)}: {cause}"))
    return with_reasons(replace(result, **intervals), *reasons)
