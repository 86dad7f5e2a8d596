"""A leg's result, and its table of measures. Normal ranges are those of adults, after Paley."""

from dataclasses import dataclass, field
from typing import Any

from coxa.core.scan import Scan
from coxa.subject.age import Age
from coxa.subject.measures import measured, measures_of
from coxa.subject.reading import Status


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
    hka_deg: float | None = measured(
        "HKA",
        "°",
        normal=(-3, 3),
        possible=(-35, 35),
        bands=(("valgus", 3), ("neutral", -3), ("varus", -180)),
        abnormal="malaligned legs",
        is_headline=True,
    )
    mad_mm: float | None = measured("MAD", "mm", normal=(1, 15))
    mlpfa_deg: float | None = measured("mLPFA", "°", normal=(85, 95), possible=(60, 120))
    ampfa_deg: float | None = measured("aMPFA", "°", normal=(80, 89))
    mldfa_deg: float | None = measured(
        "mLDFA", "°", normal=(85, 90), possible=(65, 110), is_headline=True
    )
    aldfa_deg: float | None = measured("aLDFA", "°", normal=(79, 83))
    mmpta_deg: float | None = measured(
        "mMPTA", "°", normal=(85, 90), possible=(65, 110), is_headline=True
    )
    mldta_deg: float | None = measured("mLDTA", "°", normal=(86, 92), possible=(65, 115))
    jlca_deg: float | None = measured(
        "JLCA", "°", normal=(0, 2), possible=(-15, 15), is_headline=True
    )
    ama_deg: float | None = measured("AMA", "°", normal=(5, 9))
    nsa_deg: float | None = measured("NSA", "°", normal=(124, 136), possible=(95, 170))
    atfa_deg: float | None = measured("aTFA", "°", normal=(5, 8))
    wbl_percent: float | None = measured("WBL ratio", "%")
    femur_length_mm: float | None = measured("Femur length", "mm")
    tibia_length_mm: float | None = measured("Tibia length", "mm")
    leg_length_mm: float | None = measured("Leg length", "mm", is_headline=True)
    cpak: str | None = None
    leg_length_difference_mm: float | None = None
    is_magnification_corrected: bool | None = None
    outside_normal: tuple[str, ...] = ()
    reason_codes: list[str] = field(default_factory=list)


MEASURES = measures_of(LegResult)
NORMAL_RANGES = {name: own.normal for name, own in MEASURES.items() if own.normal}


def describe(scan: Scan, results: list[LegResult], age: Age, is_cine: bool) -> dict[str, Any]:
    return {"normal_ranges": NORMAL_RANGES}
