"""Commands that measure scans."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from coxa.cli import options
from coxa.cli.output import Refusals, print_json, print_table
from coxa.core.errors import InputError
from coxa.subject.age import MATURE_DAYS, Age

if TYPE_CHECKING:
    from coxa.measurement.job import Job

Out = Annotated[
    Path | None,
    Option(metavar="DIR", help="Write masks, overlays and results.csv; resume if begun."),
]
Labels = Annotated[
    Path | None,
    Option(help="Masks or landmarks to measure, with no model; for several scans, a folder."),
]
Rows = Callable[[dict[str, Any]], Iterator[list[Any]]]

_HIP_COLUMNS = {
    "frame": "frame",
    "status": "status",
    "alpha_deg": "alpha°",
    "alpha_ci95_deg": "95%",
    "beta_deg": "beta°",
    "fhc_percent": "cover %",
    "ocr_mm": "rim mm",
    "graf_type": "Graf",
}


def measure(
    scans: options.Scans,
    models: options.Models = None,
    labels: Labels = None,
    label_map: options.LabelMap = None,
    spacing: options.Spacing = None,
    axes: options.Axes = "xyz",
    age_days: options.AgeDays = None,
    mature_days: options.MatureDays = MATURE_DAYS,
    cine: Annotated[
        bool, Option("--cine", help="Summarise a stack that is of one hip, as a video always is.")
    ] = False,
    geometry: Annotated[
        Literal["robust", "thesis"], Option(help="With --labels: our fit, or the thesis's recipe.")
    ] = "robust",
    out: Out = None,
    as_json: options.Json = False,
) -> None:
    """Measure hips: alpha, beta, coverage and the rim's radius, from models or from labels."""
    from coxa.measurement.job import Job

    if labels is None and geometry != "robust":
        raise InputError("--geometry thesis needs --labels: it is too fragile for predictions.")
    given = options.label_map_of(label_map), options.spacing_of(spacing)
    job = Job("hip", models, labels, *given, axes, Age(age_days, mature_days), geometry, cine)
    headings = ["scan", *_HIP_COLUMNS.values(), "reasons"]
    _run(job, scans, out, None if as_json else (headings, _hip_rows))


def legs(
    images: options.Scans,
    models: options.Models = None,
    labels: Labels = None,
    label_map: options.LabelMap = None,
    spacing: options.Spacing = None,
    out: Out = None,
    as_json: options.Json = False,
) -> None:
    """Measure the alignment of legs in long radiographs, from models or from labels."""
    from coxa.measurement.job import Job

    job = Job("legs", models, labels, options.label_map_of(label_map), options.spacing_of(spacing))
    headings = ["scan", "measure", "right", "left", "normal"]
    _run(job, images, out, None if as_json else (headings, _leg_rows))


def _run(
    job: Job, scans: list[str], out: Path | None, table: tuple[list[str], Rows] | None
) -> None:
    from coxa.core.progress import track
    from coxa.measurement.batch import ResultsFolder

    refusals = Refusals()
    paths = options.expand(scans, refusals)
    job.pair(paths)
    folder = None if out is None else ResultsFolder(out)
    rows: list[list[Any]] = []
    try:
        for path in track(paths, "Measuring"):
            with refusals.noted():
                line = job.run(path, folder)
                if table:
                    rows += table[1](line)
                else:
                    print_json(line)
    finally:
        if table:
            print_table(table[0], rows)
        if rows and job.tried_on:
            print(job.tried_on)
        if folder is not None:
            folder.write_table()
    refusals.exit()


def _hip_rows(line: dict[str, Any]) -> Iterator[list[Any]]:
    summaries = line.get("pane_summaries") or filter(None, [line.get("summary")])
    for result in line["results"] + [own | {"frame": "all"} for own in summaries]:
        if result.get("pane") is not None:
            result = result | {"frame": f"{result['frame']}, pane {result['pane']}"}
        yield [line["scan"], *map(result.get, _HIP_COLUMNS), "; ".join(result["reasons"])]


def _leg_rows(line: dict[str, Any]) -> Iterator[list[Any]]:
    from coxa.core.structures import SIDES
    from coxa.legs.result import MEASURES

    found = {leg["side"]: leg for leg in line["results"]}
    sides = [found.get(side, {"status": "not in the picture"}) for side in SIDES]
    yield [line["scan"], "status", *(leg["status"] for leg in sides), ""]
    for name in (*MEASURES, "leg_length_difference_mm", "cpak"):
        if any(leg.get(name) is not None for leg in sides):
            yield ["", name, *(leg.get(name) for leg in sides), line["normal_ranges"].get(name, "")]
    yield ["", "reasons", *("\n".join(leg.get("reasons", [])) for leg in sides), ""]
