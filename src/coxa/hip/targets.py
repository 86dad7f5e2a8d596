"""What a hip's labels give: the masks that a network learns, and the true measures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from coxa.anatomy.head import Sphere
from coxa.core.arrays import Mask, points_of
from coxa.hip.findings import measure_masks
from coxa.hip.frames.cases import windows
from coxa.hip.geometry.hu import split_at_rim
from coxa.hip.structures import AROUND_THE_RIM, LABRUM, PELVIS
from coxa.inference.card import Crop
from coxa.subject.case import Case

_SPOT_RADIUS = 0.015  # of the image's longer side


def crops(
    case: Case,
    sees: Crop,
    structures: Sequence[str],
    size: Sequence[int] = (),
    is_training: bool = False,
) -> Iterator[tuple[str, Case]]:
    """Yield the case, or the windows on it that a network sees, with any derived masks."""
    if sees in ("screen", "close_up"):
        yield from (("", own) for own in windows(case, sees, structures, tuple(size), is_training))
        return
    if set(structures) & set(AROUND_THE_RIM) and PELVIS in case.masks:
        case = replace(case, masks=case.masks | _around_the_rim(case))
    yield "", case


def _around_the_rim(case: Case) -> dict[str, Mask]:
    pelvis, blank = case.masks[PELVIS], np.zeros(case.image.shape, bool)
    bone = measure_masks(case.masks, case.affine, case.is_calibrated).bone
    if bone is None:  # with no pelvis none of its parts shows; a shapeless one settles nothing
        return {} if pelvis.any() else dict.fromkeys(AROUND_THE_RIM, blank)
    centres = [bone.bony_rim, bone.lower_limb]
    if case.masks.get(LABRUM, blank).any():
        centres.append(case.affine @ points_of(case.masks[LABRUM]).mean(axis=0))
    radius = _SPOT_RADIUS * float(np.max(case.affine @ case.image.shape[::-1]))
    spots = [Sphere(centre, radius).mask(blank.shape, case.affine) for centre in centres]
    return dict(
        zip(AROUND_THE_RIM, [*split_at_rim(pelvis, bone, case.affine), *spots], strict=False)
    )


def true_values(case: Case) -> dict[str, float]:
    return measure_masks(case.masks, case.affine, case.is_calibrated).values
