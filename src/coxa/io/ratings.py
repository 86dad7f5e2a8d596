"""A table of ratings: a row for each subject and rater."""

import re
from pathlib import Path

import pandas as pd

from coxa.core.errors import InputError
from coxa.io.tables import column_key, is_blank, parse_number, read_table


def read_ratings(path: Path, subject: str, rater: str, value: str) -> pd.DataFrame:
    """Return subjects by raters, both sorted, with NaN where a rating is absent or blank."""
    keys = [column_key(name) for name in (subject, rater, value)]
    if len(set(keys)) < 3:
        raise InputError(f"{path}: subject, rater and value must be three different columns.")
    ratings: dict[str, dict[str, float]] = {}
    for number, row in read_table(path, [subject, rater, value]).rows.items():
        who, by, cell = (row[key] for key in keys)
        if not (who and by):
            raise InputError(
                f"{path}: row {number} has no {rater if who else subject}. Fill it in."
            )
        if by in ratings.setdefault(who, {}):
            raise InputError(
                f"{path}: row {number} rates {who} by {by} a second time. Keep one rating, "
                "or name the repeat as another rater."
            )
        try:
            ratings[who][by] = float("nan") if is_blank(cell) else parse_number(cell)
        except ValueError as error:
            raise InputError(f"{path}: row {number}: {value} {cell!r} {error}.") from None

    table = pd.DataFrame.from_dict(ratings, orient="index")
    for names in (table.index, table.columns):
        spellings: dict[str, str] = {}
        for name in names:
            if (other := spellings.setdefault(name.casefold(), name)) != name:
                raise InputError(f"{path}: {other} and {name} differ only in case. Choose one.")
    return table.loc[sorted(table.index), sorted(table.columns, key=_natural_order)]


def _natural_order(name: str) -> list[str | int]:
    """Sort rater 2 before rater 10."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]
