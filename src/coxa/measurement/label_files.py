"""Which file holds a scan's labels, and reading it into the probe's axes."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from coxa.core.arrays import Array
from coxa.core.axes import Axes
from coxa.core.errors import InputError
from coxa.core.scan import Scan
from coxa.io.formats import IMAGE_SUFFIXES, stem_of
from coxa.io.labels import LabelMap, read_labels
from coxa.io.points import holds_points, is_markups, read_points
from coxa.io.vocabulary import LANDMARKS
from coxa.measurement.batch import OVERLAY, POINTS, SEGMENTATION, ResultsFolder

_SUFFIXES = (*IMAGE_SUFFIXES, ".json", ".fcsv")
_NNUNET_CHANNEL = re.compile(r"_0000$")


def load_labels(path: Path, stored: Scan, axes: Axes, label_map: LabelMap) -> dict[str, Array]:
    """Return a file's masks in the probe's axes, and its landmarks."""
    masks = {} if is_markups(path) else read_labels(path, stored, label_map)
    points = read_points(path, stored) if holds_points(path) else {}
    turned = {name: axes.to_probe(mask) for name, mask in masks.items()}
    return turned | {name: point for name, point in points.items() if name in LANDMARKS}


class LabelFolder:
    """Pairs a batch of scans with the label files in a folder, and never guesses.

    A scan's labels have its name, or nnU-Net's `NAME` for `NAME_0000`. Scans of one name are told
    apart by the subfolders that they and their labels share. A folder of results knows by itself
    whose masks it holds.
    """

    def __init__(self, folder: Path, scans: Sequence[str]) -> None:
        self._folder = folder
        self._results = ResultsFolder(folder) if ResultsFolder.exists(folder) else None
        self._labels: dict[str, list[Path]] = defaultdict(list)
        ours = (OVERLAY, POINTS) if self._results else (OVERLAY,)
        for path in sorted(folder.rglob("*")):
            name, parts = path.name.lower(), path.relative_to(folder).parts
            is_hidden = any(part.startswith(".") for part in parts)
            if name.endswith(_SUFFIXES) and not name.endswith(ours) and not is_hidden:
                self._labels[stem_of(path)].append(path)
        self._scans: dict[str, set[Path]] = defaultdict(set)
        for scan in scans:
            self._scans[self._label_name(scan)].add(_absolute(scan))

    def file_of(self, scan: str) -> Path:
        """Return the file of a scan's labels.

        Raises:
            InputError: There is none, or it could as well be another scan's.
        """
        if self._results and (masks := self._results.masks_of(scan)):
            return masks
        name, path = self._label_name(scan), _absolute(scan)
        depths = {file: self._shared_depth(file, path) for file in self._labels.get(name, [])}
        depth = max(depths.values(), default=-1)
        if depth < 0:
            raise InputError(f"{scan}: has no labels named {name} in {self._folder}.")
        file, *others = (file for file in depths if depths[file] == depth)
        if others:
            raise InputError(f"{file}: has the same name as {others[0].name}. Keep one of them.")
        root = Path(os.path.commonpath([own.parent for own in self._scans[name]]))
        for namesake in sorted(self._scans[name] - {path}):
            if namesake.parent == path.parent or depth < len(path.parent.relative_to(root).parts):
                raise InputError(
                    f"{scan}: has the name of {namesake}, so its labels are in doubt. Rename one, "
                    f"or give {self._folder} the scans' subfolders."
                )
        if self._results and file.name.endswith(SEGMENTATION) and self._results.is_taken(name):
            raise InputError(f"{scan}: has no labels in {self._folder}; {file.name} is another's.")
        return file

    def _label_name(self, scan: str) -> str:
        stem = stem_of(Path(scan))
        return stem if stem in self._labels else _NNUNET_CHANNEL.sub("", stem)

    def _shared_depth(self, file: Path, scan: Path) -> int:
        """Return how many subfolders deep a label file lies, or -1 if the scan's are others."""
        folders = file.parent.relative_to(self._folder).parts
        is_shared = scan.parent.parts[len(scan.parent.parts) - len(folders) :] == folders
        return len(folders) if is_shared else -1


def _absolute(path: str) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100  # a link's own name is the one that pairs
