"""Graf's angles from three landmarks and the masks around them, after Hu et al. (2022)."""

import math
from collections.abc import Mapping

import numpy as np

from coxa.anatomy.islands import largest_component
from coxa.core.arrays import Floats, Mask, points_of
from coxa.core.errors import UnmeasurableError
from coxa.hip.geometry.bone import Bone
from coxa.hip.geometry.joint import angle_deg
from coxa.hip.structures import BONY_ROOF, FLAT_ILIUM, LABRUM, LABRUM_SPOT, LIMB_SPOT, RIM_SPOT

_END = 0.04  # of a mask's points make up its end
_BELOW_RIM = (0.2, 0.5)  # of the way to the lower limb: where the roof's line touches the bone


def split_at_rim(pelvis: Mask, bone: Bone, affine: Floats) -> tuple[Mask, Mask]:
    """Return a frame's flat ilium and its bony roof."""
    half = math.radians(bone.alpha_deg) / 2
    roof = np.zeros_like(pelvis)
    roof[pelvis] = (
        bone.in_section(points_of(pelvis) @ affine.T) @ [math.cos(half), math.sin(half)] > 0
    )
    return pelvis & ~roof, roof


def spots_of_masks(masks: Mapping[str, Mask], affine: Floats) -> dict[str, Floats]:
    """Infer the landmarks: the ilium's end, the roof's far end and the labrum's centre."""
    ilium, roof = (_points(masks, name, affine) for name in (FLAT_ILIUM, BONY_ROOF))
    rim = _end(ilium, _long_axis(ilium, roof.mean(axis=0)))
    spots = {RIM_SPOT: rim, LIMB_SPOT: _end(roof, -_long_axis(roof, rim))}
    if LABRUM in masks and masks[LABRUM].any():
        spots[LABRUM_SPOT] = _points(masks, LABRUM, affine).mean(axis=0)
    return spots


def angles_by_spots(
    spots: Mapping[str, Floats], masks: Mapping[str, Mask], affine: Floats
) -> dict[str, float]:
    """Return alpha and, given the labrum's centre, beta.

    Raises:
        UnmeasurableError: A mask or a landmark is missing.
    """
    if not {RIM_SPOT, LIMB_SPOT} <= set(spots):
        raise UnmeasurableError("the bony rim or the lower limb was not found")
    rim, limb = spots[RIM_SPOT], spots[LIMB_SPOT]
    baseline = _long_axis(_points(masks, FLAT_ILIUM, affine), limb)
    roof = _points(masks, BONY_ROOF, affine)
    share = (roof - rim) @ (limb - rim) / max(np.sum((limb - rim) ** 2), 1e-9)
    touched = roof[(share > _BELOW_RIM[0]) & (share < _BELOW_RIM[1])]
    angles = {"alpha_deg": angle_deg(baseline, limb - (touched.mean(0) if len(touched) else rim))}
    if LABRUM_SPOT in spots:
        angles["beta_deg"] = angle_deg(baseline, spots[LABRUM_SPOT] - rim)
    return angles


def _points(masks: Mapping[str, Mask], name: str, affine: Floats) -> Floats:
    points = points_of(largest_component(masks[name])) @ affine.T
    if len(points) < 3:
        raise UnmeasurableError(f"the {name} was not found")
    return points


def _long_axis(points: Floats, towards: Floats) -> Floats:
    axis = np.linalg.eigh(np.cov(points.T))[1][:, -1]
    return axis if axis @ (towards - points.mean(axis=0)) >= 0 else -axis


def _end(points: Floats, direction: Floats) -> Floats:
    reach = points @ direction
    return points[reach >= np.quantile(reach, 1 - _END)].mean(axis=0)
