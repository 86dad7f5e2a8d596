"""Measuring each held-out scan, whether it is adequate or not."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from coxa.anatomy import alignment
from coxa.anatomy.leg_landmarks import Skeleton
from coxa.cohort.case import Case
from coxa.measurement.examiner import Examination
from coxa.measurement.findings import find, find_by_thesis
from coxa.measurement.leg_reader import NOT_A_LEG
from coxa.measurement.legs import labelled_skeleton, leg_values
from coxa.measurement.result import INTERVALS

# Before a measure's name: the same by the thesis's recipe, and what its interval is a multiple of.
BY_THESIS, HARDNESS = "thesis_", "hardness_"


def references(row: Mapping[str, Any], case: Case) -> dict[str, float | None]:
    """Return each measure's `true_` value: the study's own, or else what the labels measure."""
    names = [f"true_{name}" for name in (alignment.MEASURES if case.side else INTERVALS)]
    given = {name: row[name] for name in names if pd.notna(row.get(name))}
    if len(given) < len(names):
        if case.side is None:
            values = find(case.masks, case.grid, case.is_calibrated).values
        else:
            skeleton = labelled_skeleton(case.masks, case.side, case.grid)[1] or Skeleton()
            values = leg_values(skeleton, case.side, case.is_calibrated)[0]
        given = {f"true_{name}": value for name, value in values.items()} | given
    return {name: given.get(name) for name in names}


def hip_row(seen: Examination, case: Case) -> dict[str, Any]:
    """Return a scan's measures by both geometries, and what the criteria say of it."""
    by_thesis = find_by_thesis(seen.masks, case.grid, case.is_calibrated)
    sources = {"": seen.found.values, BY_THESIS: by_thesis.values, HARDNESS: seen.hardness}
    return {
        **{prefix + name: own.get(name) for prefix, own in sources.items() for name in INTERVALS},
        "criteria": seen.adequacy,
        "weakest_criterion": seen.criteria[0].name if seen.criteria else None,
        "objection": seen.objection,
    }


def leg_row(skeletons: Mapping[str, Skeleton], case: Case) -> dict[str, Any]:
    """Return the measures of a case's leg. Its score is the share of them that it has."""
    side = str(case.side)
    values = leg_values(skeletons.get(side, Skeleton()), side, case.is_calibrated)[0]
    return {
        **{name: values.get(name) for name in alignment.MEASURES},
        "criteria": len(values) / len(alignment.MEASURES),
        "objection": None if values else NOT_A_LEG,
    }


def measures_in(sweeps: pd.DataFrame) -> list[str]:
    """Return the measures of a table of scans, the main one first. Beta, only if any has it."""
    names = [name for name in (*INTERVALS, *alignment.MEASURES) if name in sweeps]
    return [name for name in names if name != "beta_deg" or sweeps[name].notna().any()]


def is_undoubted(rows: pd.DataFrame) -> pd.Series[bool]:
    """Choose the rows that nobody has called doubtful or inadequate."""
    return ~rows["adequacy"].isin(["maybe", "no"])


def adequate_test_sweeps(sweeps: pd.DataFrame) -> pd.DataFrame:
    return sweeps[(sweeps["role"] == "test") & is_undoubted(sweeps)]


def geometry_gaps(sweeps: pd.DataFrame) -> pd.Series[float]:
    """Return how far apart the two geometries put alpha on adequate test sweeps, largest first."""
    alphas = adequate_test_sweeps(sweeps).reindex(columns=["alpha_deg", BY_THESIS + "alpha_deg"])
    gaps = alphas.astype(float).diff(axis="columns").iloc[:, 1]
    return gaps.abs().dropna().sort_values(ascending=False, kind="stable")
