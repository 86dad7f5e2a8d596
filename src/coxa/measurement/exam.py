"""One hip in one exam: the verdict over all its scans, and the scan that shows it best."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from coxa.anatomy.graf import Age
from coxa.core.arrays import Array, Floats, Mask
from coxa.core.scan import Scan
from coxa.measurement.cine import Summary, summarise
from coxa.measurement.measurer import Measurer
from coxa.measurement.result import Result, Sketch


@dataclass(frozen=True, eq=False)
class View:
    image: Array
    grid: Floats
    masks: dict[str, Mask]
    sketch: Sketch
    result: Result


@dataclass(frozen=True, eq=False)
class ExaminedHip:
    summary: Summary
    best: View
    views: int


def read_hip(measurer: Measurer, scans: Iterable[Scan], age: Age) -> ExaminedHip:
    """Measure every volume or frame of a hip, holding one scan and the best view so far."""
    results: list[Result] = []
    views: list[View] = []
    for scan in scans:
        reading = measurer.read(scan, age)
        for (_, index), result, sketch in zip(
            scan.views, reading.results, reading.sketches, strict=True
        ):
            results.append(replace(result, frame=len(results)))
            masks = {name: mask[index] for name, mask in reading.masks.items()}
            views.append(View(scan.array[index], scan.grid, masks, sketch, result))
        views = [max(views, key=lambda view: (view.result.status == "ok", view.result.adequacy))]
    return ExaminedHip(summarise(results, age.days, age.mature_days), views[0], len(results))
