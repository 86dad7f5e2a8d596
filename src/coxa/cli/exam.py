"""The command that writes a page for each exam."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Argument, Option

from coxa.anatomy.graf import MATURE_DAYS, Age
from coxa.cli import options
from coxa.cli.output import Refusals
from coxa.errors import InputError

Sides = Annotated[list[Path] | None, Option(metavar="SCAN", help="A scan of that hip; repeatable.")]


class _Source(NamedTuple):
    side: str
    path: Path
    frame: int | None = None
    spacing_mm: float | tuple[float, ...] | None = None


class _Exam(NamedTuple):
    title: str
    age_days: float | None
    sources: list[_Source]


def exam(
    out: Annotated[
        Path, Option(metavar="FILE|DIR", help="The page; with a study, a folder for the pages.")
    ],
    study: Annotated[
        Path | None, Argument(help="A study table: a page for each patient_id and exam.")
    ] = None,
    right: Sides = None,
    left: Sides = None,
    models: options.Models = "models",
    spacing: options.Spacing = None,
    axes: options.Axes = "xyz",
    age_days: options.AgeDays = None,
    mature_days: options.MatureDays = MATURE_DAYS,
) -> None:
    """Write a page that shows both hips of an exam, with their values and their verdicts."""
    from coxa.cli.job import load_measurer
    from coxa.core.axes import Axes
    from coxa.io.scans import read_scan
    from coxa.measurement.exam import read_hip
    from coxa.progress import track
    from coxa.report.exam_page import write_exam

    given = [
        _Source(side, path)
        for side, own in (("right", right), ("left", left))
        for path in own or []
    ]
    if bool(given) == bool(study):
        raise InputError("give either a study table, or scans with --right and --left.")
    exams = {out: _Exam("Hip exam", age_days, given)} if given else dict(_exams(study, out))  # type: ignore[arg-type]
    measurer, turn, refusals = load_measurer(models, "hip"), Axes(axes), Refusals()
    read = lru_cache(1)(read_scan)  # a stack has a row for each of its frames
    for page, (title, days, sources) in track(exams.items(), "Writing pages"):
        with refusals.noted():
            hips, age = {}, Age(age_days if days is None else days, mature_days)
            for side in dict.fromkeys(source.side for source in sources):
                scans = (
                    read(own.path, options.spacing_of(spacing) or own.spacing_mm)
                    .permuted(turn)
                    .only(own.frame)
                    for own in sources
                    if own.side == side
                )
                hips[side] = read_hip(measurer, scans, age)
            write_exam(page, title, hips, age, measurer.card)
            print(page)
    refusals.exit()


def _exams(table: Path, folder: Path) -> Iterator[tuple[Path, _Exam]]:
    from coxa.io.study import read_study, rows_of

    exams: dict[tuple[str, str], list[dict]] = {}
    for number, row in rows_of(read_study(table)).items():
        if not {"scan", "side"} <= set(row):
            raise InputError(f"{table}: row {number} needs a scan and a side. Fill them in.")
        exams.setdefault((row["patient_id"], row.get("exam", "1")), []).append(row)
    if not exams:
        raise InputError(f"{table}: has no rows below its header. Add one for each scan.")
    taken: set[str] = set()
    for (patient, number_of_exam), rows in exams.items():
        name = re.sub(r"[^\w-]+", "_", f"{patient}_exam_{number_of_exam}", flags=re.ASCII)[:100]
        name += f"-{len(taken)}" * (name.lower() in taken)
        taken.add(name.lower())
        sources = [
            _Source(
                row["side"], table.parent / row["scan"], row.get("frame"), row.get("spacing_mm")
            )
            for row in rows
        ]
        title = f"Patient {patient}, exam {number_of_exam}"
        yield folder / f"{name}.html", _Exam(title, rows[0].get("age_days"), sources)
