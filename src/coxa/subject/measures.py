"""The table of measures. A result's fields are its rows, so a measure is declared only there."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

Interval = tuple[float, float]

# Before a measure's name, in a table of scans: its reference, its value by the thesis's recipe,
# and what its interval is a multiple of.
TRUE, BY_THESIS, INTERVAL_SCALE = "true_", "thesis_", "interval_scale_"


@dataclass(frozen=True)
class Measure:
    """One row of the table.

    Attributes:
        interval: The field of its 95% interval, if it has one.
        possible: Outside these limits a value, or the end of an interval, means nothing.
        bands: Of a main measure: from the top, each class's name and its least value.
        abnormal: What bodies outside its normal range are called.
        is_headline: Whether the report opens with its error.
        is_optional: Whether a report leaves it out when no scan has it.
    """

    title: str
    unit: str
    interval: str | None = None
    normal: Interval | None = None
    possible: Interval = (-math.inf, math.inf)
    bands: tuple[tuple[str, float], ...] = ()
    abnormal: str = ""
    is_headline: bool = False
    is_optional: bool = False

    @property
    def label(self) -> str:
        return f"{self.title} ({self.unit})"

    def band(self, value: float) -> str | None:
        """Return the class of a value; None for NaN."""
        return next((name for name, least in self.bands if value >= least), None)


def measured(title: str, unit: str, **details: Any) -> Any:
    """Return the dataclass field of a measure, which is None until it is known."""
    return field(default=None, metadata={Measure: Measure(title, unit, **details)})


def measures_of(result: Any) -> dict[str, Measure]:
    return {own.name: own.metadata[Measure] for own in fields(result) if own.metadata}
