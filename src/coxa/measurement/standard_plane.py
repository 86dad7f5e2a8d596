"""Whether a frame that a model has segmented is Graf's standard plane, and why not."""

import math
from collections.abc import Iterator

from coxa.core.structures import CHONDRO_OSSEOUS_BORDER, LABRUM, PELVIS
from coxa.inference.segmentation import Segmentation
from coxa.measurement.criteria import Criterion, grade
from coxa.measurement.findings import Findings

# Without these the angles can still be measured, so together they take at most this off the score.
_CHECKLIST, _CHECKLIST_SHARE = (LABRUM, CHONDRO_OSSEOUS_BORDER), 0.3
# Networks miss a real labrum too often for that alone to decline a frame, and alpha needs none.
_WITHOUT_LABRUM = 0.44
_CRISP = 0.75  # the certainty of a small structure that shows well


def plane_criteria(found: Findings, seen: Segmentation) -> Iterator[Criterion]:
    bone, head = found.bone, found.head
    if bone is None or head is None:
        return
    tilt_deg = math.degrees(math.acos(min(abs(bone.axes[0, 0]), 1)))
    yield Criterion(
        "tilted_ilium",
        grade(tilt_deg, 17, 9),
        f"tilted ilium: it lies at {tilt_deg:.0f}° to the probe; rock the probe until it is level",
    )
    yield Criterion(
        "curved_ilium",
        grade(bone.ilium_bend_deg, 34, 20),
        "the ilium is curved, so the plane misses the middle of the roof; turn the probe",
    )
    yield Criterion(
        "no_lower_limb",
        grade(bone.roof_length / head.radius, 0.55, 0.95),
        "no lower limb: the bony roof ends early; slide the probe over the middle of the socket",
    )
    yield Criterion(
        "long_roof",
        grade(bone.roof_length / head.radius, 1.9, 1.5),
        "no lower limb: the roof's echo runs on into the socket's floor; lower the gain",
    )
    yield Criterion(
        "faint_bone",
        grade(seen.certainty(PELVIS), 0.55, 0.75),
        "the ilium and the roof are indistinct; turn the probe until they echo sharply",
    )
    if LABRUM in seen.probabilities:
        yield Criterion(
            "no_labrum",
            _WITHOUT_LABRUM + (1 - _WITHOUT_LABRUM) * grade(seen.certainty(LABRUM), 0.15, 0.45),
            "no labrum shows, so this may not be the standard plane; turn the probe until it does",
        )


def checklist_share(seen: Segmentation) -> float:
    """Return what is left of a frame's score, by how well the rest of Graf's checklist shows."""
    learnt = [name for name in _CHECKLIST if name in seen.probabilities]
    missed = sum(1 - min(seen.certainty(name) / _CRISP, 1) for name in learnt)
    return 1 - _CHECKLIST_SHARE * missed / len(_CHECKLIST)


def skipped_checks(seen: Segmentation) -> list[str]:
    if LABRUM in seen.probabilities:
        return []
    return ["the check for the labrum was skipped: the model never learnt the labrum"]
