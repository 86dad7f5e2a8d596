"""Whether a new measurer is no worse than the champion, when both read the same scans."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from coxa.cohort.prepared import Prepared
from coxa.evaluation.sweeps import is_undoubted, references
from coxa.measurement.measurer import Measurer
from coxa.metrics.segmentation import score

_DECLINED_COST_DEG = 5.0  # so that declining the hard scans does not win


@dataclass(frozen=True)
class Standing:
    dice: float
    error_deg: float

    def is_no_worse_than(self, other: Standing) -> bool:
        return self.dice >= other.dice and self.error_deg <= other.error_deg

    def __str__(self) -> str:
        if math.isnan(self.dice):
            return "unknown Dice and angle error"
        return f"Dice {self.dice:.4f}, angle error {self.error_deg:.2f}°"


def contest_scans(index: pd.DataFrame) -> pd.Series[bool]:
    """Choose the adequate validation scans: the only held-out ones that may decide anything."""
    return (index["role"] == "validation") & index["is_labelled"] & is_undoubted(index)


def standing(measurer: Measurer, prepared: Prepared) -> Standing:
    """Score a measurer on the contest's scans. Without any it is unknown, and never wins.

    Alpha, or HKA, is held against the truth or, on real scans, against what their labels measure.
    """
    if not (chosen := contest_scans(prepared.index)).any():
        return Standing(math.nan, math.nan)
    dices, errors = [], []
    for _, row, case in prepared.cases(chosen, "Contesting"):
        reading = measurer.read(case.as_scan())
        for name in reading.masks.keys() & case.masks.keys():
            dices.append(
                score(case.masks[name], reading.masks[name].reshape(case.image.shape), None).dice
            )
        main = "hka_deg" if case.side else "alpha_deg"
        if (reference := references(row, case)[f"true_{main}"]) is not None:
            own = (found for found in reading.results if getattr(found, "side", None) == case.side)
            value = getattr(next(own, None), main, None)
            errors.append(_DECLINED_COST_DEG if value is None else abs(value - reference))
    return Standing(_mean(dices), _mean(errors))


def _mean(values: list) -> float:
    known = sorted(value for value in values if value is not None and value == value)
    return float(np.mean(known)) if known else 0.0
