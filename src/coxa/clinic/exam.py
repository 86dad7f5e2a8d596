"""Both hips of an exam: the verdict over all the scans of each, and a view that shows it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from coxa.core.arrays import Array, Floats, Mask
from coxa.core.axes import Axes
from coxa.core.errors import InputError
from coxa.core.scan import Scan
from coxa.hip.labelled import read_labelled
from coxa.hip.result import Result
from coxa.hip.summary import Summary, summarise
from coxa.io.exams import ExamScan
from coxa.io.labels import LabelMap
from coxa.io.scans import Spacing, read_scan
from coxa.measurement.label_files import load_labels
from coxa.measurement.measurer import Measurer
from coxa.subject.age import Age
from coxa.subject.card import MeasurerCard
from coxa.subject.reading import Reading, Sketch


@dataclass(frozen=True, eq=False)
class View:
    image: Array
    affine: Floats
    masks: dict[str, Mask]
    sketch: Sketch
    result: Result


@dataclass(frozen=True, eq=False)
class ExaminedHip:
    """A hip's summary of so many `views`, of which `labelled` were measured from labels."""

    summary: Summary
    shown: View
    views: int
    labelled: int = 0


class ExamReader:
    """Measures each scan from its labels if it has any, and otherwise with the model."""

    def __init__(
        self,
        load_measurer: Callable[[], Measurer],
        axes: Axes,
        spacing_mm: Spacing | None,
        label_map: LabelMap,
    ) -> None:
        self._load_measurer, self._axes, self._spacing_mm = load_measurer, axes, spacing_mm
        self._label_map = label_map
        # A stack has a row for each of its frames.
        self._read_scan, self._read_labels = lru_cache(1)(read_scan), lru_cache(1)(self._labels)

    @cached_property
    def measurer(self) -> Measurer:
        return self._load_measurer()

    def card(self, scans: Sequence[ExamScan]) -> MeasurerCard | None:
        """Return the card of the model, if any of these scans needs one."""
        return None if all(own.labels for own in scans) else self.measurer.card

    def read(self, scans: Sequence[ExamScan], age: Age) -> dict[str, ExaminedHip]:
        """Measure each side, holding one scan at a time.

        Raises:
            InputError: One picture is given as both hips.
        """
        views: dict[str, list[tuple[ExamScan, Result]]] = {}
        first_given: dict[bytes, ExamScan] = {}
        for own in scans:
            scan, reading = self._measure(own, age, keep_masks=False)
            indices = dict(scan.views)
            for result in reading.results:  # both panes of a dual screen count for this side
                index = indices[result.frame if own.frame is None else scan.views[0][0]]
                view = replace(own, frame=result.frame if own.frame is None else own.frame)
                first = first_given.setdefault(_identity(view, scan.array[index]), view)
                if first.side != own.side:
                    raise InputError(
                        f"{own.path}: is given as the {own.side} hip, and the same picture in "
                        f"{first.path} as the {first.side} one. Give each its own scan or frame."
                    )
                views.setdefault(own.side, []).append((view, result))
        return {side: self._examined(own, age) for side, own in views.items()}

    def _examined(self, views: list[tuple[ExamScan, Result]], age: Age) -> ExaminedHip:
        results = [replace(result, frame=number) for number, (_, result) in enumerate(views)]
        summary = summarise(results, age.days, age.mature_days)

        def typicality(result: Result) -> tuple[bool, bool, float, float]:
            gap = abs((result.alpha_deg or 0) - summary.alpha_deg) if summary.alpha_deg else 0
            return result.status == "ok", bool(result.decentred), -gap, result.adequacy or 0

        chosen, typical = max(views, key=lambda view: typicality(view[1]))
        scan, reading = self._measure(chosen, age, keep_masks=True)
        ((_, index),) = scan.views
        masks = {name: mask[index] for name, mask in reading.masks.items()}
        pane = typical.pane or 0
        shown = View(
            scan.array[index],
            scan.probe_affine,
            masks,
            reading.sketches[pane],
            reading.results[pane],
        )
        return ExaminedHip(summary, shown, len(views), sum(bool(own.labels) for own, _ in views))

    def _measure(self, own: ExamScan, age: Age, keep_masks: bool) -> tuple[Scan, Reading[Result]]:
        stored = self._read_scan(own.path, self._spacing_mm or own.spacing_mm)
        if not own.labels:
            scan = stored.only(own.frame).permuted(self._axes)
            return scan, self.measurer.read(scan, age, keep_masks)
        scan, labels = stored.permuted(self._axes), self._read_labels(own.labels, stored)
        return scan.only(own.frame), read_labelled(scan, labels, age, "robust", own.frame)

    def _labels(self, paths: tuple[Path, ...], stored: Scan) -> dict[str, Array]:
        files = (load_labels(path, stored, self._axes, self._label_map) for path in paths)
        return {name: label for labels in files for name, label in labels.items()}


def _identity(view: ExamScan, image: Array) -> bytes:
    """Return a hash of a picture's pixels. A blank one is like any other, and goes by its file."""
    if image.min() == image.max():
        return f"{view.path.resolve()!r} {view.frame}".encode()
    return hashlib.sha256(np.ascontiguousarray(image).data).digest()
