"""The alignment of each leg in a radiograph, from its landmarks or the outlines of its bones."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from coxa.anatomy import alignment
from coxa.anatomy.leg_landmarks import Skeleton, find_skeleton
from coxa.anatomy.leg_regions import bones_of, outline_of, usual_lateral
from coxa.core.arrays import Array, Floats, Mask
from coxa.core.scan import Scan
from coxa.core.structures import SIDES
from coxa.errors import UnmeasurableError
from coxa.measurement.labelled import sort_labels
from coxa.measurement.result import LegResult, Reading, Sketch

_NO_SPACING = "the pixel spacing is unknown; give it with --spacing"
_MAGNIFICATION = {
    False: "millimetres are those at the detector: magnification was not corrected",
    None: "whether magnification was corrected is not known",
}
_DRAWN = ("femur", "tibia", "leg", "hip_line", "condyles", "plateau_edges", "plateau", "plafond")
# Each note's text, and its place: so far from one landmark to another.
_NOTED = {
    "mlpfa_deg": ("mLPFA", "hip_centre", "femur_knee_centre", 0.14),
    "hka_deg": ("HKA", "hip_centre", "femur_knee_centre", 0.55),
    "mldfa_deg": ("mLDFA", "hip_centre", "femur_knee_centre", 0.88),
    "mmpta_deg": ("mMPTA", "tibia_knee_centre", "ankle_centre", 0.1),
    "mldta_deg": ("mLDTA", "tibia_knee_centre", "ankle_centre", 0.88),
}


def measure_legs(scan: Scan, labels: Mapping[str, Array]) -> list[LegResult]:
    """Return a result for each leg that is labelled. Only the labels are judged, never the pixels.

    Args:
        labels: Masks on the scan's grid, as `read_labels` gives them, or landmarks in LPS mm, as
            `read_points` does. A landmark goes before the one that masks give.
    """
    axes = scan.upright_axes()
    turned = {
        name: axes.to_probe(np.reshape(label, scan.array.shape))
        if np.shape(label) in (scan.array.shape, scan.array.shape[1:])
        else label
        for name, label in labels.items()
    }
    return read_labelled_legs(scan.permuted(axes), turned).results


def read_labelled_legs(scan: Scan, labels: Mapping[str, Array]) -> Reading[LegResult]:
    """Measure an upright radiograph as `measure_legs` does, and keep what an overlay needs."""
    masks, points = sort_labels(scan, labels)
    flat, skeletons = {name: mask[0] for name, mask in masks.items()}, {}
    for side in SIDES:
        found = labelled_skeleton(flat, side, scan.grid)[1] or Skeleton()
        prefix = f"{side}_"
        found.points |= {
            name.removeprefix(prefix): at
            for name, (_, at) in points.items()
            if name.startswith(prefix)
        }
        if found.points or found.gaps:
            skeletons[side] = found
    return read_skeletons(scan, skeletons, masks, "the labels have no bone or landmark of a leg")


def labelled_skeleton(
    masks: Mapping[str, Mask], side: str, grid: Floats
) -> tuple[dict[str, Floats], Skeleton | None]:
    """Return the outlines of one leg's masks and, if it has any, the landmarks that they give."""
    bones = {bone: mask for bone, mask in bones_of(masks, side).items() if mask.any()}
    if not bones:
        return {}, None
    outlines = {bone: outline_of(mask, grid) for bone, mask in bones.items()}
    extent = grid @ next(iter(bones.values())).shape[::-1]
    return outlines, find_skeleton(outlines, usual_lateral(side), extent)


def read_skeletons(
    scan: Scan, skeletons: Mapping[str, Skeleton], masks: dict[str, Mask], if_none: str
) -> Reading[LegResult]:
    """Return a result for each leg; if there is none, a failed one for each side."""
    if not skeletons:
        return Reading(
            [LegResult(side, reasons=[if_none]) for side in SIDES], [Sketch()] * 2, masks
        )
    results = [_result(scan, side, found) for side, found in skeletons.items()]
    lengths = [result.leg_length_mm for result in results if result.leg_length_mm is not None]
    for number, result in enumerate(results):
        if len(lengths) == 2:
            difference = lengths[number] - lengths[1 - number]
            results[number] = replace(result, leg_length_difference_mm=difference)
        elif result.status == "ok":
            result.reasons.append("no leg_length_difference_mm: it needs the length of both legs")
    return Reading(results, list(map(_sketch, results, skeletons.values(), strict=True)), masks)


def leg_values(
    found: Skeleton, side: str, is_calibrated: bool
) -> tuple[dict[str, float], list[str]]:
    """Return the measures that a leg's landmarks give, and why the others are missing."""
    limb, values = alignment.Limb(found.points, usual_lateral(side)), {}
    missing = defaultdict(list)
    for name, measure in alignment.MEASURES.items():
        try:
            if name.endswith("_mm") and not is_calibrated:
                raise UnmeasurableError(_NO_SPACING)
            values[name] = measure(limb)
        except alignment.MissingLandmarkError as error:
            absent = f"the landmark {side}_{error.name} is missing"
            missing[found.gaps.get(error.name, absent)].append(name)
        except UnmeasurableError as error:
            missing[str(error)].append(name)
    return values, [f"no {', '.join(names)}: {cause}" for cause, names in missing.items()]


def _result(scan: Scan, side: str, found: Skeleton) -> LegResult:
    values, reasons = leg_values(found, side, scan.affine is not None)
    if not values:
        return LegResult(side, reasons=reasons)
    result = LegResult(side, "ok", reasons, **values)  # type: ignore[arg-type]
    if result.mmpta_deg is None or result.mldfa_deg is None:
        reasons.append("no cpak: it needs mmpta_deg and mldfa_deg")
    else:
        result = replace(result, cpak=alignment.cpak_class(result.mmpta_deg, result.mldfa_deg))
    if any(name.endswith("_mm") for name in values):
        is_corrected = scan.projection.is_corrected
        result = replace(result, is_magnification_corrected=is_corrected)
        reasons += [] if is_corrected else [_MAGNIFICATION[is_corrected]]
    ranges = alignment.NORMAL_RANGES.items()
    outside = (name for name, (low, high) in ranges if not low <= values.get(name, low) <= high)
    return replace(result, outside_normal=tuple(outside))


def _sketch(result: LegResult, found: Skeleton) -> Sketch:
    at = found.points
    ends = (alignment.LINES[name] for name in _DRAWN)
    lines = tuple((at[start], at[end]) for start, end in ends if start in at and end in at)
    notes = tuple(
        (f"{label} {value:.1f}°", at[start] + share * (at[end] - at[start]))
        for name, (label, start, end, share) in _NOTED.items()
        if (value := getattr(result, name)) is not None
    )
    return Sketch(lines, found.head, notes=notes)
