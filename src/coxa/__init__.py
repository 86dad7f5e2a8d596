"""coxa measures infant hip dysplasia from ultrasound. Research software, not a medical device."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from coxa.errors import InputError

if TYPE_CHECKING:
    from coxa.core.scan import Scan
    from coxa.io.labels import read_labels
    from coxa.io.points import read_points
    from coxa.io.scans import read_scan
    from coxa.io.study import read_study
    from coxa.measurement.cine import summarise
    from coxa.measurement.labelled import measure
    from coxa.measurement.legs import measure_legs
    from coxa.measurement.measurer import Measurer
    from coxa.measurement.result import LegResult, Result
    from coxa.metrics.segmentation import score

# Imported on first use, so that `coxa --help` loads no numeric library.
_HOMES = {
    "LegResult": "measurement.result",
    "Measurer": "measurement.measurer",
    "Result": "measurement.result",
    "Scan": "core.scan",
    "measure": "measurement.labelled",
    "measure_legs": "measurement.legs",
    "read_labels": "io.labels",
    "read_points": "io.points",
    "read_scan": "io.scans",
    "read_study": "io.study",
    "score": "metrics.segmentation",
    "summarise": "measurement.cine",
}

__all__ = [
    "InputError",
    "LegResult",
    "Measurer",
    "Result",
    "Scan",
    "measure",
    "measure_legs",
    "read_labels",
    "read_points",
    "read_scan",
    "read_study",
    "score",
    "summarise",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'coxa' has no attribute {name!r}")
    return getattr(import_module(f"coxa.{_HOMES[name]}"), name)
