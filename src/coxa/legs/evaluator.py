"""Measuring a held-out leg."""

from typing import Any

from PIL.Image import Image

from coxa.legs.geometry.landmarks import Skeleton
from coxa.legs.labelled import labelled_skeleton
from coxa.legs.overlay import draw
from coxa.legs.predicted import NOT_A_LEG, Reader
from coxa.legs.result import MEASURES
from coxa.legs.verdict import leg_values, read_skeletons
from coxa.subject.case import Case
from coxa.subject.prediction import Row


class Evaluator(Reader):
    def row(self, case: Case) -> Row:
        """Return the measures of a case's leg. Its score is the share of them that it has."""
        values = _values(self.find(case.image, case.affine).skeletons.get(str(case.side)), case)
        return {
            **{name: values.get(name) for name in MEASURES},
            "criteria": len(values) / len(MEASURES),
            "objection": None if values else NOT_A_LEG.text,
        }

    def draw(self, case: Case, row: Any, caption: str = "") -> Image:
        scan, skeletons = case.as_scan(), self.find(case.image, case.affine).skeletons
        return draw(scan, read_skeletons(scan, skeletons, {}, NOT_A_LEG), caption)


def true_values(case: Case) -> dict[str, float]:
    return _values(labelled_skeleton(case.masks, str(case.side), case.affine)[1], case)


def _values(found: Skeleton | None, case: Case) -> dict[str, float]:
    return leg_values(found or Skeleton(), str(case.side), case.is_calibrated)[0]
