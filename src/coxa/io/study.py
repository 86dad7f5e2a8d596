"""The study table: a row for each sweep or frame."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from coxa.core.errors import InputError
from coxa.io.formats import with_companions
from coxa.io.provenance import are_simulated
from coxa.io.scans import parse_spacing
from coxa.io.tables import column_key, is_blank, parse_number, read_table

FILE_COLUMNS = ("scan", "labels", "points")

Row = dict[str, Any]
Problem = tuple[int, str]  # a row's number, and what is wrong with it


def _choice(**spellings: str) -> Callable[[str], str]:
    meanings = {
        word: value for value, words in spellings.items() for word in (value, *words.split())
    }

    def parse(cell: str) -> str:
        if cell.lower() not in meanings:
            raise ValueError(f"is unknown; use {' or '.join(spellings)}")
        return meanings[cell.lower()]

    return parse


def _amount(cell: str) -> float:
    if (number := parse_number(cell)) < 0:
        raise ValueError("is negative")
    return number


def _count(cell: str) -> int:
    if not (number := _amount(cell)).is_integer() or number > 1e9:
        raise ValueError("is not a whole number")
    return int(number)


def _path(cell: str) -> str:
    return cell.replace("\\", "/")


def _ordinal(cell: str) -> str:
    """Keep the name of an exam or a sweep as text, but let `1.0` and `01` be `1`."""
    return str(_count(cell)) if re.fullmatch(r"\d{1,9}([.,]0+)?", cell) else cell


# Each known column's parser and pandas type.
_COLUMNS: dict[str, tuple[Callable[[str], Any], Any]] = {
    "patient_id": (str, object),
    "side": (_choice(left="l lt", right="r rt"), object),
    "exam": (_ordinal, object),
    "sweep": (_ordinal, object),
    "frame": (_count, "Int64"),
    "adequacy": (_choice(yes="y true 1", maybe="m 0.5 0,5", no="n false 0"), object),
    "age_days": (_amount, float),
    "spacing_mm": (parse_spacing, object),
    "fold": (_count, "Int64"),
    "split": (
        _choice(train="training", validation="val valid", calibration="cal", test="testing"),
        object,
    ),
    **dict.fromkeys(FILE_COLUMNS, (_path, object)),
}
_TRUTH_COLUMN = (parse_number, float)


def read_study(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read a study table, indexed by each row's number in a spreadsheet.

    Identifiers stay text; sides, adequacy and splits get one spelling; paths are as written,
    relative to the table; unknown columns are kept as text.

    Raises:
        InputError: A cell cannot be understood, or a patient is in two folds or splits.
    """
    study, problems = parse_study(Path(path))
    refuse_problems(Path(path), problems)
    return study


def parse_study(path: Path) -> tuple[pd.DataFrame, list[Problem]]:
    """Return the table, with None for bad cells, and every problem that it shows by itself."""
    table = read_table(path, ["patient_id"])
    problems: list[Problem] = []
    columns = {}
    for heading in table.columns:
        key = column_key(heading)
        known = _TRUTH_COLUMN if key.startswith("true_") else _COLUMNS.get(key)
        parse, dtype = known or (str, object)
        values = []
        for number, row in table.rows.items():
            cell, value = row[key], None
            try:
                if cell and (parse is str or not is_blank(cell)):
                    value = parse(cell)
                elif key in ("patient_id", "scan"):
                    raise ValueError("is empty")
            except ValueError as error:
                problems.append((number, f"{key} {cell!r} {error}."))
            values.append(value)
        columns[key if known else heading] = pd.Series(values, list(table.rows), dtype)
    study = pd.DataFrame(columns).rename_axis("row")
    return study, problems + _leaks(study)


def rows_of(study: pd.DataFrame) -> dict[int, Row]:
    """Return {row number: its filled cells}."""
    return {
        number: {
            name: cell for name, cell in row.items() if isinstance(cell, tuple) or pd.notna(cell)
        }
        for number, row in study.to_dict("index").items()
    }


def files_of(study: pd.DataFrame, table: Path) -> list[Path]:
    """Return each file that a study's rows name, once."""
    names = {name for column in FILE_COLUMNS if column in study for name in study[column].dropna()}
    return [file for name in sorted(names) for file in with_companions(table.parent / name)]


def is_simulated(study: pd.DataFrame, table: Path) -> bool:
    """Return whether the simulator made every scan of a study, by the scans' own headers."""
    return are_simulated({table.parent / name for name in study["scan"]})


def _leaks(study: pd.DataFrame) -> list[Problem]:
    """Find patients who could be on both sides of a split."""
    problems = []
    for column in {"fold", "split"} & set(study):
        for patient, cells in study.groupby("patient_id")[column]:
            if cells.nunique() > 1:
                found = ", ".join(map(str, cells.dropna().unique()))
                fault = f"patient {patient} is in more than one {column} ({found}); choose one."
                problems.append((cells.index[0], fault))
    identifiers = study["patient_id"].dropna()
    for _, spellings in identifiers.groupby(
        identifiers.map(lambda name: name.casefold().removesuffix(".0"))
    ):
        if spellings.nunique() > 1:
            found = " and ".join(spellings.unique())
            fault = f"patients {found} look like one patient; spell each patient one way."
            problems.append((spellings.index[0], fault))
    return problems


def refuse_problems(path: Path, problems: list[Problem]) -> None:
    """Raise one error that lists every problem. Row 0 stands for the table as a whole."""
    if problems:
        lines = [f"row {row}: {fault}" if row else fault for row, fault in sorted(set(problems))]
        raise InputError(f"{path}: has {len(lines)} problem(s).\n  " + "\n  ".join(lines))
