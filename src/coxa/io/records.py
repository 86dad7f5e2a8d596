"""Tables that one stage writes for the next. JSON keeps text as text and null as null."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from coxa.io.files import read_json, to_json, write_text

FORMAT = 1


def write_records(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    lines = ",\n".join(map(to_json, rows))
    write_text(path, f'{{"format": {FORMAT}, "rows": [\n{lines}\n]}}\n')


def read_rows(path: Path) -> list[dict[str, Any]]:
    return read_json(path)["rows"]


def read_records(path: Path) -> pd.DataFrame:
    return pd.DataFrame(read_rows(path))
