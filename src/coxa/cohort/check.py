"""Finding every problem in a study, before anything trains."""

import contextlib
import hashlib
from collections import Counter
from pathlib import Path

import pandas as pd

from coxa.cohort.sources import Sources
from coxa.cohort.split import assign_folds, folds_in
from coxa.core.errors import InputError
from coxa.core.progress import track
from coxa.core.scan import Kind
from coxa.core.structures import SUBJECTS, SubjectName
from coxa.io.study import FILE_COLUMNS, Problem, Row, parse_study, rows_of
from coxa.settings.workflow import Split, Study
from coxa.subject.case import Case
from coxa.subject.protocol import subject_named


def check_study(settings: Study, split: Split | None) -> tuple[pd.DataFrame, list[Problem]]:
    """Read every file that a study names, and return the table and all its problems.

    Args:
        split: By default, into the table's own folds, or else into four.
    """
    table, sources = Path(settings.table), Sources(settings)
    study, problems = parse_study(table)
    if "scan" not in study:
        return study, [*problems, (0, "there is no column named scan; add one.")]
    try:
        split = split or Split(folds=folds_in(study) or Split().folds)
        assign_folds(study, split, 0, settings.subject)
    except InputError as error:
        problems.append((0, str(error)))

    kinds: dict[int, Kind] = {}
    first_listing: dict[object, int] = {}
    rows = rows_of(study)
    for number, row in track(
        sorted(rows.items(), key=lambda item: item[1].get("scan", "")), "Checking"
    ):
        missing = [
            name for name in FILE_COLUMNS if name in row and not _exists(table.parent / row[name])
        ]
        problems += [
            (number, f"{name} {row[name]!r} is not found, from {table.parent}.") for name in missing
        ]
        if "scan" not in row or "scan" in missing:
            continue
        try:
            cases = sources.cases({name: cell for name, cell in row.items() if name not in missing})
        except InputError as error:
            problems.append((number, str(error)))
            continue
        kinds[number] = "volume" if cases[0][0] is None else "frames"
        if kinds[number] == "volume" and not cases[0][1].is_calibrated:
            fault = "has no voxel size, so its angles are unknown; give its spacing_mm."
            problems.append((number, f"{row['scan']} {fault}"))
        if (found := _subject(cases[0][1])) not in (None, settings.subject):
            problems.append((number, f"its labels are of {found}; use the profile for that."))
        for frame, case in cases:
            listed = first_listing.setdefault(
                ((table.parent / row["scan"]).resolve(), frame, case.side), number
            )
            copied = first_listing.setdefault(hashlib.sha256(case.image.data).digest(), number)
            if listed != number:
                problems.append((number, f"{row['scan']} is listed twice, first in row {listed}."))
            elif _patient(rows[copied]) != _patient(row) and case.image.min() < case.image.max():
                fault = f"{row['scan']} is a copy of the scan of another patient, in row {copied}."
                problems.append((number, fault))

    expected = settings.kind or next(
        (name for name, _ in Counter(kinds.values()).most_common(1)), None
    )
    problems += [
        (
            number,
            f"the scan is of kind {found}, in a study of kind {expected}; split the study, "
            "or change profile.",
        )
        for number, found in kinds.items()
        if found != expected
    ]
    if not any(name in row for row in rows.values() for name in ("labels", "points")):
        problems.append((0, "no row has labels, so there is nothing to train on."))
    return study, problems


def subject_of(settings: Study) -> SubjectName:
    """Return what a study's first labels that can be read are of."""
    for row in rows_of(parse_study(Path(settings.table))[0]).values():
        with contextlib.suppress(InputError):
            if {"scan", "labels"} <= set(row):
                return _subject(Sources(settings).cases(row)[0][1]) or SUBJECTS[0]
    return SUBJECTS[0]


def _patient(row: Row) -> str | None:
    return row.get("patient_id")


def _subject(case: Case) -> SubjectName | None:
    """Return what a case's labels are of. The default goes last: its values are anyone's."""
    names = reversed(SUBJECTS)
    return next((own for own in names if case.masks.keys() & subject_named(own).STRUCTURES), None)


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # such as a name that is too long
        return False
