"""`results.csv`: a row for each result, beside any columns that a user has added."""

import json
import shutil
import warnings
from collections import UserString
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from coxa.core.errors import InputError
from coxa.io.files import digest, write_text
from coxa.io.guards import read_text
from coxa.io.tables import column_key, read_table, write_csv

type Row = dict[str, Any]

_OF_THE_SCAN = ("models", "tried_on")
_SUMMARY = "summary_"


def write_results(path: Path, lines: Mapping[str, Mapping[str, Any]], state: Path) -> None:
    """Write the table of each name's line of results.

    Args:
        state: Where to note what was written, and to keep a table that was edited since.
    """
    rows = [row for name, line in lines.items() for row in _rows(name, line)]
    keys = dict.fromkeys(["scan", "name", *(key for row in rows for key in row)])
    columns = sorted(keys, key=lambda key: (key.startswith(_SUMMARY), key in _OF_THE_SCAN))

    stamp = state / ".table"  # the hash of the last table that held nothing of a user's
    added: list[str] = []
    if path.exists() and not (stamp.exists() and read_text(stamp) == digest(path)):
        copy = state / "edited" / f"{path.stem}-{digest(path)[:8]}.csv"
        copy.parent.mkdir(exist_ok=True)
        shutil.copy2(path, copy)
        added = _carry_over(path, copy, columns, rows)
    write_csv(path, columns + added, rows)
    write_text(stamp, "" if added else digest(path))


def _rows(name: str, line: Mapping[str, Any]) -> Iterator[Row]:
    shared = {"scan": line["scan"], "name": name} | {key: line.get(key) for key in _OF_THE_SCAN}
    shared |= {
        _SUMMARY + key: own for key, own in line.get("summary", {}).items() if key != "frame"
    }
    for result in line["results"]:
        yield {key: _cell(value) for key, value in (result | shared).items()}


def _cell(value: Any) -> Any:
    if isinstance(value, dict):
        return json.dumps(value)
    return " | ".join(map(str, value)) if isinstance(value, list) else value


def _carry_over(path: Path, copy: Path, ours: list[str], rows: list[Row]) -> list[str]:
    """Put the cells of a user's columns into the new rows, and return those columns."""
    kept = f"The table as you left it is {copy}."
    try:
        table = read_table(path, ["name"])
    except InputError as error:
        warnings.warn(f"{error} It was written anew. {kept}", stacklevel=2)
        return []
    known = {*ours, *(_SUMMARY + key for key in (*ours, "frames"))}
    added = [heading for heading in table.columns if column_key(heading) not in known]

    def identity(row: Row, column: str) -> tuple[str, str]:
        """Return what identifies a row: its scan, and its side or its frame and pane."""
        part = ("side" in ours and row.get("side")) or row.get("frame")
        within = (
            "" if own is None else str(own).removesuffix(".0") for own in (part, row.get("pane"))
        )
        return str(row.get(column)).lstrip("'"), "/".join(within)

    by_name = {identity(row, "name"): row for row in rows}
    by_scan: dict[tuple[str, str], list[Row]] = {}  # a spreadsheet turns the name 007 into 7
    for row in rows:
        by_scan.setdefault(identity(row, "scan"), []).append(row)
    lost = 0
    for old in table.rows.values():
        # As a UserString, a user's own formula stays one.
        cells = {name: UserString(cell) for name in added if (cell := old[column_key(name)])}
        named, same_scan = (
            by_name.get(identity(old, "name")),
            by_scan.get(identity(old, "scan"), []),
        )
        if match := (same_scan[0] if len(same_scan) == 1 else named):
            match.update(cells)
        else:
            lost += bool(cells)
    if lost:
        warnings.warn(f"{path}: {lost} of your rows belong to no result. {kept}", stacklevel=2)
    return added
