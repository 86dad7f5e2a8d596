"""What the bone and the head say together."""

import math

import numpy as np

from coxa.anatomy.head import Sphere
from coxa.core.arrays import Floats
from coxa.core.errors import UnmeasurableError
from coxa.hip.geometry.bone import Bone

DECENTRED_BELOW = 0.33  # Morin's limit for d/D


def orient(bone: Bone, head: Sphere) -> Bone:
    """Decide which of the bone's two surfaces is the ilium.

    The ilium lies flatter, is longer, and points at the head. Each sign can mislead (a turned
    picture, a cut ilium, a dislocated head), so two of the three decide.
    """
    other = bone.swapped()
    signs = (
        abs(bone.axes[1, 1]) >= abs(other.axes[1, 1]),
        bone.ilium_length >= bone.roof_length,
        bone.in_section(head.centre)[0] >= other.in_section(head.centre)[0],
    )
    return bone if sum(map(bool, signs)) >= 2 else other


def covered_share(depth: float, head: Sphere) -> float:
    """Return d/D, given how far medial of the ilium the head's centre lies."""
    return float(np.clip((depth + head.radius) / (2 * head.radius), 0, 1))


def coverage_percent(depth: float, head: Sphere) -> float:
    """Return the share of the head medial of the ilium: of its diameter in 2D, its volume in 3D."""
    share = covered_share(depth, head)
    return 100 * (share if len(head.centre) == 2 else share**2 * (3 - 2 * share))


def is_decentred(bone: Bone, head: Sphere) -> bool:
    """Return whether the head has left the socket, outwards or upwards."""
    share = covered_share(bone.depth_below_ilium(head.centre), head)
    return bool(share < DECENTRED_BELOW or bone.in_section(head.centre)[0] < 0)


def angle_deg(first: Floats, second: Floats) -> float:
    """Return the angle between two directions.

    Raises:
        UnmeasurableError: A direction has no length.
    """
    lengths = np.linalg.norm(first) * np.linalg.norm(second)
    if lengths < 1e-9:
        raise UnmeasurableError("two landmarks lie on the same spot")
    return math.degrees(math.acos(np.clip(first @ second / lengths, -1, 1)))


def labrum_centre(bone: Bone, labrum: Floats) -> Floats:
    """Return the centre of the labrum's points; in 3D, of those near the central section, in it."""
    if labrum.shape[1] == 3:
        off_centre = np.abs((labrum - bone.corner) @ bone.axes[2])
        labrum = labrum[off_centre <= np.quantile(off_centre, 0.2)]
    return bone.at(*bone.in_section(labrum.mean(axis=0)))
