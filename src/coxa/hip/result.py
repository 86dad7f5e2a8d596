"""A hip's result, and its table of measures."""

import math
from dataclasses import dataclass, field

from coxa.hip.graf import ALPHA_BANDS, NORMAL_ALPHA_DEG
from coxa.subject.measures import Interval, measured, measures_of
from coxa.subject.reading import Status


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
        reason_codes: A stable name for each of `reasons`, in the same order.
        pane: On a dual screen, 0 or 1 from the left.
        dislocation: `III` if the head has pushed the cartilage roof up, `IV` if it has pressed it
            down, `III/IV` if that does not show; None unless the head has left the socket so far.
        points: A frame's landmarks as (x, y) in its pixels. The base line runs through
            `ilium_start` and `ilium_end`, the roof line through `lower_limb` and `bony_rim`, and
            the cartilage roof line through `turning_point` and `labrum`.
        checklist: Whether each item of Graf's checklist shows, if the model looks for them.
    """

    frame: int | None = None
    status: Status = "failed"
    reasons: list[str] = field(default_factory=list)
    alpha_deg: float | None = measured(
        "Alpha",
        "°",
        interval="alpha_ci95_deg",
        normal=(NORMAL_ALPHA_DEG, 180.0),
        possible=(0.0, 180.0),
        bands=ALPHA_BANDS,
        abnormal="dysplastic hips",
        is_headline=True,
    )
    alpha_ci95_deg: Interval | None = None
    beta_deg: float | None = measured(
        "Beta", "°", interval="beta_ci95_deg", possible=(0.0, 180.0), is_optional=True
    )
    fhc_percent: float | None = measured(
        "Coverage", "%", interval="fhc_ci95_percent", possible=(0.0, 100.0)
    )
    ocr_mm: float | None = measured(
        "Rim radius", "mm", interval="ocr_ci95_mm", possible=(0.0, math.inf)
    )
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
    reason_codes: list[str] = field(default_factory=list)
    pane: int | None = None
    dislocation: str | None = None
    points: dict[str, tuple[float, float]] | None = None
    checklist: dict[str, bool] | None = None


MEASURES = measures_of(Result)
INTERVALS = {name: own.interval for name, own in MEASURES.items() if own.interval}
