"""What `coxa measure` does with each scan."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coxa.core.arrays import Array
from coxa.core.axes import Axes
from coxa.core.scan import Scan
from coxa.core.structures import HIP_LANDMARKS
from coxa.errors import InputError
from coxa.io.files import digest
from coxa.io.formats import IMAGE_SUFFIXES, stem_of, with_companions
from coxa.io.guards import reading
from coxa.io.labels import LabelMap, read_labels
from coxa.io.pairs import label_files
from coxa.io.points import holds_points, is_markups, read_points
from coxa.io.scans import Spacing, read_scan
from coxa.lineage import code_hash, fingerprint
from coxa.measurement.batch import OVERLAY, SEGMENTATION, ResultsFolder
from coxa.measurement.labelled import Geometry, read_labelled
from coxa.measurement.result import Reading

if TYPE_CHECKING:
    from coxa.measurement.measurer import Measurer


@dataclass
class Job:
    """The options of one call."""

    models: str
    labels: Path | None
    label_map: LabelMap
    spacing_mm: Spacing | None
    axes: str
    age_days: float | None
    geometry: Geometry
    _measurer: "Measurer | None" = field(default=None, init=False, repr=False)
    _labelled: dict[str, str] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        """Check the options and load the models, so that a mistake is told only once."""
        self._axes = Axes(self.axes)
        if self.labels is None:
            from coxa.measurement.measurer import Measurer

            self._measurer = Measurer(self.models)

    def run(self, path: str, folder: ResultsFolder | None) -> dict[str, Any]:
        """Return a scan's line of results, from `folder` if this same job has put it there."""
        labels = self._labels_of(path)
        if folder is not None:
            name, key = folder.claim(path), self._key(path, labels)
            if line := folder.finished(name, key):
                return line

        stored = read_scan(path, self.spacing_mm)
        scan = stored.permuted(self._axes)
        if self._measurer is not None:
            found = self._measurer.read(scan, self.age_days, keep_masks=folder is not None)
        else:
            assert labels is not None
            found = read_labelled(
                scan, self._read_labels(labels, stored), self.age_days, self.geometry
            )
        results = [asdict(result) for result in found.results]
        line = {
            "scan": path,
            "kind": scan.kind,
            "models": None if labels else self.models,
            "results": results,
        }
        if folder is not None:
            folder.begin(name, path)
            self._write(folder, name, found, stored, scan)
            folder.finish(name, key, line)
        return line

    def _write(
        self, folder: ResultsFolder, name: str, found: Reading, stored: Scan, scan: Scan
    ) -> None:
        from coxa.io.nrrd import write_segmentation
        from coxa.io.pictures import write_picture
        from coxa.report.overlay import draw_reading

        masks = {key: self._axes.to_stored(mask) for key, mask in found.masks.items()}
        write_segmentation(folder.path(name, SEGMENTATION), masks, stored)
        write_picture(folder.path(name, OVERLAY), draw_reading(scan, found))

    def _read_labels(self, path: Path, stored: Scan) -> dict[str, Array]:
        masks = {} if is_markups(path) else read_labels(path, stored, self.label_map)
        points = read_points(path, stored) if holds_points(path) else {}
        turned = {name: self._axes.to_probe(mask) for name, mask in masks.items()}
        return turned | {name: point for name, point in points.items() if name in HIP_LANDMARKS}

    def _labels_of(self, path: str) -> Path | None:
        if self.labels is None or not self.labels.is_dir():
            return self.labels
        if (stem := stem_of(Path(path))) not in self._label_files:
            raise InputError(f"{path}: has no labels named {stem} in {self.labels}.")
        if self._labelled.setdefault(stem, path) != path:
            raise InputError(
                f"{path}: has the name of {self._labelled[stem]}, so its labels are in doubt. "
                "Rename one."
            )
        return self._label_files[stem]

    @cached_property
    def _label_files(self) -> dict[str, Path]:
        assert self.labels is not None
        return label_files(self.labels, (*IMAGE_SUFFIXES, ".json", ".fcsv"))

    @cached_property
    def _version(self) -> str:
        return fingerprint(repr(self), code_hash(), self._measurer and self._measurer.digest())

    def _key(self, path: str, labels: Path | None) -> str:
        inputs = with_companions(Path(path)) + (with_companions(labels) if labels else [])
        with reading(Path(path), "a scan"):
            return fingerprint(self._version, path, digest(*inputs))
