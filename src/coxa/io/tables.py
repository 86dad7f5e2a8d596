"""Tables as spreadsheets save them."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from coxa.core.errors import InputError
from coxa.io.files import printable, whole_file
from coxa.io.guards import MAX_ROWS, read_text, reading

_SEPARATORS = (",", ";", "\t", "|")
_LINES_ABOVE_HEADER = 30
_BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Table:
    """Cells as text, so that `007` stays `007`.

    Attributes:
        columns: The headings as written.
        rows: {the row's number in a spreadsheet: {column_key(heading): cell}}.
    """

    columns: list[str]
    rows: dict[int, dict[str, str]]


def column_key(heading: str) -> str:
    """Return one spelling for `Patient ID`, `patient-id` and `PATIENT_ID`."""
    return re.sub(r"[\W_]+", "_", heading.strip().lower()).strip("_")


def read_table(path: Path, needed: Sequence[str]) -> Table:
    """Read CSV or Excel. The header is the first row that names every needed column."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: is not a format that coxa reads. Save it as .xlsx or as CSV.")
    keys = {column_key(name) for name in needed}
    best: list[str] = []
    with reading(path, "a table"):
        for rows in _sheets(path) if path.suffix.lower() in (".xlsx", ".xlsm") else _splits(path):
            numbered = enumerate(([cell.strip() for cell in row] for row in rows), start=1)
            for _, cells in itertools.islice(numbered, _LINES_ABOVE_HEADER):
                if keys <= set(map(column_key, cells)):
                    return _collect(path, cells, numbered)
                best = max(best, cells, key=lambda row: len(keys & set(map(column_key, row))))
    missing = [name for name in needed if column_key(name) not in map(column_key, best)]
    raise InputError(f"{path}: has no column named {' or '.join(missing)}. Check its header row.")


def _collect(path: Path, headings: list[str], rows: Iterator[tuple[int, list[str]]]) -> Table:
    keys = [column_key(heading) for heading in headings]
    repeated = {key for key in keys if key and keys.count(key) > 1}
    if repeated:
        raise InputError(f"{path}: has two columns named {min(repeated)}. Remove or rename one.")
    collected = {}
    for number, cells in rows:
        if number > MAX_ROWS:
            raise InputError(f"{path}: has more rows than the limit of {MAX_ROWS:,}. Split it.")
        if any(cells[len(keys) :]):
            raise InputError(
                f"{path}: row {number} has more cells than the header. "
                "Put quotes around cells that hold the separator."
            )
        if any(cells) and cells != headings:
            padded = itertools.zip_longest(keys, cells[: len(keys)], fillvalue="")
            collected[number] = {key: cell for key, cell in padded if key}
    return Table([heading for heading in headings if column_key(heading)], collected)


def _splits(path: Path) -> Iterator[Iterable[list[str]]]:
    text = read_text(path)
    for separator in _SEPARATORS:
        yield csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _sheets(path: Path) -> Iterator[Iterable[list[str]]]:
    import openpyxl  # slow to import, and seldom needed

    with path.open("rb") as file:
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True):
            sheet.reset_dimensions()
            yield ([_cell_text(cell) for cell in row] for row in sheet.iter_rows())


def _cell_text(cell: Any) -> str:
    """Return a cell as Excel shows it, so that 7 in the format `000` is `007`."""
    if cell.value is None:
        return ""
    if isinstance(cell.value, int) and re.fullmatch("0+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return str(cell.value)


def is_blank(cell: str) -> bool:
    return cell.lower() in _BLANKS


def parse_number(cell: str) -> float:
    """Parse a number with a decimal point or comma.

    Raises:
        ValueError: It is no number, or its comma could as well separate thousands.
    """
    text = cell.replace("−", "-")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        raise ValueError("could be a decimal or thousands; write it with a decimal point")
    if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?", text):
        raise ValueError("is not a number; write it in digits, without a unit")
    return float(text.replace(",", "."))


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """Write a table for people. Text that a spreadsheet would run as a formula is quoted."""
    with whole_file(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_inert, columns))
        writer.writerows([_inert(row.get(column)) for column in columns] for row in rows)


def _inert(value: Any) -> Any:
    if isinstance(value, str | Path):
        text = printable(str(value))
        return "'" + text if text.startswith(_FORMULA_STARTS) else text
    return None if value != value else value  # NaN is an empty cell
