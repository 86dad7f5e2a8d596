"""What a measurement gives."""

from dataclasses import dataclass, field
from typing import Literal

from coxa.anatomy.head import Sphere
from coxa.core.arrays import Floats, Mask

MEASURES = ("alpha_deg", "fhc_percent", "ocr_mm")


@dataclass(frozen=True)
class Result:
    """The verdict on a volume or on one frame. What is None has its reason in `reasons`.

    Attributes:
        frame: Counted from 0; None for a volume.
        fhc_percent: Coverage: of the head's volume in 3D, of its diameter in 2D.
        ocr_mm: The radius of the bony rim.
        adequacy: From 0 to 1.
    """

    frame: int | None = None
    status: Literal["ok", "inadequate", "failed"] = "failed"
    reasons: list[str] = field(default_factory=list)
    alpha_deg: float | None = None
    alpha_ci95_deg: tuple[float, float] | None = None
    beta_deg: float | None = None
    fhc_percent: float | None = None
    ocr_mm: float | None = None
    graf_type: str | None = None
    adequacy: float | None = None


@dataclass(frozen=True, eq=False)
class Sketch:
    """What was measured, in the grid's coordinates: lines as pairs of points, and a head."""

    lines: tuple[tuple[Floats, Floats], ...] = ()
    head: Sphere | None = None


@dataclass(frozen=True, eq=False)
class Reading:
    """A scan's results, with a sketch for each and the masks behind them."""

    results: list[Result]
    sketches: list[Sketch]
    masks: dict[str, Mask]
