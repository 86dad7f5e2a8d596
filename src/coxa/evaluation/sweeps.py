"""Measuring each held-out scan, whether it is adequate or not."""

from typing import Any

import pandas as pd

from coxa.cohort.case import Case
from coxa.measurement.findings import find_by_thesis
from coxa.measurement.measurer import Examination
from coxa.measurement.result import MEASURES

BY_THESIS = "thesis_"  # before a measure's name: the same by the thesis's recipe


def sweep_row(seen: Examination, case: Case) -> dict[str, Any]:
    """Return a scan's measures by both geometries, and what the criteria say of it."""
    by_thesis = find_by_thesis(seen.masks, case.grid, case.is_calibrated)
    return {
        **{name: seen.found.values.get(name) for name in MEASURES},
        **{BY_THESIS + name: by_thesis.values.get(name) for name in MEASURES},
        "criteria": seen.adequacy,
        "weakest_criterion": seen.criteria[0].name if seen.criteria else None,
        "objection": seen.objection,
    }


def is_undoubted(rows: pd.DataFrame) -> "pd.Series[bool]":
    """Choose the rows that nobody has called doubtful or inadequate."""
    return ~rows["adequacy"].isin(["maybe", "no"])


def adequate_test_sweeps(sweeps: pd.DataFrame) -> pd.DataFrame:
    return sweeps[(sweeps["role"] == "test") & is_undoubted(sweeps)]


def geometry_gaps(sweeps: pd.DataFrame) -> "pd.Series[float]":
    """Return how far apart the two geometries put alpha on adequate test sweeps, largest first."""
    adequate = adequate_test_sweeps(sweeps)
    gaps = adequate["alpha_deg"].astype(float) - adequate[BY_THESIS + "alpha_deg"].astype(float)
    return gaps.abs().dropna().sort_values(ascending=False, kind="stable")
