"""The five regions of a leg, and the outlines of its bones."""

from collections.abc import Mapping

import numpy as np
from scipy import ndimage

from coxa.anatomy.islands import largest_component
from coxa.core.arrays import Floats, Mask, bounding_box
from coxa.core.structures import FEMORAL_HEAD
from coxa.legs.geometry.landmarks import Skeleton
from coxa.legs.structures import LEG_BONES

_LONG_BONE_MARGIN = 0.03  # of its length


def usual_lateral(side: str) -> Floats:
    """Return the lateral direction in a picture that faces the patient."""
    return np.array([1.0 if side == "left" else -1.0, 0.0])


def bones_of(masks: Mapping[str, Mask], side: str) -> dict[str, Mask]:
    """Return one leg's masks without their prefix, with the head as part of the femur too."""
    bones = {bone: masks[name] for bone in LEG_BONES if (name := f"{side}_{bone}") in masks}
    if {"femur", FEMORAL_HEAD} <= set(bones):
        bones["femur"] = bones["femur"] | bones[FEMORAL_HEAD]
    return bones


def contour(values: Floats) -> Floats:
    """Return the (row, column) places, between pixels, where values cross a half."""
    from skimage.measure import find_contours  # measuring a hip need not wait for it

    return np.concatenate([np.empty((0, 2)), *find_contours(values, 0.5)])


def outline_of(mask: Mask, affine: Floats) -> Floats:
    """Return points on the edge of a mask's largest piece, without its pixels' steps."""
    box = bounding_box(mask, margin=4)
    if box is None:
        return np.empty((0, 2))
    solid = largest_component(mask[box])
    places = contour(ndimage.gaussian_filter(solid.astype(np.float32), 0.8))
    return (places + [part.start for part in box])[:, ::-1] @ affine.T


def regions_of(outlines: Mapping[str, Floats], found: Skeleton) -> dict[str, Floats]:
    """Return the two corners of each region that shows. Those of the joints are square."""
    at, corners, regions = found.points, np.array([[-1], [1]]), {}
    for bone in ("femur", "tibia"):
        if len(outlines.get(bone, ())):
            box = np.array([outlines[bone].min(axis=0), outlines[bone].max(axis=0)])
            regions[bone] = box + corners * _LONG_BONE_MARGIN * np.ptp(box, axis=0).max()
    if found.head is not None and "neck_centre" in at:
        regions["hip"] = at["neck_centre"] + corners * 2.7 * found.head.radius
    if {"femur_knee_centre", "tibia_knee_centre"} <= set(at):
        width = np.linalg.norm(at["lateral_plateau_edge"] - at["medial_plateau_edge"])
        regions["knee"] = (
            at["femur_knee_centre"] + at["tibia_knee_centre"]
        ) / 2 + corners * 0.78 * width
    if "ankle_centre" in at:
        regions["ankle"] = at["ankle_centre"] + corners * 1.4 * found.talus_width
    return regions
