"""The alignment of each leg in a radiograph, from its landmarks."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from coxa.core.arrays import Mask
from coxa.core.errors import UnmeasurableError
from coxa.core.scan import Scan
from coxa.core.structures import SIDES
from coxa.legs.geometry import alignment
from coxa.legs.geometry.landmarks import Skeleton
from coxa.legs.geometry.regions import usual_lateral
from coxa.legs.result import MEASURES, NORMAL_RANGES, LegResult
from coxa.subject.reading import Reading, Reason, Sketch, reasons_of, with_reasons

_NO_SPACING = "the pixel spacing is unknown; give it with --spacing"
_NO_CPAK = Reason("no_cpak", "no cpak: it needs mmpta_deg and mldfa_deg")
_ONE_LEG = Reason(
    "no_length_difference", "no leg_length_difference_mm: it needs the length of both legs"
)
_MAGNIFICATION = {
    False: Reason(
        "magnified", "millimetres are those at the detector: magnification was not corrected"
    ),
    None: Reason("magnification_unknown", "whether magnification was corrected is not known"),
}
_DRAWN = ("femur", "tibia", "leg", "hip_line", "condyles", "plateau_edges", "plateau", "plafond")
# Where each angle is noted: so far from one landmark to another.
_NOTED = {
    "mlpfa_deg": ("hip_centre", "femur_knee_centre", 0.14),
    "hka_deg": ("hip_centre", "femur_knee_centre", 0.55),
    "mldfa_deg": ("hip_centre", "femur_knee_centre", 0.88),
    "mmpta_deg": ("tibia_knee_centre", "ankle_centre", 0.1),
    "mldta_deg": ("tibia_knee_centre", "ankle_centre", 0.88),
}


def read_skeletons(
    scan: Scan, skeletons: Mapping[str, Skeleton], masks: dict[str, Mask], if_none: Reason
) -> Reading[LegResult]:
    """Return a result for each leg; if there is none, a failed one for each side."""
    if not skeletons:
        return Reading(
            [with_reasons(LegResult(side), if_none) for side in SIDES], [Sketch()] * 2, masks
        )
    results = [_result(scan, side, found) for side, found in skeletons.items()]
    lengths = [result.leg_length_mm for result in results if result.leg_length_mm is not None]
    for number, result in enumerate(results):
        if len(lengths) == 2:
            difference = lengths[number] - lengths[1 - number]
            results[number] = replace(result, leg_length_difference_mm=difference)
        elif result.status == "ok":
            results[number] = with_reasons(result, *reasons_of(result), _ONE_LEG)
    return Reading(results, list(map(_sketch, results, skeletons.values(), strict=True)), masks)


def leg_values(
    found: Skeleton, side: str, is_calibrated: bool
) -> tuple[dict[str, float], list[Reason]]:
    """Return the measures that a leg's landmarks give, and why the others are missing."""
    limb, values = alignment.Limb(found.points, usual_lateral(side)), {}
    missing = defaultdict(list)
    for name, formula in alignment.FORMULAS.items():
        if MEASURES[name].unit == "mm" and not is_calibrated:
            missing["no_spacing", _NO_SPACING].append(name)
            continue
        try:
            values[name] = formula(limb)
        except alignment.MissingLandmarkError as error:
            absent = f"the landmark {side}_{error.name} is missing"
            missing["missing_landmark", found.gaps.get(error.name, absent)].append(name)
        except UnmeasurableError as error:
            missing["unusable_landmarks", str(error)].append(name)
    return values, [
        Reason(code, f"no {', '.join(names)}: {cause}") for (code, cause), names in missing.items()
    ]


def _result(scan: Scan, side: str, found: Skeleton) -> LegResult:
    values, reasons = leg_values(found, side, scan.affine is not None)
    if not values:
        return with_reasons(LegResult(side), *reasons)
    result = LegResult(side, "ok", **values)  # type: ignore[arg-type]
    if result.mmpta_deg is None or result.mldfa_deg is None:
        reasons.append(_NO_CPAK)
    else:
        result = replace(result, cpak=alignment.cpak_class(result.mmpta_deg, result.mldfa_deg))
    if any(MEASURES[name].unit == "mm" for name in values):
        is_corrected = scan.projection.is_corrected
        result = replace(result, is_magnification_corrected=is_corrected)
        reasons += [] if is_corrected else [_MAGNIFICATION[is_corrected]]
    ranges = NORMAL_RANGES.items()
    outside = (name for name, (low, high) in ranges if not low <= values.get(name, low) <= high)
    return with_reasons(replace(result, outside_normal=tuple(outside)), *reasons)


def _sketch(result: LegResult, found: Skeleton) -> Sketch:
    at = found.points
    ends = (alignment.LINES[name] for name in _DRAWN)
    lines = tuple((at[start], at[end]) for start, end in ends if start in at and end in at)
    notes = tuple(
        (f"{MEASURES[name].title} {value:.1f}°", at[start] + share * (at[end] - at[start]))
        for name, (start, end, share) in _NOTED.items()
        if (value := getattr(result, name)) is not None
    )
    return Sketch(lines, found.head, notes=notes)
