"""Reading what a row of the study table points to."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from coxa.core.arrays import Floats, Mask
from coxa.core.errors import InputError, UnmeasurableError
from coxa.core.scan import Scan
from coxa.core.structures import FEMORAL_HEAD
from coxa.io.labels import read_labels
from coxa.io.points import holds_points, is_markups, read_points
from coxa.io.scans import read_scan
from coxa.io.study import Row
from coxa.io.vocabulary import LANDMARKS, MASK_VALUES, canonical_name
from coxa.settings.workflow import Study
from coxa.subject.case import Case
from coxa.subject.protocol import subject_named


@dataclass
class Sources:
    """Turns rows into cases. It keeps the last files read, which a stack's rows share."""

    study: Study
    _scan: tuple[object, Scan] | None = None
    _labels: tuple[object, dict[str, Mask]] | None = None

    @property
    def folder(self) -> Path:
        return Path(self.study.table).parent

    def cases(self, row: Row) -> list[tuple[int | None, Case]]:
        """Return the cases of a row's volume, its frame, or every frame, with their numbers."""
        stored = self._read_scan(row)
        subject = subject_named(self.study.subject)
        axes = subject.probe_axes(stored, self.study.axes)
        scan = stored.permuted(axes)
        masks = self._read_masks(row, stored)
        points = self._read_points(row, stored, scan)
        frame = row.get("frame")
        scan.only(frame)  # refuses a frame that is not there
        numbers = [number for number, _ in scan.views] if frame is None else [frame]
        cases = []
        for number in numbers:
            index = ... if number is None else slice(number, number + 1)
            shown = {name: axes.to_probe(mask[index]) for name, mask in masks.items()}
            image = scan.array[index]
            if number is not None:
                image, shown = image[0], {name: mask[0] for name, mask in shown.items()}
            placed = [(name, at) for name, (where, at) in points if where == number]
            on_head = np.array([at for name, at in placed if name == FEMORAL_HEAD])
            landmarks = {name: at for name, at in placed if name != FEMORAL_HEAD}
            case = Case(image, scan.probe_affine, scan.affine is not None, shown)
            case = replace(case, landmarks=landmarks, fault=row.get("fault"))
            try:
                own = subject.labelled_cases(case, row.get("side"), on_head, self.study.ribbon_mm)
            except UnmeasurableError as error:
                path = self.folder / self._points_file(row)
                raise InputError(f"{path}: {error}. Add some.") from None
            cases += [(number, each) for each in own]
        return cases

    def _read_scan(self, row: Row) -> Scan:
        key = (row["scan"], row.get("spacing_mm"))
        if self._scan is None or self._scan[0] != key:
            self._scan = key, read_scan(self.folder / key[0], key[1])
        return self._scan[1]

    def _read_masks(self, row: Row, scan: Scan) -> dict[str, Mask]:
        if "labels" not in row or is_markups(self.folder / row["labels"]):
            return {}
        key = (row["labels"], row["scan"])
        if self._labels is None or self._labels[0] != key:
            path = self.folder / row["labels"]
            masks = read_labels(path, scan, self.study.label_map)
            if masks and not set(masks) & set(MASK_VALUES):
                raise InputError(
                    f"{path}: has no known structure. Name its segments {', '.join(MASK_VALUES)}."
                )
            self._labels = key, {name: masks[name] for name in MASK_VALUES if name in masks}
        return self._labels[1]

    def _points_file(self, row: Row) -> str:
        return str(row.get("points") or row.get("labels", ""))

    def _read_points(
        self, row: Row, stored: Scan, scan: Scan
    ) -> list[tuple[str, tuple[int | None, Floats]]]:
        """Return the landmarks and the points on the head's edge, each with its frame and place."""
        path = self.folder / self._points_file(row)
        if "points" not in row and not holds_points(path):
            return []
        found = []
        for name, point in read_points(path, stored).items():
            is_on_head = canonical_name(name.rstrip("0123456789-_ ")) == FEMORAL_HEAD
            if is_on_head or name in LANDMARKS:
                found.append((FEMORAL_HEAD if is_on_head else name, scan.locate(point)))
        return found
