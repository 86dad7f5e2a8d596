"""The command that writes a page for each exam."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from coxa.cli import options
from coxa.cli.output import Refusals
from coxa.core.errors import InputError
from coxa.subject.age import MATURE_DAYS, Age

Sides = Annotated[list[Path] | None, Option(metavar="SCAN", help="A scan of that hip; repeatable.")]


def exam(
    out: Annotated[
        Path, Option(metavar="FILE|DIR", help="The page; with a study, a folder for the pages.")
    ],
    study: Annotated[
        Path | None, Argument(help="A study table: a page for each patient_id and exam.")
    ] = None,
    right: Sides = None,
    left: Sides = None,
    models: options.Models = None,
    label_map: options.LabelMap = None,
    spacing: options.Spacing = None,
    axes: options.Axes = "xyz",
    age_days: options.AgeDays = None,
    mature_days: options.MatureDays = MATURE_DAYS,
) -> None:
    """Write a page that shows both hips of an exam, with their values and their verdicts."""
    from coxa.clinic.exam import ExamReader
    from coxa.clinic.exam_page import check_is_html, page_name, write_exam
    from coxa.core.axes import Axes
    from coxa.core.progress import track
    from coxa.io.exams import Exam, ExamScan, read_exams
    from coxa.measurement.job import load_measurer

    sides = {"right": right or [], "left": left or []}
    given = [ExamScan(side, path) for side, paths in sides.items() for path in paths]
    if bool(given) == bool(study):
        raise InputError("give either a study table, or scans with --right and --left.")
    check_is_html(out)
    exams = (
        {out / page_name(own): own for own in read_exams(study)} if study else {out: Exam(given)}
    )
    parsed = Axes(axes), options.spacing_of(spacing), options.label_map_of(label_map)
    reader, refusals = ExamReader(lambda: load_measurer(models, "hip"), *parsed), Refusals()
    cards = {page: reader.card(own.scans) for page, own in exams.items()}
    for page, own in track(exams.items(), "Writing pages"):
        with refusals.noted():
            age = Age(own.age_days(age_days), mature_days)
            write_exam(page, own.title, reader.read(own.scans, age), age, cards[page])
            print(page)
    refusals.exit()
