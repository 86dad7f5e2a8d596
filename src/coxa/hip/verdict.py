"""From findings and their adequacy to a result. Only `classified` gives one its Graf type."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from coxa.core.arrays import Floats, Mask
from coxa.hip.adequacy.assessment import Adequacy
from coxa.hip.findings import Findings
from coxa.hip.graf import classify, types_between
from coxa.hip.result import Result
from coxa.subject.age import Age
from coxa.subject.reading import Reading, Reason, Sketch, Status, reasons_of, with_reasons

DECENTRED = Reason(
    "decentred", "the femoral head is decentred, which rules out any Graf type better than D"
)
BORDERLINE = "borderline"
_NO_VOXEL_SIZE = Reason(
    "no_voxel_size",
    "no angles: the volume's voxel size is unknown, and angles depend on it; "
    "give it with --spacing X,Y,Z",
)


def accepted(found: Findings, adequacy: Adequacy, frame: int | None) -> Result:
    """Return a result with the measures, and as yet no type; a failed one if there is no alpha."""
    if "alpha_deg" not in found.values:
        return with_reasons(Result(frame, adequacy=adequacy.score), *found.reasons)
    values: dict[str, Any] = found.values
    result = Result(frame, "ok", adequacy=adequacy.score, decentred=found.decentred, **values)
    return with_reasons(result, *found.reasons, *[DECENTRED] * bool(found.decentred))


def declined(adequacy: Adequacy, frame: int | None) -> Result:
    """Return a result with no measures, which says what to do about it."""
    reasons = [*adequacy.complaints, *filter(None, [adequacy.objection])]
    if not reasons and (weakest := adequacy.weakest):
        reasons = [Reason(weakest.code, f"most likely, {weakest.complaint}")]
    status: Status = "failed" if reasons == [adequacy.objection] else "inadequate"
    return with_reasons(Result(frame, status, adequacy=adequacy.score), *reasons, *adequacy.skipped)


def with_observations(result: Result, found: Findings, affine: Floats) -> Result:
    """Return a result with what was seen beside the measures.

    A dislocated hip has no standard plane, so it is flagged even where it gets no angle.
    """
    result = replace(result, checklist=found.checklist, dislocation=found.dislocation)
    if result.alpha_deg is None and found.dislocation:
        flagged = replace(result, decentred=True, graf_type=found.dislocation)
        return with_reasons(flagged, DECENTRED, *reasons_of(result))
    if result.alpha_deg is None or not found.points or len(affine) != 2:
        return result
    pixels = {name: np.linalg.solve(affine, at).tolist() for name, at in found.points.items()}
    return replace(result, points={name: (x, y) for name, (x, y) in pixels.items()})


def without_voxel_size(masks: dict[str, Mask]) -> Reading[Result]:
    return Reading([with_reasons(Result(), _NO_VOXEL_SIZE)], [Sketch()], masks)


def classified[Verdict: Result](
    result: Verdict, age: Age, may_be_decentred: bool = False, min_alpha_deg: float = math.inf
) -> Verdict:
    """Return a result with its Graf type, and with every other type that is still possible.

    Args:
        min_alpha_deg: Of a summary, that of its worst frame.
    """
    if result.alpha_deg is None:
        return result
    if result.dislocation:  # morphology overrides the angles
        return replace(result, graf_type=result.dislocation)
    decentred = may_be_decentred or result.decentred
    low, high = result.alpha_ci95_deg or (result.alpha_deg, result.alpha_deg)
    result = replace(result, graf_type=classify(result.alpha_deg, result.beta_deg, age, decentred))
    betas = result.beta_ci95_deg or (result.beta_deg,)
    types = types_between((min(low, min_alpha_deg), high), betas, age, decentred)
    if result.graf_type is None or len(types) == 1:
        return result
    cause = "the intervals"
    if types != types_between((low, high), betas, age, decentred):
        cause = f"single frames, down to an alpha of {int(min_alpha_deg)}°,"
    reason = Reason(BORDERLINE, f"borderline: {cause} allow Graf {' or '.join(types)}")
    return with_reasons(replace(result, borderline=types), reason, *reasons_of(result))
