"""Whether what the networks found can be an infant's hip at all.

A network draws something on any picture. These checks keep that from becoming a number.
"""

import math

import numpy as np

from coxa.hip.findings import Findings
from coxa.subject.reading import Reason

_HEAD_RADIUS_MM = (4.0, 16.0)
_MAX_TILT_DEG = 25.0
_MAX_ALPHA_DEG = 85.0
_MAX_STRAY_SHARE = 0.2
_ROOF_CLEARANCE = (0.7, 1.8)  # from the roof's line to the head's centre, in radii
_MAX_RIM_TO_HEAD = 2.4  # radii
_MAX_OFF_CENTRE = 1.0  # radii, along the rim


def implausibility(found: Findings, is_calibrated: bool) -> Reason | None:
    """Return what is wrong with the findings, or None."""
    bone, head = found.bone, found.head
    if bone is None:
        return None
    if bone.axes[1, 1] < 0 or abs(bone.axes[0, 0]) < math.cos(math.radians(_MAX_TILT_DEG)):
        return Reason(
            "ilium_off_axis",
            "the ilium does not run along the probe; use the coronal view, or check --axes",
        )
    if bone.alpha_deg > _MAX_ALPHA_DEG:
        return Reason(
            "roof_too_steep", "the bone found bends more than a bony roof can; use the coronal view"
        )
    if bone.stray_share > _MAX_STRAY_SHARE:
        return Reason(
            "scattered_bone",
            "bone was found in several separate places; use the coronal view, or check --axes",
        )
    if head is None:
        return None
    if is_calibrated and not _HEAD_RADIUS_MM[0] < head.radius < _HEAD_RADIUS_MM[1]:
        return Reason(
            "head_size",
            f"a femoral head of radius {head.radius:.1f} mm is not an infant's; check the spacing",
        )
    offset = (head.centre - bone.corner) / head.radius
    clearance = -offset @ bone.swapped().axes[1]
    if (
        not _ROOF_CLEARANCE[0] < clearance < _ROOF_CLEARANCE[1]
        or np.linalg.norm(offset) > _MAX_RIM_TO_HEAD
        or np.any(np.abs(bone.axes[2:] @ offset) > _MAX_OFF_CENTRE)
    ):
        return Reason(
            "head_outside_socket",
            "the femoral head found does not lie in the socket: not a hip, or a dislocated one",
        )
    return None
