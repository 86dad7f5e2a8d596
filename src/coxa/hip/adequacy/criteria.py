"""The thesis's reasons to reject a sweep (section 5.1), as measured quantities.

Lengths are in radii of the femoral head, so they need no calibration and suit any age.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from coxa.anatomy.head import Sphere
from coxa.core.arrays import Array, Floats, Mask, bounding_box
from coxa.core.structures import FEMORAL_HEAD
from coxa.hip.adequacy.movement import largest_jolt_mm
from coxa.hip.findings import Findings
from coxa.hip.geometry.bone import Bone
from coxa.hip.structures import PELVIS

# Each pair is a bad value and a good one.
_WIDTH = (0.6, 1.6)  # of the bone across the sweep
_HEAD_CLEARANCE = (0.3, 1.1)  # from its centre to the field's edge
_ILIUM_ROOM, _ILIUM_SHOWN, _ROOF_SHOWN = (0.5, 1.5), (0.4, 1.1), (0.25, 0.75)
_JOLT_MM = (1.1, 0.5)

_ROOF_LENGTH = 1.2  # in a usual hip
_RIM_TO_HEAD = 1.3  # radii, along the ilium, in a usual hip
_ADVICE_BY_FACE = (
    ("move the probe cranially", "move the probe caudally"),
    ("use more gel or a standoff", "increase the depth"),
    (
        "move the probe towards the sweep's first slice",
        "move the probe towards the sweep's last slice",
    ),
)


@dataclass(frozen=True)
class Criterion:
    """How well one criterion is met, from 0 to 1, and what to say when it is not."""

    code: str
    score: float
    complaint: str


def grade(value: float, bad: float, good: float) -> float:
    """Return about 0.1 at `bad` and 0.9 at `good`."""
    return 0.5 + 0.5 * math.tanh(2.2 * ((value - bad) / (good - bad) - 0.5))


def view_criteria(
    found: Findings, image: Array, masks: Mapping[str, Mask], affine: Floats
) -> list[Criterion]:
    """Return those criteria of the field of view that can be measured."""
    if not masks:
        return []
    field = _Field(np.array(image.shape[::-1]), affine)
    criteria = list(_cuts(found, masks, field))
    if found.bone is not None:
        criteria.append(_bone_extent(found.bone, _radius(found)))
    elif found.head is not None and len(affine) == 3 and PELVIS in masks:
        width = np.count_nonzero(masks[PELVIS].any(axis=(1, 2))) * affine[2, 2]
        criteria.append(_little_bone(grade(width / found.head.radius, *_WIDTH)))
    if image.ndim == 3 and (hip := bounding_box(reduce(np.logical_or, masks.values()))):
        criteria.append(_movement(largest_jolt_mm(image, affine, hip)))
    return criteria


@dataclass(frozen=True, eq=False)
class _Field:
    """The field of view: its (x, y[, z]) voxels and its affine."""

    size: Array
    affine: Floats

    def clearances(self, point: Floats) -> Floats:
        """Return a point's distance from the low and the high face of each axis, (dims, 2)."""
        index = np.linalg.solve(self.affine, point)
        steps = np.column_stack([index + 0.5, self.size - 0.5 - index])
        return steps * np.linalg.norm(self.affine, axis=0)[:, None]

    def room(self, point: Floats, direction: Floats) -> float:
        """Return how far one can go from a point before leaving the field."""
        axis = int(np.abs(direction).argmax())
        return float(self.clearances(point)[axis, int(direction[axis] > 0)] / abs(direction[axis]))

    def faces_touched(self, mask: Mask | None) -> list[tuple[int, int]]:
        box = None if mask is None else bounding_box(mask)
        return [
            (axis, side)
            for axis, part in enumerate((box or ())[::-1])
            for side, touches in enumerate((part.start == 0, part.stop == self.size[axis]))
            if touches
        ]


def _cuts(found: Findings, masks: Mapping[str, Mask], field: _Field) -> Iterator[Criterion]:
    bone, head = found.bone, found.head
    if head is not None:
        clearances = field.clearances(head.centre) / head.radius
        axis, side = np.unravel_index(clearances.argmin(), clearances.shape)
        is_mirrored = axis == 0 and bone is not None and bone.axes[0, 0] < 0
        yield _head_cut(float(clearances.min()), int(axis), int(side) ^ bool(is_mirrored))
    elif faces := field.faces_touched(masks.get(FEMORAL_HEAD)):
        yield _head_cut(0.0, *faces[-1])

    if bone is not None:
        yield _ilium_cut(field.room(bone.corner, -bone.axes[0]) / _radius(found))
    elif head is not None and (0, 0) in field.faces_touched(masks.get(PELVIS)):
        yield _ilium_cut(_room_beside(head, field))


def _radius(found: Findings) -> float:
    """Return the head's radius or, without a head, what the bone suggests."""
    if found.head is not None:
        return found.head.radius
    assert found.bone is not None
    return found.bone.roof_length / _ROOF_LENGTH


def _room_beside(head: Sphere, field: _Field) -> float:
    return float(field.clearances(head.centre)[0, 0] / head.radius - _RIM_TO_HEAD)


def _head_cut(clearance: float, axis: int, side: int) -> Criterion:
    complaint = f"the femoral head is cut by the field of view; {_ADVICE_BY_FACE[axis][side]}"
    return Criterion("head_cut", grade(clearance, *_HEAD_CLEARANCE), complaint)


def _ilium_cut(room: float) -> Criterion:
    complaint = "the ilium is cut by the field of view; move the probe cranially"
    return Criterion("ilium_cut", grade(room, *_ILIUM_ROOM), complaint)


def _bone_extent(bone: Bone, radius: float) -> Criterion:
    score = grade(bone.roof_length / radius, *_ROOF_SHOWN)
    if len(bone.corner) == 3:
        width = bone.area / float(np.ptp(bone.arc_length))
        score = min(score, grade(width / radius, *_WIDTH))
    else:
        score = min(score, grade(bone.ilium_length / radius, *_ILIUM_SHOWN))
    return _little_bone(score)


def _little_bone(score: float) -> Criterion:
    complaint = "too little bone surface shows; tilt the probe until it faces the ilium squarely"
    return Criterion("little_bone", score, complaint)


def _movement(jolt_mm: float) -> Criterion:
    complaint = (
        f"movement: the picture jumps by {jolt_mm:.1f} mm between slices; "
        "hold the probe and the infant still, and sweep again"
    )
    return Criterion("movement", grade(jolt_mm, *_JOLT_MM), complaint)
