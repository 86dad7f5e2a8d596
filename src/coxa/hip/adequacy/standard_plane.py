"""Whether a frame that a model has segmented is Graf's standard plane, and why not."""

import math
from collections.abc import Iterator, Mapping

from coxa.hip.adequacy.criteria import Criterion, grade
from coxa.hip.findings import Findings
from coxa.hip.structures import CHONDRO_OSSEOUS_BORDER, LABRUM, PELVIS
from coxa.inference.segmentation import Segmentation

# Without these the angles can still be measured, so together they take at most this off the score.
_CHECKLIST, _CHECKLIST_SHARE = (LABRUM, CHONDRO_OSSEOUS_BORDER), 0.3
# Networks miss a real labrum too often for that alone to decline a frame, and alpha needs none.
_WITHOUT_LABRUM = 0.44
# Each pair is a bad value and a good one. The roof's length is in radii of the head.
_TILT_DEG, _BEND_DEG, _SHORT_ROOF, _LONG_ROOF = (17, 9), (34, 20), (0.55, 0.95), (1.9, 1.5)

CERTAINTY_THRESHOLDS = {
    "faint_bone": 0.55,
    "clear_bone": 0.75,
    "faint_labrum": 0.15,
    "clear_labrum": 0.45,
    "clear_checklist_item": 0.75,
    "clear_head": 0.85,
}


def plane_criteria(
    found: Findings, segmentation: Segmentation, thresholds: Mapping[str, float]
) -> Iterator[Criterion]:
    bone, head = found.bone, found.head
    if bone is None or head is None:
        return
    tilt_deg = math.degrees(math.acos(min(abs(bone.axes[0, 0]), 1)))
    yield Criterion(
        "tilted_ilium",
        grade(tilt_deg, *_TILT_DEG),
        f"tilted ilium: it lies at {tilt_deg:.0f}° to the probe; rock the probe until it is level",
    )
    yield Criterion(
        "curved_ilium",
        grade(bone.ilium_bend_deg, *_BEND_DEG),
        "the ilium is curved, so the plane misses the middle of the roof; turn the probe",
    )
    yield Criterion(
        "no_lower_limb",
        grade(bone.roof_length / head.radius, *_SHORT_ROOF),
        "no lower limb: the bony roof ends early; slide the probe over the middle of the socket",
    )
    yield Criterion(
        "long_roof",
        grade(bone.roof_length / head.radius, *_LONG_ROOF),
        "no lower limb: the roof's echo runs on into the socket's floor; lower the gain",
    )
    yield Criterion(
        "faint_bone",
        grade(segmentation.certainty(PELVIS), thresholds["faint_bone"], thresholds["clear_bone"]),
        "the ilium and the roof are indistinct; turn the probe until they echo sharply",
    )
    if LABRUM in segmentation.probabilities:
        shown = grade(
            segmentation.certainty(LABRUM), thresholds["faint_labrum"], thresholds["clear_labrum"]
        )
        yield Criterion(
            "no_labrum",
            _WITHOUT_LABRUM + (1 - _WITHOUT_LABRUM) * shown,
            "no labrum shows, so this may not be the standard plane; turn the probe until it does",
        )


def checklist_share(segmentation: Segmentation, thresholds: Mapping[str, float]) -> float:
    """Return what is left of a frame's score, by how well the rest of Graf's checklist shows."""
    learnt = [name for name in _CHECKLIST if name in segmentation.probabilities]
    missed = sum(
        1 - min(segmentation.certainty(name) / thresholds["clear_checklist_item"], 1)
        for name in learnt
    )
    return 1 - _CHECKLIST_SHARE * missed / len(_CHECKLIST)
