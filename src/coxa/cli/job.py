"""What `coxa measure` and `coxa legs` do with each scan."""

from dataclasses import asdict, astuple, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coxa.anatomy.alignment import NORMAL_RANGES
from coxa.anatomy.graf import Age
from coxa.core.arrays import Array
from coxa.core.axes import Axes
from coxa.core.scan import Scan
from coxa.core.structures import LANDMARKS
from coxa.errors import InputError
from coxa.inference.card import Subject
from coxa.io.files import digest
from coxa.io.formats import IMAGE_SUFFIXES, stem_of, with_companions
from coxa.io.guards import reading
from coxa.io.labels import LabelMap, read_labels
from coxa.io.pairs import label_files
from coxa.io.points import holds_points, is_markups, read_points
from coxa.io.scans import Spacing, read_scan
from coxa.lineage import code_hash, fingerprint
from coxa.measurement.batch import OVERLAY, SEGMENTATION, ResultsFolder
from coxa.measurement.cine import summarise
from coxa.measurement.labelled import Geometry, read_labelled
from coxa.measurement.legs import read_labelled_legs
from coxa.measurement.result import Reading

if TYPE_CHECKING:
    from coxa.measurement.measurer import Measurer


def load_measurer(models: str, subject: Subject) -> Measurer:
    from coxa.measurement.measurer import Measurer  # labels need no ONNX Runtime

    measurer = Measurer(models)
    if measurer.card.subject != subject:
        command = "legs" if subject == "hip" else "measure"
        raise InputError(f"{models}: is a model for `coxa {command}`. Name another with --models.")
    return measurer


@dataclass
class Job:
    """The options of one call."""

    subject: Subject
    models: str
    labels: Path | None
    label_map: LabelMap
    spacing_mm: Spacing | None
    axes: str = "xyz"
    age: Age = field(default_factory=Age)
    geometry: Geometry = "robust"
    is_cine: bool = False
    _measurer: Measurer | None = field(default=None, init=False, repr=False)
    _labelled: dict[str, str] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        """Check the options and load the models, so that a mistake is told only once."""
        Axes(self.axes)
        if self.labels is None:
            self._measurer = load_measurer(self.models, self.subject)

    @property
    def tried_on(self) -> str | None:
        return self._measurer.card.tried_on if self._measurer else None

    def run(self, path: str, folder: ResultsFolder | None) -> dict[str, Any]:
        """Return a scan's line of results, from `folder` if this same job has put it there."""
        labels = self._labels_of(path)
        if folder is not None:
            name, key = folder.claim(path), self._key(path, labels)
            if line := folder.finished(name, key):
                return line

        stored = read_scan(path, self.spacing_mm)
        axes = stored.upright_axes() if self.subject == "legs" else Axes(self.axes)
        scan = stored.permuted(axes)
        if self._measurer is not None:
            found = self._measurer.read(scan, self.age, keep_masks=folder is not None)
        else:
            assert labels is not None
            found = self._measure_labels(scan, self._read_labels(labels, stored, axes))
        line = self._line(path, scan, found)
        if folder is not None:
            from coxa.io.nrrd import write_segmentation
            from coxa.io.pictures import write_picture
            from coxa.report.overlay import draw_reading

            folder.begin(name, path)
            masks = {structure: axes.to_stored(mask) for structure, mask in found.masks.items()}
            write_segmentation(folder.path(name, SEGMENTATION), masks, stored)
            write_picture(folder.path(name, OVERLAY), draw_reading(scan, found))
            folder.finish(name, key, line)
        return line

    def _line(self, path: str, scan: Scan, found: Reading) -> dict[str, Any]:
        line: dict[str, Any] = {
            "scan": path,
            "kind": scan.kind,
            "models": None if self.labels else self.models,
            "tried_on": self.tried_on,
            "results": [asdict(result) for result in found.results],
        }
        if self.subject == "legs":
            line["normal_ranges"] = NORMAL_RANGES
        elif scan.kind == "frames" and (self.is_cine or scan.frame_time_ms is not None):
            line["summary"] = asdict(summarise(found.results, *astuple(self.age)))
        return line

    def _measure_labels(self, scan: Scan, labels: dict[str, Array]) -> Reading:
        if self.subject == "legs":
            return read_labelled_legs(scan, labels)
        return read_labelled(scan, labels, self.age, self.geometry)

    def _read_labels(self, path: Path, stored: Scan, axes: Axes) -> dict[str, Array]:
        masks = {} if is_markups(path) else read_labels(path, stored, self.label_map)
        points = read_points(path, stored) if holds_points(path) else {}
        turned = {name: axes.to_probe(mask) for name, mask in masks.items()}
        return turned | {name: point for name, point in points.items() if name in LANDMARKS}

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
