"""All that the workflow asks of a body part. `coxa.hip` and `coxa.legs` are each a `Subject`."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence
    from pathlib import Path

    from PIL.Image import Image

    from coxa import hip, legs
    from coxa.core.arrays import Array, Floats
    from coxa.core.axes import Axes
    from coxa.core.scan import Scan
    from coxa.core.structures import Structure, SubjectName
    from coxa.inference.card import Crop
    from coxa.inference.network import Network
    from coxa.inference.segmentation import Segmentation
    from coxa.subject.age import Age
    from coxa.subject.card import MeasurerCard
    from coxa.subject.case import Case
    from coxa.subject.measures import Measure
    from coxa.subject.prediction import Prediction, Predictor, Row
    from coxa.subject.reading import Geometry, Reading

    _CHECKED_BY_MYPY: tuple[Subject, ...] = (hip, legs)


class ScanReader(Protocol):
    def read(self, scan: Scan, age: Age, keep_masks: bool) -> Reading[Any]: ...


class CaseEvaluator(Protocol):
    def row(self, case: Case) -> Row:
        """Return a held-out case's measures, its `criteria` score and any `objection`."""

    def draw(self, case: Case, row: Any, caption: str = "") -> Image:
        """Draw what is found in a case, by default with its main measure as the caption."""


class Subject(Protocol):
    COMMAND: str  # the one that measures it
    SCANS: str  # what its pictures are called
    STRUCTURES: dict[str, Structure]
    PARTS: dict[str, tuple[str, ...]]  # a measurer's segmenters, and what each must find
    MEASURES: dict[str, Measure]  # the main one first
    CERTAINTY_THRESHOLDS: dict[str, float]  # those of a new model's card
    BASELINES: dict[str, Callable[[float, Case], Prediction]]  # given the ribbon's thickness

    def Reader(self, folder: Path, card: MeasurerCard) -> ScanReader:
        """Load the networks that measure scans."""

    def Evaluator(self, folder: Path, card: MeasurerCard) -> CaseEvaluator:
        """Load the networks, to measure cases before any threshold is chosen."""

    def probe_axes(self, scan: Scan, declared: str) -> Axes:
        """Return how a stored scan is turned before it is measured."""

    def read_labelled(
        self, scan: Scan, labels: Mapping[str, Array], age: Age, geometry: Geometry
    ) -> Reading[Any]:
        """Measure a scan from masks or landmarks."""

    def describe(self, scan: Scan, results: list[Any], age: Age, is_cine: bool) -> Row:
        """Return what a scan's line of JSON holds beside its results."""

    def draw(self, scan: Scan, reading: Reading[Any]) -> Image: ...

    def draw_panel(self, image: Array, affine: Floats, masks: Any, caption: str) -> Image: ...

    def labelled_cases(
        self, case: Case, side: str | None, head_points: Floats, ribbon_mm: float
    ) -> list[Case]:
        """Return the cases of one labelled picture, with the references that its labels give."""

    def crops(
        self,
        case: Case,
        sees: Crop,
        structures: Sequence[str],
        size: Sequence[int] = (),
        is_training: bool = False,
    ) -> Iterator[tuple[str, Case]]:
        """Yield each part of a case that a network sees, by name, with the masks to learn."""

    def segment(self, network: Network, image: Array, affine: Floats) -> Segmentation: ...

    def score_case(
        self,
        predictor: Predictor,
        found: Prediction,
        case: Case,
        crop: str,
        truth: Callable[[], Row],
    ) -> Iterator[Row]:
        """Yield a row for each comparison that a crop's references allow."""

    def true_values(self, case: Case) -> dict[str, float]:
        """Return what a case's labels measure."""


def subject_named(name: SubjectName) -> Subject:
    return cast(Subject, import_module(f"coxa.{name}"))
