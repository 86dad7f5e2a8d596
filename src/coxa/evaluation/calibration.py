"""Calibrating the intervals on patients who chose nothing, and checking them on the test ones."""

import numpy as np
import pandas as pd

from coxa.evaluation.results import Coverage, Intervals
from coxa.metrics.conformal import grouped_quantile
from coxa.metrics.significance import mean_ci95
from coxa.subject.card import Calibration
from coxa.subject.measures import INTERVAL_SCALE, TRUE
from coxa.subject.protocol import Subject

_LEVELS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


def calibrate(accepted: pd.DataFrame, subject: Subject) -> tuple[Calibration, Intervals]:
    """Return the calibration, and how each of its intervals does on the test scans.

    Args:
        accepted: The held-out scans that the measurer would measure.
    """
    multiples, checks, patients = {}, {}, 0
    for name in (
        name for name, own in subject.MEASURES.items() if own.interval and name in accepted
    ):
        errors = (accepted[name].astype(float) - accepted[TRUE + name].astype(float)).abs()
        rows = accepted.assign(score=errors / accepted[INTERVAL_SCALE + name].astype(float))
        own, test = (
            rows[rows["role"] == role].dropna(subset="score") for role in ("calibration", "test")
        )
        patients = max(patients, own["patient_id"].nunique())
        scores, groups = own["score"].to_numpy(), own["patient_id"].to_numpy()
        bounds = {level: grouped_quantile(scores, groups, level) for level in _LEVELS}
        if np.isfinite(bounds[0.95]):
            multiples[name] = bounds[0.95]
            checks[name] = _check(test, bounds, test[INTERVAL_SCALE + name].astype(float))
    return Calibration(patients=patients, multiples=multiples), Intervals(
        patients=patients, measures=checks
    )


def _check(
    test: pd.DataFrame, bounds: dict[float, float], interval_scale: pd.Series[float]
) -> Coverage:
    is_covered = (test["score"] <= bounds[0.95]).to_numpy(float)
    return Coverage(
        scans=len(test),
        coverage=is_covered.mean() if len(test) else None,
        coverage_ci95=mean_ci95(is_covered, test["patient_id"].to_numpy()),
        half_width=(bounds[0.95] * interval_scale).quantile([0.1, 0.5, 0.9]).tolist(),
        reliability=[(level, (test["score"] <= at).mean()) for level, at in bounds.items()],
    )
