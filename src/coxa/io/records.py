"""Tables that one stage writes for the next. JSON keeps text as text and null as null."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from coxa.core.errors import InputError
from coxa.io.files import read_json, to_json, write_text

FORMAT = 1


def write_records(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    lines = ",\n".join(map(to_json, rows))
    write_text(path, f'{{"format": {FORMAT}, "rows": [\n{lines}\n]}}\n')


def read_rows(path: Path) -> list[dict[str, Any]]:
    """Return a records file's rows.

    Raises:
        InputError: The file is damaged, of another kind, or of another format.
    """
    try:
        content = read_json(path)
    except ValueError:
        content = None
    match content:
        case {"format": found} if found != FORMAT:
            raise InputError(
                f"{path}: has format {found!r}, and this coxa reads format {FORMAT}. "
                "Upgrade coxa, or delete the file and run `dvc repro`."
            )
        case {"format": _, "rows": list(rows)} if all(isinstance(row, dict) for row in rows):
            return rows
    raise InputError(
        f"{path}: is damaged, or not a table of coxa's. Delete it and run `dvc repro`."
    )


def read_records(path: Path) -> pd.DataFrame:
    return pd.DataFrame(read_rows(path))
