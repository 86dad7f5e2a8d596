"""One adequacy for a scan, from all its criteria."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from coxa.core.arrays import Array, Floats, Mask
from coxa.core.structures import FEMORAL_HEAD
from coxa.hip.adequacy.criteria import Criterion, view_criteria
from coxa.hip.adequacy.plausibility import implausibility
from coxa.hip.adequacy.standard_plane import checklist_share, plane_criteria
from coxa.hip.findings import Findings
from coxa.hip.structures import LABRUM, PELVIS
from coxa.inference.segmentation import Segmentation
from coxa.subject.reading import Reason

UNMET_BY_MODEL = 0.5
_UNMET_BY_LABELS = 0.1  # whoever drew them has already judged the scan
_HEAD_ALONE = Reason(
    "not_recognised",
    "not recognised: something like a femoral head shows, but no ilium with a bony roof beside it; "
    "check that the view is coronal",
)
_LABRUM_UNCHECKED = Reason(
    "labrum_unchecked", "the check for the labrum was skipped: the model never learnt the labrum"
)


@dataclass(frozen=True)
class Adequacy:
    """How well a scan shows the hip.

    Attributes:
        score: From 0 to 1; 0 if there is no alpha to be adequate for.
        complaints: Those of the criteria that are clearly unmet, the worst first.
        objection: Why no threshold would let it be measured, if there is such a reason.
        skipped: The checks that the model cannot make.
    """

    score: float
    weakest: Criterion | None
    complaints: list[Reason]
    objection: Reason | None = None
    skipped: tuple[Reason, ...] = ()


def assess_labels(
    found: Findings, image: Array, masks: Mapping[str, Mask], affine: Floats
) -> Adequacy:
    return by_worst(view_criteria(found, image, masks, affine), found, _UNMET_BY_LABELS)


def assess_prediction(
    found: Findings,
    image: Array,
    masks: Mapping[str, Mask],
    segmentations: Mapping[str, Segmentation],
    affine: Floats,
    is_calibrated: bool,
    thresholds: Mapping[str, float],
) -> Adequacy:
    """Judge what the networks found, given the segmentation that each mask came from."""
    is_frame, bone = len(affine) == 2, segmentations[PELVIS]
    objection = implausibility(found, is_calibrated)
    if found.bone is None or found.head is None:
        advice = "check that the view is coronal, and that --axes is right"
        objection = Reason("not_recognised", f"{found.reasons[0].text}; {advice}")
        head = segmentations[FEMORAL_HEAD].certainty(FEMORAL_HEAD)
        if is_frame and found.head and head > thresholds["clear_head"]:
            objection = _HEAD_ALONE
    criteria, share = view_criteria(found, image, masks, affine), 1.0
    if is_frame:
        criteria += plane_criteria(found, bone, thresholds)
        share = checklist_share(bone, thresholds)
    adequacy = by_worst(criteria, found, UNMET_BY_MODEL)
    skipped = (_LABRUM_UNCHECKED,) * (is_frame and LABRUM not in bone.probabilities)
    score = 0.0 if objection else share * adequacy.score
    return replace(adequacy, score=score, objection=objection, skipped=skipped)


def by_worst(criteria: list[Criterion], found: Findings, unmet_below: float) -> Adequacy:
    criteria = sorted(criteria, key=lambda own: own.score)
    score = min((own.score for own in criteria), default=1.0) * ("alpha_deg" in found.values)
    complaints = [Reason(own.code, own.complaint) for own in criteria if own.score < unmet_below]
    return Adequacy(score, next(iter(criteria), None), complaints)
