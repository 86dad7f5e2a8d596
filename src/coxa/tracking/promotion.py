"""Whether a new measurer is no worse than the champion, when both read the same scans."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from coxa.cohort.prepared import Prepared
from coxa.evaluation.measurements import is_undoubted
from coxa.evaluation.references import references
from coxa.measurement.measurer import Measurer
from coxa.metrics.segmentation import score
from coxa.subject.measures import TRUE

DECLINED_COST_DEG = 5.0  # so that declining the hard scans does not win


@dataclass(frozen=True)
class ValidationScore:
    dice: float
    error_deg: float
    answers_any: bool = True

    def is_no_worse_than(self, other: ValidationScore) -> bool:
        if self.answers_any != other.answers_any:  # however wrong the other's answers are
            return self.answers_any and self.dice >= other.dice
        return self.dice >= other.dice and self.error_deg <= other.error_deg

    def __str__(self) -> str:
        if math.isnan(self.dice):
            return "no score"
        answers = f"a cost of {self.error_deg:.2f}°" if self.answers_any else "no answer"
        return f"Dice {self.dice:.4f} and {answers}"


def validation_scans(index: pd.DataFrame) -> pd.Series[bool]:
    """Choose the adequate validation scans: the only held-out ones that may decide anything."""
    return (index["role"] == "validation") & index["is_labelled"] & is_undoubted(index)


def validation_score(measurer: Measurer, prepared: Prepared) -> ValidationScore:
    """Score a measurer on the validation scans. Without any it is unknown, and never wins.

    Its main measure is held against the study's reference, or against what the labels measure.
    """
    if not (chosen := validation_scans(prepared.index)).any():
        return ValidationScore(math.nan, math.nan)
    dices, errors, main = [], [], next(iter(measurer.subject.MEASURES))
    for _, row, case in prepared.cases(chosen, "Validating"):
        reading = measurer.read(case.as_scan())
        for name in reading.masks.keys() & case.masks.keys():
            dices.append(
                score(case.masks[name], reading.masks[name].reshape(case.image.shape), None).dice
            )
        if (reference := references(measurer.subject, row, case)[TRUE + main]) is not None:
            own = (found for found in reading.results if getattr(found, "side", None) == case.side)
            value = getattr(next(own, None), main, None)
            errors.append(None if value is None else abs(value - reference))
    costs = [DECLINED_COST_DEG if error is None else error for error in errors]
    return ValidationScore(_mean(dices), _mean(costs), any(own is not None for own in errors))


def _mean(values: list) -> float:
    known = sorted(value for value in values if value is not None and value == value)
    return float(np.mean(known)) if known else 0.0
