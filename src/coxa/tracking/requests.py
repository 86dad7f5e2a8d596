"""Answering a request to the served model. Registered versions call `coxa.answer_request`."""

import re
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from coxa.core.errors import InputError
from coxa.io.formats import IMAGE_SUFFIXES
from coxa.io.scans import Spacing, parse_spacing, read_scan
from coxa.io.tables import parse_number
from coxa.measurement.measurer import Measurer
from coxa.subject.age import Age

MAX_SCANS = 100
MAX_FILE_BYTES = 200_000_000

# Such a header would have the server read one of its own files.
_DETACHED = re.compile(rb"data ?file\s*:|ElementDataFile\s*[=:](?![ \t]*LOCAL\s*\n)", re.IGNORECASE)


def answer_request(measurer: Measurer, request: pd.DataFrame) -> list[dict[str, Any]]:
    """Return a line of results, or an `error`, for each row of a request."""
    lines = []
    for number, (_, row) in enumerate(request.iterrows()):
        name = row["name"]
        try:
            if number >= MAX_SCANS:
                raise InputError(f"{name}: is past the limit of {MAX_SCANS} scans in a request.")
            lines.append({"scan": name} | _measure(measurer, name, row.dropna()))
        except InputError as error:
            lines.append({"scan": name, "error": str(error)})
    return lines


def _measure(measurer: Measurer, name: str, row: pd.Series[Any]) -> dict[str, Any]:
    content = row.get("content", b"")
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{name}: is too large; the limit is {MAX_FILE_BYTES:,} bytes. Split it.")
    if _DETACHED.search(content):
        raise InputError(f"{name}: keeps its pixels in another file. Send one file.")
    try:
        spacing_mm = _spacing(row["spacing_mm"]) if "spacing_mm" in row else None
        age = Age(parse_number(str(row["age_days"])) if "age_days" in row else None)
    except ValueError as error:
        raise InputError(f"{name}: its spacing_mm or age_days is wrong: {error}") from None
    suffix = next((suffix for suffix in IMAGE_SUFFIXES if name.lower().endswith(suffix)), "")
    with tempfile.NamedTemporaryFile(suffix=suffix) as file:
        Path(file.name).write_bytes(content)
        try:
            scan = read_scan(file.name, spacing_mm)
            results = measurer(scan, age.days)
        except InputError as error:
            raise InputError(str(error).replace(file.name, name)) from None
    line = {
        "kind": scan.kind,
        "tried_on": measurer.card.tried_on,
        "results": list(map(asdict, results)),
    }
    return line | measurer.subject.describe(scan, results, age, is_cine=False)


def _spacing(given: Any) -> Spacing:
    """Parse a number, a list of numbers, or text as `--spacing` takes it."""
    return parse_spacing(" x ".join(map(str, np.atleast_1d(given))))
