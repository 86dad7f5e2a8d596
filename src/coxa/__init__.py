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
    from coxa.measurement.labelled import measure
    from coxa.measurement.measurer import Measurer
    from coxa.measurement.result import Result
    from coxa.metrics.segmentation import score

# Imported on first use, so that `coxa --help` loads no numeric library.
_HOMES = {
    "Measurer": "measurement.measurer",
    "Result": "measurement.result",
    "Scan": "core.scan",
    "measure": "measurement.labelled",
    "read_labels": "io.labels",
    "read_points": "io.points",
    "read_scan": "io.scans",
    "read_study": "io.study",
    "score": "metrics.segmentation",
}

__all__ = [
    "InputError",
    "Measurer",
    "Result",
    "Scan",
    "measure",
    "read_labels",
    "read_points",
    "read_scan",
    "read_study",
    "score",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'coxa' has no attribute {name!r}")
    return getattr(import_module(f"coxa.{_HOMES[name]}"), name)
