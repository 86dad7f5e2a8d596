"""What a network is shown of a case, and the masks that it learns there."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from coxa.anatomy.head import Sphere
from coxa.anatomy.hu import split_at_rim
from coxa.anatomy.leg_regions import bones_of, regions_of
from coxa.cohort.case import Case
from coxa.core import structures as names
from coxa.core.arrays import Floats, Mask, points_of, window_of
from coxa.inference.card import Sight
from coxa.measurement.findings import find
from coxa.measurement.legs import labelled_skeleton

_SPOT_RADIUS = 0.015  # of the image's longer side
_AROUND_THE_RIM = (names.FLAT_ILIUM, names.BONY_ROOF, *names.SPOTS)


def sights(case: Case, sees: Sight, structures: Sequence[str]) -> Iterator[tuple[str, Case]]:
    """Yield the whole case, or each region of its leg by name, with every mask that is settled.

    A right leg's regions are mirrored, so that the segmenter meets only left ones.
    """
    if sees == "regions":
        case = _mirrored(case) if case.side == "right" else case
        bones = bones_of(case.masks, "left")
        for region, corners in true_regions(case, "left").items():
            window = window_of(corners, case.image.shape, case.grid)
            own = bones.keys() & set(names.BONES_BY_REGION[region])
            masks = {bone: bones[bone][window] for bone in own}
            yield region, replace(case, image=case.image[window], masks=masks)
    elif set(structures) & set(names.BOXES):
        yield "", replace(case, masks=_boxes(case))
    elif set(structures) & set(_AROUND_THE_RIM) and names.PELVIS in case.masks:
        yield "", replace(case, masks=case.masks | _around_the_rim(case))
    else:
        yield "", case


def training_sights(case: Case, sees: Sight, structures: Sequence[str]) -> Iterator[Case]:
    """The detector must tell left from right, so it also learns each radiograph's mirror image."""
    for _, sight in sights(case, sees, structures):
        yield sight
        if set(structures) & set(names.BOXES):
            yield _mirrored(sight)


def true_regions(case: Case, side: str) -> dict[str, Floats]:
    outlines, skeleton = labelled_skeleton(case.masks, side, case.grid)
    return {} if skeleton is None else regions_of(outlines, skeleton)


def _mirrored(case: Case) -> Case:
    other = dict(zip(names.SIDES, names.SIDES[::-1], strict=True))
    masks = {}
    for name, mask in case.masks.items():
        side, _, rest = name.partition("_")
        masks[f"{other.get(side, side)}_{rest}"] = mask[:, ::-1]
    return replace(case, image=case.image[:, ::-1], masks=masks, side=other[str(case.side)])


def _boxes(case: Case) -> dict[str, Mask]:
    """A leg that has no masks, not even empty ones, may show all the same: it gets no boxes."""
    boxes = {}
    for side in (side for side in names.SIDES if bones_of(case.masks, side)):
        regions = true_regions(case, side)
        for region in names.BONES_BY_REGION:
            box = boxes[f"{side}_{region}_box"] = np.zeros(case.image.shape, bool)
            if region in regions:
                box[window_of(regions[region], box.shape, case.grid)] = True
    return boxes


def _around_the_rim(case: Case) -> dict[str, Mask]:
    pelvis, blank = case.masks[names.PELVIS], np.zeros(case.image.shape, bool)
    bone = find(case.masks, case.grid, case.is_calibrated).bone
    if bone is None:  # with no pelvis none of its parts shows; a shapeless one settles nothing
        return {} if pelvis.any() else dict.fromkeys(_AROUND_THE_RIM, blank)
    centres = [bone.bony_rim, bone.lower_limb]
    if case.masks.get(names.LABRUM, blank).any():
        centres.append(case.grid @ points_of(case.masks[names.LABRUM]).mean(axis=0))
    radius = _SPOT_RADIUS * float(np.max(case.grid @ case.image.shape[::-1]))
    spots = [Sphere(centre, radius).mask(blank.shape, case.grid) for centre in centres]
    return dict(
        zip(_AROUND_THE_RIM, [*split_at_rim(pelvis, bone, case.grid), *spots], strict=False)
    )
