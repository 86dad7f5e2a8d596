"""`results.csv`: a row for each result, beside any columns that a user has added."""

import shutil
import warnings
from collections import UserString
from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from coxa.errors import InputError
from coxa.io.files import digest, write_text
from coxa.io.guards import read_text
from coxa.io.tables import column_key, read_table, write_csv
from coxa.measurement.cine import Summary
from coxa.measurement.result import LegResult, Result

type Row = dict[str, Any]

_OF_THE_SCAN = ("models", "tried_on")
_SUMMARY = {f"summary_{own.name}": own.name for own in fields(Summary) if own.name != "frame"}


def write_results(path: Path, lines: Mapping[str, Mapping[str, Any]], state: Path) -> None:
    """Write the table of each name's line of results.

    Args:
        state: Where to note what was written, and to keep a table that was edited since.
    """
    has_legs = {"normal_ranges" in line for line in lines.values()}
    kinds = [LegResult if is_legs else Result for is_legs in sorted(has_legs)] or [Result]
    columns = ["scan", "name", *dict.fromkeys(own.name for kind in kinds for own in fields(kind))]
    columns += _OF_THE_SCAN
    if any("summary" in line for line in lines.values()):
        columns += _SUMMARY
    rows = [row for name, line in lines.items() for row in _rows(name, line)]

    stamp = state / ".table"  # the hash of the last table that held nothing of a user's
    added: list[str] = []
    if path.exists() and not (stamp.exists() and read_text(stamp) == digest(path)):
        copy = state / "edited" / f"{path.stem}-{digest(path)[:8]}.csv"
        copy.parent.mkdir(exist_ok=True)
        shutil.copy2(path, copy)
        added = _carry_over(path, copy, [*columns, *_SUMMARY], rows)
    write_csv(path, columns + added, rows)
    write_text(stamp, "" if added else digest(path))


def _rows(name: str, line: Mapping[str, Any]) -> Iterator[Row]:
    shared = {"scan": line["scan"], "name": name} | {key: line.get(key) for key in _OF_THE_SCAN}
    shared |= {column: line.get("summary", {}).get(key) for column, key in _SUMMARY.items()}
    for result in line["results"]:
        yield {
            key: " | ".join(map(str, value)) if isinstance(value, list) else value
            for key, value in (result | shared).items()
        }


def _carry_over(path: Path, copy: Path, ours: list[str], rows: list[Row]) -> list[str]:
    """Put the cells of a user's columns into the new rows, and return those columns."""
    kept = f"The table as you left it is {copy}."
    try:
        table = read_table(path, ["name"])
    except InputError as error:
        warnings.warn(f"{error} It was written anew. {kept}", stacklevel=2)
        return []
    added = [heading for heading in table.columns if column_key(heading) not in ours]
    by_name = {_key(row, "name"): row for row in rows}
    by_scan: dict[tuple[str, str], list[Row]] = {}  # a spreadsheet turns the name 007 into 7
    for row in rows:
        by_scan.setdefault(_key(row, "scan"), []).append(row)
    lost = 0
    for old in table.rows.values():
        # As a UserString, a user's own formula stays one.
        cells = {name: UserString(cell) for name in added if (cell := old[column_key(name)])}
        named, same_scan = by_name.get(_key(old, "name")), by_scan.get(_key(old, "scan"), [])
        if row := (same_scan[0] if len(same_scan) == 1 else named):
            row.update(cells)
        else:
            lost += bool(cells)
    if lost:
        warnings.warn(f"{path}: {lost} of your rows belong to no result. {kept}", stacklevel=2)
    return added


def _key(row: Row, column: str) -> tuple[str, str]:
    """Return what identifies a row: its scan, and its leg or its frame."""
    part = ("hka_deg" in row and row.get("side")) or row.get("frame")
    return str(row.get(column)).lstrip("'"), "" if part is None else str(part).removesuffix(".0")
