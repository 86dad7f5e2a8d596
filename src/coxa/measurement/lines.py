"""A scan's line of results, as commands print it and the served model returns it."""

from dataclasses import asdict
from typing import Any

from coxa.anatomy.alignment import NORMAL_RANGES
from coxa.anatomy.graf import Age
from coxa.core.scan import Scan
from coxa.measurement.cine import summarise
from coxa.measurement.result import LegResult


def results_of(scan: Scan, results: list[Any], age: Age, is_cine: bool = False) -> dict[str, Any]:
    """Return a scan's results, with a cine's summary or the legs' normal ranges."""
    line: dict[str, Any] = {"results": [asdict(result) for result in results]}
    if isinstance(results[0], LegResult):
        line["normal_ranges"] = NORMAL_RANGES
    elif scan.kind == "frames" and (is_cine or scan.frame_time_ms is not None):
        line["summary"] = asdict(summarise(results, age.days, age.mature_days))
    return line
