"""What a method makes of a case, and its score against one reference."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from coxa.anatomy.head import Sphere
from coxa.core.arrays import Mask
from coxa.inference.card import Crop
from coxa.inference.segmentation import Segmentation
from coxa.metrics.segmentation import score
from coxa.subject.case import Case

Row = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Prediction:
    masks: dict[str, Mask]
    sphere: Sphere | None = None
    segmentation: Segmentation | None = None


@dataclass(frozen=True)
class Predictor:
    """A method, whether a network or not. `takes_slices` says that it also works on one slice."""

    predict: Callable[[Case], Prediction]
    takes_slices: bool = False
    sees: Crop = "image"
    structures: tuple[str, ...] = ()
    size: tuple[int, ...] = ()


def mask_row(comparison: str, reference: Mask, predicted: Mask, case: Case) -> Row:
    return {"comparison": comparison, **asdict(score(reference, predicted, case.spacing_mm))}
