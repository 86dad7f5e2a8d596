"""What `coxa measure` and `coxa legs` do with each scan."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from coxa.core.arrays import Floats, transform
from coxa.core.axes import Axes
from coxa.core.errors import InputError
from coxa.core.scan import Scan
from coxa.core.structures import SubjectName
from coxa.io.files import digest
from coxa.io.formats import with_companions
from coxa.io.guards import reading
from coxa.io.labels import LabelMap
from coxa.io.lineage import code_hash, fingerprint
from coxa.io.points import write_points
from coxa.io.scans import Spacing, read_scan
from coxa.measurement.batch import ResultsFolder, Source
from coxa.measurement.label_files import LabelFolder, load_labels
from coxa.subject.age import Age
from coxa.subject.protocol import subject_named
from coxa.subject.reading import Geometry

if TYPE_CHECKING:
    from coxa.measurement.measurer import Measurer


def load_measurer(models: str | None, subject: SubjectName) -> Measurer:
    from coxa.measurement.measurer import Measurer  # labels need no ONNX Runtime

    measurer = Measurer(models)
    if measurer.card.subject != subject:
        command = measurer.subject.COMMAND
        raise InputError(
            f"{measurer.name}: is a model for `coxa {command}`. Name another with --models."
        )
    return measurer


def _markups(results: list[dict[str, Any]], stored: Scan) -> dict[str, Floats]:
    """Return the results' points where 3D Slicer shows them. Several results' are told apart."""
    points = {}
    for result in results:
        parts = [
            f" {key} {result[key]}" for key in ("frame", "pane") if result.get(key) is not None
        ]
        for name, (x, y) in (result.get("points") or {}).items():
            frame = result["frame"] or 0
            index = np.array([x, y, frame])
            points[name + "".join(parts) * (len(results) > 1)] = transform(stored.placement, index)
    return points


def _as_stored(result: dict[str, Any], axes: Axes, shape: tuple[int, ...]) -> dict[str, Any]:
    """Return a result whose points are in the file's own pixels, whatever `--axes` turned."""
    if not result.get("points"):
        return result
    change = axes.index_change(shape)
    stored = {name: change @ [x, y, 0, 1] for name, (x, y) in result["points"].items()}
    return result | {"points": {name: at[:2].tolist() for name, at in stored.items()}}


@dataclass
class Job:
    """The options of one call."""

    subject: SubjectName
    models: str | None
    labels: Path | None
    label_map: LabelMap
    spacing_mm: Spacing | None
    axes: str = "xyz"
    age: Age = field(default_factory=Age)
    geometry: Geometry = "robust"
    is_cine: bool = False
    _measurer: Measurer | None = field(default=None, init=False, repr=False)
    _label_folder: LabelFolder | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        """Check the options and load the models, so that a mistake is told only once."""
        Axes(self.axes)
        if self.labels is None:
            self._measurer = load_measurer(self.models, self.subject)

    @property
    def tried_on(self) -> str | None:
        return self._measurer.card.tried_on if self._measurer else None

    def pair(self, scans: list[str]) -> None:
        """Tell the job its whole batch, in which scans of one name must be told apart."""
        if self.labels is None:
            return
        if self.labels.is_dir():
            self._label_folder = LabelFolder(self.labels, scans)
        elif len(scans) > 1:
            raise InputError(
                f"{self.labels}: labels one scan, not {len(scans)}. "
                "Give a folder of labels named as the scans."
            )

    def run(self, path: str, folder: ResultsFolder | None) -> dict[str, Any]:
        """Return a scan's line of results, from `folder` if this same job has put it there."""
        labels = self._label_folder.file_of(path) if self._label_folder else self.labels
        if folder is not None:
            source, key = Source.of(path), self._key(path, labels)
            if line := folder.finished(source, key):
                return line

        stored = read_scan(path, self.spacing_mm)
        subject = subject_named(self.subject)
        axes = subject.probe_axes(stored, self.axes)
        scan = stored.permuted(axes)
        if self._measurer is not None:
            found = self._measurer.read(scan, self.age, keep_masks=folder is not None)
        else:
            assert labels is not None
            loaded = load_labels(labels, stored, axes, self.label_map)
            found = subject.read_labelled(scan, loaded, self.age, self.geometry)
        line = {
            "scan": path,
            "kind": scan.kind,
            "models": self._measurer and self._measurer.name,
            "tried_on": self.tried_on,
            "results": [_as_stored(asdict(own), axes, stored.array.shape) for own in found.results],
        } | subject.describe(scan, found.results, self.age, self.is_cine)
        if folder is not None:
            from coxa.io.nrrd import write_segmentation
            from coxa.io.pictures import write_picture

            masks = {structure: axes.to_stored(mask) for structure, mask in found.masks.items()}
            picture = subject.draw(scan, found)

            def write(segmentation: Path, overlay: Path, markups: Path) -> None:
                write_segmentation(segmentation, masks, stored)
                write_picture(overlay, picture)
                if points := _markups(line["results"], stored):
                    write_points(markups, points)

            folder.save(source, key, line, write)
        return line

    @cached_property
    def _version(self) -> str:
        return fingerprint(repr(self), code_hash(), self._measurer and self._measurer.digest())

    def _key(self, path: str, labels: Path | None) -> str:
        with reading(labels or Path(path), "labels"):
            return fingerprint(self._version, path, labels and digest(*with_companions(labels)))
