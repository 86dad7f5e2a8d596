"""The table of held-out scans: which of its rows and its measures count."""

import pandas as pd

from coxa.core import layout
from coxa.io.records import read_records
from coxa.subject.measures import BY_THESIS, Measure
from coxa.subject.protocol import Subject


def read_measurements() -> pd.DataFrame:
    return read_records(layout.MEASUREMENTS / layout.ROWS).set_index("case")


def measures_in(scans: pd.DataFrame, subject: Subject) -> dict[str, Measure]:
    """Return the measures to report, the main one first."""
    measures = subject.MEASURES.items()
    return {name: own for name, own in measures if not own.is_optional or scans[name].notna().any()}


def is_undoubted(rows: pd.DataFrame) -> pd.Series[bool]:
    """Choose the rows that nobody has called doubtful or inadequate."""
    return ~rows["adequacy"].isin(["maybe", "no"])


def adequate_test_scans(scans: pd.DataFrame) -> pd.DataFrame:
    return scans[(scans["role"] == "test") & is_undoubted(scans)]


def geometry_gaps(scans: pd.DataFrame, name: str) -> pd.Series[float]:
    """Return how far apart the two geometries put a measure on test scans, largest first."""
    values = adequate_test_scans(scans).reindex(columns=[name, BY_THESIS + name])
    gaps = values.astype(float).diff(axis="columns").iloc[:, 1]
    return gaps.abs().dropna().sort_values(ascending=False, kind="stable")
