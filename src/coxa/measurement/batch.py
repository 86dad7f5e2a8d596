"""A folder of results, which a batch fills one scan at a time and can resume."""

import hashlib
import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from coxa.errors import InputError
from coxa.io.files import digest, read_json, write_json
from coxa.io.formats import stem_of
from coxa.io.guards import reading
from coxa.io.tables import write_csv
from coxa.measurement.result import LegResult, Result

FORMAT = 1
SEGMENTATION, OVERLAY = ".seg.nrrd", ".overlay.png"

_TABLE = "results.csv"


class ResultsFolder:
    """Each scan gets a name of its own, and a record in `.coxa/` that says whose the name is.

    A name is never taken from another scan or from a file that coxa did not write, and a
    segmentation that somebody has edited since is never written over.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._records = folder, folder / ".coxa"
        if (folder / _TABLE).exists() and not self._records.is_dir():
            raise InputError(f"{folder / _TABLE}: was not written by coxa. Name another folder.")
        self._records.mkdir(parents=True, exist_ok=True)
        self._names_by_source = defaultdict(list)
        for name, record in self._all():
            self._names_by_source[record["source"]].append(name)
        self._last_number: dict[str, int] = {}

    def claim(self, scan: str) -> str:
        """Return the name of a scan's outputs: its own, with a number if that is taken."""
        for name in self._names_by_source[_source_of(scan)]:
            if not self._was_edited(name):
                return name
        stem = stem_of(Path(scan)).lstrip(".") or "scan"
        for number in itertools.count(self._last_number.get(stem, 1)):
            name, self._last_number[stem] = stem if number == 1 else f"{stem}-{number}", number
            if not any(path.exists() for path in (self._record(name), *self._outputs(name))):
                break
        return name

    def path(self, name: str, suffix: str) -> Path:
        return self._folder / f"{name}{suffix}"

    def finished(self, name: str, job: str) -> dict[str, Any] | None:
        """Return a scan's line of results, if the same job has already written all its outputs."""
        record = self._read(name)
        is_whole = all(path.exists() for path in self._outputs(name))
        return record["line"] if is_whole and record.get("job") == job else None

    def begin(self, name: str, scan: str) -> None:
        """Mark a name as this scan's and unfinished, before its outputs are written."""
        write_json(self._record(name), {"format": FORMAT, "source": _source_of(scan)})
        self._names_by_source[_source_of(scan)].append(name)

    def finish(self, name: str, job: str, line: dict[str, Any]) -> None:
        ending = {"job": job, "line": line, "masks": self._digest(name)}
        write_json(self._record(name), self._read(name) | ending)

    def write_table(self) -> None:
        """List every scan that the folder holds, those of earlier batches too."""
        has_legs = {"normal_ranges" in line for _, line in self._lines()}
        kinds = [LegResult if is_legs else Result for is_legs in sorted(has_legs)] or [Result]
        columns = dict.fromkeys(field.name for kind in kinds for field in fields(kind))
        rows = (
            {key: _cell(value) for key, value in result.items()}
            | {"scan": line["scan"], "name": name}
            for name, line in self._lines()
            for result in line["results"]
        )
        write_csv(self._folder / _TABLE, ["scan", "name", *columns], rows)

    def _lines(self) -> Iterator[tuple[str, dict[str, Any]]]:
        return ((name, record["line"]) for name, record in self._all() if "line" in record)

    def _outputs(self, name: str) -> list[Path]:
        return [self.path(name, suffix) for suffix in (SEGMENTATION, OVERLAY)]

    def _record(self, name: str) -> Path:
        return self._records / f"{name}.json"

    def _all(self) -> Iterator[tuple[str, dict[str, Any]]]:
        names = sorted(path.stem for path in self._records.glob("[!.]*.json"))
        return ((name, self._read(name)) for name in names)

    def _read(self, name: str) -> dict[str, Any]:
        with reading(self._record(name), "a record of results"):
            return read_json(self._record(name)) if self._record(name).exists() else {}

    def _was_edited(self, name: str) -> bool:
        written = self._read(name).get("masks")
        return written is not None and self._digest(name) not in (None, written)

    def _digest(self, name: str) -> str | None:
        path = self.path(name, SEGMENTATION)
        return digest(path) if path.exists() else None


def _source_of(scan: str) -> str:
    return hashlib.sha256(bytes(Path(scan).resolve())).hexdigest()


def _cell(value: Any) -> Any:
    return " | ".join(map(str, value)) if isinstance(value, list) else value
