"""What a measurement gives."""

from dataclasses import dataclass, field
from typing import Literal

from coxa.anatomy.head import Sphere
from coxa.core.arrays import Floats, Mask

Status = Literal["ok", "inadequate", "failed"]
Interval = tuple[float, float]

# Each of a hip's measures, and the name of its interval.
INTERVALS = {
    "alpha_deg": "alpha_ci95_deg",
    "beta_deg": "beta_ci95_deg",
    "fhc_percent": "fhc_ci95_percent",
    "ocr_mm": "ocr_ci95_mm",
}


@dataclass(frozen=True)
class Result:
    """The verdict on a volume or on one frame. What is None has its reason in `reasons`.

    Attributes:
        frame: Counted from 0; None for a volume.
        fhc_percent: Coverage: of the head's volume in 3D, of its diameter in 2D.
        ocr_mm: The radius of the bony rim.
        adequacy: From 0 to 1.
        borderline: If the intervals span a boundary, every type that they allow, the best first.
        plane_slice: The slice of a volume in which its standard plane passes the rim. The other
            `plane_` values are measured in that plane, as in a frame.
        decentred: Whether the head has left the socket; None where that cannot be told.
    """

    frame: int | None = None
    status: Status = "failed"
    reasons: list[str] = field(default_factory=list)
    alpha_deg: float | None = None
    alpha_ci95_deg: Interval | None = None
    beta_deg: float | None = None
    fhc_percent: float | None = None
    ocr_mm: float | None = None
    graf_type: str | None = None
    adequacy: float | None = None
    beta_ci95_deg: Interval | None = None
    fhc_ci95_percent: Interval | None = None
    ocr_ci95_mm: Interval | None = None
    borderline: tuple[str, ...] | None = None
    plane_slice: float | None = None
    plane_alpha_deg: float | None = None
    plane_beta_deg: float | None = None
    plane_fhc_percent: float | None = None
    decentred: bool | None = None


@dataclass(frozen=True)
class LegResult:
    """The alignment of one leg. What is None has its reason in `reasons`.

    Attributes:
        hka_deg: The deviation from straight, negative in varus.
        leg_length_difference_mm: This leg's length minus the other's.
        is_magnification_corrected: Whether millimetres are those in the patient; None if unknown.
        outside_normal: The measures that lie outside their normal range.
    """

    side: str
    status: Status = "failed"
    reasons: list[str] = field(default_factory=list)
    hka_deg: float | None = None
    mad_mm: float | None = None
    mlpfa_deg: float | None = None
    ampfa_deg: float | None = None
    mldfa_deg: float | None = None
    aldfa_deg: float | None = None
    mmpta_deg: float | None = None
    mldta_deg: float | None = None
    jlca_deg: float | None = None
    ama_deg: float | None = None
    nsa_deg: float | None = None
    atfa_deg: float | None = None
    wbl_percent: float | None = None
    femur_length_mm: float | None = None
    tibia_length_mm: float | None = None
    leg_length_mm: float | None = None
    cpak: str | None = None
    leg_length_difference_mm: float | None = None
    is_magnification_corrected: bool | None = None
    outside_normal: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Sketch:
    """What was measured, in the grid's coordinates.

    Attributes:
        lines: As pairs of points.
        surface: A mesh of a volume's fitted bone.
        notes: Text, and the point that each is about.
    """

    lines: tuple[tuple[Floats, Floats], ...] = ()
    head: Sphere | None = None
    surface: Floats | None = None
    notes: tuple[tuple[str, Floats], ...] = ()


@dataclass(frozen=True, eq=False)
class Reading[Verdict: (Result, LegResult)]:
    """A scan's results, with a sketch for each and the masks behind them."""

    results: list[Verdict]
    sketches: list[Sketch]
    masks: dict[str, Mask]
