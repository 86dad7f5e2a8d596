"""What a network is shown of a radiograph, and the masks that it learns there."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from coxa.core.arrays import Floats, Mask, window_of
from coxa.core.structures import SIDES
from coxa.inference.card import Crop
from coxa.legs.geometry.regions import bones_of, regions_of
from coxa.legs.labelled import labelled_skeleton
from coxa.legs.structures import BONES_BY_REGION, BOXES
from coxa.subject.case import Case


def labelled_cases(
    case: Case, side: str | None, head_points: Floats, ribbon_mm: float
) -> list[Case]:
    """Return a case for the named leg, or one for each leg."""
    return [replace(case, side=own) for own in ([side] if side else SIDES)]


def crops(
    case: Case,
    sees: Crop,
    structures: Sequence[str],
    size: Sequence[int] = (),
    is_training: bool = False,
) -> Iterator[tuple[str, Case]]:
    """Yield the whole case, or each region of its leg by name.

    A right leg's regions are mirrored, so that the segmenter meets only left ones. The detector
    must tell left from right, so it also learns each radiograph's mirror image.
    """
    if sees == "regions":
        case = _mirrored(case) if case.side == "right" else case
        bones = bones_of(case.masks, "left")
        for region, corners in true_regions(case, "left").items():
            window = window_of(corners, case.image.shape, case.affine)
            own = bones.keys() & set(BONES_BY_REGION[region])
            masks = {bone: bones[bone][window] for bone in own}
            yield region, replace(case, image=case.image[window], masks=masks)
    elif set(structures) & set(BOXES):
        yield "", (boxed := replace(case, masks=_boxes(case)))
        if is_training:
            yield "", _mirrored(boxed)
    else:
        yield "", case


def true_regions(case: Case, side: str) -> dict[str, Floats]:
    outlines, skeleton = labelled_skeleton(case.masks, side, case.affine)
    return {} if skeleton is None else regions_of(outlines, skeleton)


def _mirrored(case: Case) -> Case:
    other = dict(zip(SIDES, SIDES[::-1], strict=True))
    masks = {}
    for name, mask in case.masks.items():
        side, _, rest = name.partition("_")
        masks[f"{other.get(side, side)}_{rest}"] = mask[:, ::-1]
    return replace(case, image=case.image[:, ::-1], masks=masks, side=other[str(case.side)])


def _boxes(case: Case) -> dict[str, Mask]:
    """Return the regions as masks. A leg without labels may show all the same, so it gets none."""
    boxes = {}
    for side in (side for side in SIDES if bones_of(case.masks, side)):
        regions = true_regions(case, side)
        for region in BONES_BY_REGION:
            box = boxes[f"{side}_{region}_box"] = np.zeros(case.image.shape, bool)
            if region in regions:
                box[window_of(regions[region], box.shape, case.affine)] = True
    return boxes
