"""A folder of results, which a batch fills one scan at a time and can resume."""

import hashlib
import itertools
import json
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from coxa.errors import InputError
from coxa.io.files import digest, write_json
from coxa.io.formats import stem_of
from coxa.io.guards import read_text, reading
from coxa.io.tables import write_csv
from coxa.measurement.result import Result

FORMAT = 1
SEGMENTATION, OVERLAY = ".seg.nrrd", ".overlay.png"

_TABLE = "results.csv"
_COLUMNS = ["scan", "name", *(field.name for field in fields(Result))]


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

    def claim(self, scan: str) -> str:
        """Return the name of a scan's outputs: its own, with a number if that is taken."""
        stem, source = stem_of(Path(scan)), _source_of(scan)
        for name in itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2))):
            record = self._read(name)
            if record is None and not any(
                self.path(name, s).exists() for s in (SEGMENTATION, OVERLAY)
            ):
                break
            if record and record["source"] == source and not self._was_edited(name, record):
                break
        return name

    def path(self, name: str, suffix: str) -> Path:
        return self._folder / f"{name}{suffix}"

    def finished(self, name: str, job: str) -> dict[str, Any] | None:
        """Return a scan's line of results, if the same job has already written all its outputs."""
        record = self._read(name) or {}
        is_whole = all(self.path(name, suffix).exists() for suffix in (SEGMENTATION, OVERLAY))
        return record["line"] if is_whole and record.get("job") == job else None

    def begin(self, name: str, scan: str) -> None:
        """Mark a name as this scan's and unfinished, before its outputs are written."""
        write_json(self._records / f"{name}.json", {"format": FORMAT, "source": _source_of(scan)})

    def finish(self, name: str, job: str, line: dict[str, Any]) -> None:
        record = (self._read(name) or {}) | {"job": job, "line": line, "masks": self._digest(name)}
        write_json(self._records / f"{name}.json", record)

    def write_table(self) -> None:
        """List every scan that the folder holds, those of earlier batches too."""
        write_csv(self._folder / _TABLE, _COLUMNS, self._rows())

    def _rows(self) -> Iterator[dict[str, Any]]:
        for name in sorted(path.stem for path in self._records.glob("[!.]*.json")):
            line = (self._read(name) or {}).get("line", {"results": []})
            for result in line["results"]:
                yield result | {
                    "scan": line["scan"],
                    "name": name,
                    "reasons": " | ".join(result["reasons"]),
                }

    def _read(self, name: str) -> dict[str, Any] | None:
        path = self._records / f"{name}.json"
        with reading(path, "a record of results"):
            return json.loads(read_text(path)) if path.exists() else None

    def _was_edited(self, name: str, record: dict[str, Any]) -> bool:
        return "masks" in record and self._digest(name) not in (None, record["masks"])

    def _digest(self, name: str) -> str | None:
        path = self.path(name, SEGMENTATION)
        return digest(path) if path.exists() else None


def _source_of(scan: str) -> str:
    return hashlib.sha256(bytes(Path(scan).resolve())).hexdigest()
