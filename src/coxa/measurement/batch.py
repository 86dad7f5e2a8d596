"""A folder of results, which batches fill one scan at a time, side by side, and can resume."""

import hashlib
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from coxa.core.errors import InputError
from coxa.io.files import digest, read_json, write_json
from coxa.io.formats import stem_of, with_companions
from coxa.io.guards import reading
from coxa.measurement.results_table import write_results

FORMAT = 1
SEGMENTATION, OVERLAY, POINTS = ".seg.nrrd", ".overlay.png", ".mrk.json"

_TABLE, _RECORDS = "results.csv", ".coxa"

type Line = dict[str, Any]


@dataclass(frozen=True)
class Source:
    """A scan as the records know it: by hashes of its place and of its content."""

    path: Path
    place: str
    content: str

    @classmethod
    def of(cls, scan: str) -> Self:
        path = Path(scan)
        with reading(path, "a scan"):
            path.stat()
            content = digest(*with_companions(path))
        return cls(path, hashlib.sha256(bytes(path.resolve())).hexdigest(), content)


class ResultsFolder:
    """Each scan gets a name of its own, and a record in `.coxa/` that says whose the name is.

    A name is never taken from another scan, even one that was at the same path, or from a file
    that coxa did not write. Masks or points that somebody has edited are never written over.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._records = folder, folder / _RECORDS
        if (folder / _TABLE).exists() and not self.exists(folder):
            raise InputError(f"{folder / _TABLE}: was not written by coxa. Name another folder.")
        self._records.mkdir(parents=True, exist_ok=True)
        self._names: dict[str, list[str]] = defaultdict(list)  # by a place's or a content's hash
        self._last_number: dict[str, int] = {}
        for name, record in self._all():
            self._index(name, record)

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / _RECORDS).is_dir()

    def finished(self, source: Source, job: str) -> Line | None:
        """Return a scan's line of results, if the same job has already written all its outputs."""
        name = self._own_name(source)
        if name is None or not all(path.exists() for path in self._outputs(name)[:2]):
            return None
        record = self._read(name)
        return record["line"] if record.get("job") == job else None

    def save(
        self, source: Source, job: str, line: Line, write: Callable[[Path, Path, Path], None]
    ) -> None:
        """Record a scan's results. `write` gets the paths of its masks, overlay and points."""
        record = {"format": FORMAT, "source": source.place, "content": source.content}
        with self._locked():
            name = self._own_name(source) or self._free_name(source)
            write_json(self._record(name), record)  # the name is taken, and unfinished
            self._index(name, record)
            self._outputs(name)[2].unlink(missing_ok=True)  # only some results have points
            write(*self._outputs(name))
            ending = {"job": job, "line": line, **self._digests(name)}
            write_json(self._record(name), record | ending)

    def masks_of(self, scan: str) -> Path | None:
        """Return the segmentation that was written for a scan; a corrected one goes first."""
        source = Source.of(scan)
        here = [name for name in self._names[source.place] if self._is_of(name, source)]
        names = sorted(here or self._names[source.content], key=self._was_edited, reverse=True)
        return next((path for name in names if (path := self._outputs(name)[0]).exists()), None)

    def is_taken(self, name: str) -> bool:
        """Return whether a name's outputs are known to be those of one particular scan."""
        return "content" in self._read(name)

    def write_table(self) -> None:
        """List every scan that the folder holds, those of other batches too."""
        with self._locked():
            lines = {name: record["line"] for name, record in self._all() if "line" in record}
            write_results(self._folder / _TABLE, lines, self._records)

    def _locked(self) -> AbstractContextManager[object]:
        from filelock import FileLock  # it imports asyncio, which only a batch should wait for

        return FileLock(self._records / ".lock")

    def _index(self, name: str, record: dict[str, Any]) -> None:
        for key in filter(None, (record["source"], record.get("content"))):
            self._names[key].append(name)

    def _own_name(self, source: Source) -> str | None:
        own = (name for name in self._names[source.place] if self._is_of(name, source))
        return next((name for name in own if not self._was_edited(name)), None)

    def _free_name(self, source: Source) -> str:
        stem = stem_of(source.path).lstrip(".").encode(errors="replace").decode().replace("?", "_")
        stem = stem or "scan"
        for number in itertools.count(self._last_number.get(stem, 1)):
            name, self._last_number[stem] = stem if number == 1 else f"{stem}-{number}", number
            if not any(path.exists() for path in (self._record(name), *self._outputs(name))):
                break
        return name

    def _is_of(self, name: str, source: Source) -> bool:
        if (content := self._read(name).get("content")) is not None:
            return content == source.content
        # Without that hash, the record is the scan's if the file has not changed since.
        return source.path.stat().st_ctime_ns <= self._record(name).stat().st_mtime_ns

    def _outputs(self, name: str) -> list[Path]:
        return [self._folder / f"{name}{suffix}" for suffix in (SEGMENTATION, OVERLAY, POINTS)]

    def _record(self, name: str) -> Path:
        return self._records / f"{name}.json"

    def _all(self) -> Iterator[tuple[str, dict[str, Any]]]:
        names = sorted(path.stem for path in self._records.glob("[!.]*.json"))
        return ((name, self._read(name)) for name in names)

    def _read(self, name: str) -> dict[str, Any]:
        path = self._record(name)
        if not path.exists():
            return {}
        with reading(path, "a record of results"):
            record = read_json(path)
        if not isinstance(record, dict) or record.get("format") != FORMAT:
            raise InputError(f"{path}: is not a record of format {FORMAT}. Upgrade coxa.")
        return record

    def _was_edited(self, name: str) -> bool:
        record = self._read(name)
        return "masks" in record and any(
            record.get(key) != own for key, own in self._digests(name).items()
        )

    def _digests(self, name: str) -> dict[str, str]:
        masks, _, points = self._outputs(name)
        files = {"masks": masks, "points": points}
        return {key: digest(path) for key, path in files.items() if path.exists()}
