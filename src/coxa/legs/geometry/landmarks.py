"""A leg's landmarks, from points on the outlines of its bones. The femur's includes its head."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from coxa.anatomy.head import Edge, Sphere
from coxa.core.arrays import Floats
from coxa.core.errors import UnmeasurableError

Points = dict[str, Floats]

_SHAFT_STATIONS = {"top": 0.25, "bottom": 0.75}  # of the bone's length
_MIN_FLARE = 1.7  # a knee is at least so many shafts wide
_MIN_SLENDERNESS = 4.0
_SOFTNESS = 0.006  # of a knee's width: points so near an extreme share in it
_NECK_REACH = 1.3  # radii from the head's centre
_MIN_POINTS = 12
_CONDYLES = ("medial_condyle", "lateral_condyle", "femur_knee_centre")
_PLATEAU = (
    "medial_plateau", "lateral_plateau", "medial_plateau_edge", "lateral_plateau_edge",
    "tibia_knee_centre",
)  # fmt: skip
_JOINTS = {
    "hip": ("hip_centre", "head_top", "neck_centre", "trochanter_tip"),
    "knee": _CONDYLES + _PLATEAU,
    "ankle": ("medial_plafond", "lateral_plafond", "ankle_centre"),
}


@dataclass(eq=False)
class Skeleton:
    """What was found of one leg, and for each landmark that was not, why."""

    points: Points = field(default_factory=dict)
    gaps: dict[str, str] = field(default_factory=dict)
    head: Sphere | None = None
    talus_width: float = 0.0

    def attempt(self, find: Callable[[], list[Floats]], *names: str) -> None:
        try:
            self.points |= dict(zip(names, find(), strict=True))
        except UnmeasurableError as error:
            self.gaps |= dict.fromkeys(names, str(error))

    def lose(self, joint: str, reason: str) -> None:
        self.points = {name: at for name, at in self.points.items() if name not in _JOINTS[joint]}
        self.gaps |= dict.fromkeys(_JOINTS[joint], reason)


def find_skeleton(outlines: Mapping[str, Floats], lateral: Floats, extent: Floats) -> Skeleton:
    """Return the landmarks of the joints that show whole.

    Args:
        lateral: A direction that is roughly lateral, for when the head does not say which is.
        extent: The picture's width and height.
    """
    finder = _Finder(outlines, lateral, extent)
    found = finder.found
    for bone in ("femur", "tibia"):
        found.attempt(
            partial(finder.shaft, bone), *(f"{bone}_shaft_{end}" for end in _SHAFT_STATIONS)
        )
    found.attempt(finder.condyles, *_CONDYLES)
    found.attempt(finder.head, "hip_centre", "head_top")
    found.attempt(finder.neck, "neck_centre")
    found.attempt(finder.trochanter, "trochanter_tip")
    found.attempt(finder.plateau, *_PLATEAU)
    found.attempt(finder.plafond, *_JOINTS["ankle"])
    return found


class _Finder:
    """Each method works in a bone's axes, x lateral and y distal, and returns picture points."""

    def __init__(self, outlines: Mapping[str, Floats], lateral: Floats, extent: Floats) -> None:
        self.outlines = {name: own for name, own in outlines.items() if len(own) >= _MIN_POINTS}
        self.extent, self.found = extent, Skeleton()
        order = ("femoral_head", "femur", "tibia", "talus")
        middles = {
            name: (own.min(axis=0) + own.max(axis=0)) / 2
            for name in order
            if (own := self.outlines.get(name)) is not None
        }
        places = list(middles.values())
        self.distal = places[-1] - places[0] if len(places) > 1 else np.array([0, 1.0])
        self.lateral = lateral
        if {"femoral_head", "femur"} <= set(middles):  # the head lies medial of the shaft
            across, _ = self._axes_along(np.linalg.eigh(np.cov(self.outlines["femur"].T))[1][:, 1])
            upper = self.outlines["femur"][np.argsort(self.outlines["femur"] @ self.distal)]
            self.lateral = across * (across @ (upper[: len(upper) // 2].mean(0) - places[0]))

    def shaft(self, bone: str) -> list[Floats]:
        """Return two points on a whole shaft's axis. It is bowed, so a part would give others."""
        self._whole(bone, self._outline(bone), margin=0.008)
        return list(self._shaft(bone)[0])

    def condyles(self) -> list[Floats]:
        end, width, axes = self._knee_end("femur", 1)
        middle = (end[:, 0].min() + end[:, 0].max()) / 2
        halves = [end[sign * (end[:, 0] - middle) > 0.08 * width] for sign in (-1, 1)]
        down: Floats = np.array([0, 1.0])
        for _ in range(4):  # the line that touches both
            medial, lateral = (_extreme(half, down, _SOFTNESS * width) for half in halves)
            across, down = _line_axes(medial, lateral)
        along, height = ((end - medial) @ np.array([across, -down]).T).T
        is_between = (
            (along > 0) & (along < np.linalg.norm(lateral - medial)) & (height < 0.3 * width)
        )
        notch = _extreme(end[is_between], -down, _SOFTNESS * width)
        return self._whole("knee", np.array([medial, lateral, notch]) @ axes)

    def plateau(self) -> list[Floats]:
        end, width, axes = self._knee_end("tibia", -1)
        aside = (end[:, 0] - (end[:, 0].min() + end[:, 0].max()) / 2) / width
        medial, lateral = (
            _surface(end[np.abs(aside - offset) < 0.11], -1, 0.08 * width)
            for offset in (-0.27, 0.27)
        )
        across, down = _line_axes(medial, lateral)
        rim = end[(end - medial) @ down < 0.1 * width]
        edges = [
            medial + across * (across @ (_extreme(rim, sign * across, _SOFTNESS * width) - medial))
            for sign in (-1, 1)
        ]
        return self._whole("knee", np.array([medial, lateral, *edges, np.mean(edges, 0)]) @ axes)

    def plafond(self) -> list[Floats]:
        _, _, axes = self._shaft("tibia")
        tibia, talus = self._outline("tibia") @ axes.T, self._outline("talus", "ankle") @ axes.T
        dome = talus[talus[:, 1] < talus[:, 1].min() + 0.35 * np.ptp(talus[:, 0])]
        width, middle = np.ptp(dome[:, 0]), (dome[:, 0].min() + dome[:, 0].max()) / 2
        roof = tibia[np.abs(tibia[:, 1] - dome[:, 1].min()) < 0.45 * width]
        medial, lateral = (
            _surface(roof[np.abs(roof[:, 0] - middle - offset) < 0.16 * width], 1, 0.2 * width)
            for offset in (-0.24 * width, 0.24 * width)
        )
        across, _ = _line_axes(medial, lateral)
        sides = [_extreme(dome, sign * across, 0.02 * width) for sign in (-1, 1)]
        centre = medial + across * (across @ (np.mean(sides, axis=0) - medial))
        self.found.talus_width = float(width)
        return self._whole("ankle", np.array([medial, lateral, centre]) @ axes)

    def head(self) -> list[Floats]:
        edge = Edge(self._outline("femoral_head", "hip"))
        head = edge.sphere()
        for _ in range(5):  # where the label crosses the neck, it need not be round
            misses = edge.misses(head) / head.radius
            head = edge.sphere(1 / (1 + (misses / 0.04) ** 4))
        if np.median(misses) > 0.06:
            raise UnmeasurableError("the femoral head is not round")
        self._whole("hip", head.centre + head.radius * np.array([[-1, -1], [1, 1]]), margin=0)
        self.found.head = head
        return [head.centre, head.centre - head.radius * self._mechanical_axes(head)[1]]

    def neck(self) -> list[Floats]:
        """Return the middle of the arc in which a circle around the head crosses the neck."""
        head, offsets = self._around_head()
        distances = np.linalg.norm(offsets, axis=1)
        crossing = offsets[np.abs(distances / head.radius - _NECK_REACH) < 0.08]
        is_upper = crossing @ (crossing.sum(axis=0)[::-1] * [1, -1]) > 0
        if is_upper.all() or not is_upper.any():
            raise UnmeasurableError("the femur's neck was not found")
        return [head.centre + (crossing[is_upper].mean(0) + crossing[~is_upper].mean(0)) / 2]

    def trochanter(self) -> list[Floats]:
        head, offsets = self._around_head()
        lateral, distal = self._mechanical_axes(head)
        beyond = offsets[
            (offsets @ lateral > 1.5 * head.radius) & (offsets @ distal < 2 * head.radius)
        ]
        return self._whole(
            "hip", head.centre + _extreme(beyond, -distal, 0.012 * head.radius)[None]
        )

    def _around_head(self) -> tuple[Sphere, Floats]:
        if self.found.head is None:
            raise UnmeasurableError(self.found.gaps["hip_centre"])
        return self.found.head, self._outline("femur") - self.found.head.centre

    def _mechanical_axes(self, head: Sphere) -> Floats:
        knee = self.found.points.get("femur_knee_centre")
        return self._axes_along(self.distal if knee is None else knee - head.centre)

    def _shaft(self, bone: str) -> tuple[Floats, float, Floats]:
        """Return two points on the middle of a long bone, its width there, and its axes."""
        outline = self._outline(bone)
        direction = np.linalg.eigh(np.cov(outline.T))[1][:, 1]
        for _ in range(2):
            axes = self._axes_along(direction)
            own = outline @ axes.T
            length = np.ptp(own[:, 1])
            share = (own[:, 1] - own[:, 1].min()) / length
            walls = np.array(
                [_walls(own[np.abs(share - at) < 0.04], bone) for at in _SHAFT_STATIONS.values()]
            )
            middles = walls.mean(axis=1) @ axes
            direction = middles[1] - middles[0]
        width = float(np.ptp(walls[..., 0], axis=1).min())
        if length < _MIN_SLENDERNESS * width:
            raise UnmeasurableError(f"too little of the {bone}'s shaft shows")
        return middles, width, self._axes_along(direction)

    def _knee_end(self, bone: str, sign: int) -> tuple[Floats, float, Floats]:
        """Return the points of a bone's distal (1) or proximal (-1) end, its width and its axes."""
        _, shaft_width, axes = self._shaft(bone)
        own = self._outline(bone) @ axes.T
        end = own[sign * own[:, 1] > (sign * own[:, 1]).max() - 1.3 * shaft_width]
        width = float(np.ptp(end[:, 0]))
        if width < _MIN_FLARE * shaft_width:
            raise UnmeasurableError(f"the knee is cut off, or the {bone} does not reach it")
        self._whole("knee", end @ axes)
        return end, width, axes

    def _axes_along(self, direction: Floats) -> Floats:
        distal = direction / np.linalg.norm(direction) * (1 if direction @ self.distal >= 0 else -1)
        across = distal[::-1] * [1, -1]
        return np.array([across if across @ self.lateral >= 0 else -across, distal])

    def _outline(self, bone: str, joint: str | None = None) -> Floats:
        if bone not in self.outlines:
            cause = f"no {bone.replace('_', ' ')} was found"
            raise UnmeasurableError(
                f"the {joint} is missing or cut off: {cause}" if joint else cause
            )
        return self.outlines[bone]

    def _whole(self, joint: str, points: Floats, margin: float = 0.004) -> list[Floats]:
        if np.minimum(points, self.extent - points).min() < margin * self.extent.max():
            raise UnmeasurableError(f"the {joint} is cut off by the edge of the picture")
        return list(points)


def _walls(slab: Floats, bone: str) -> list[Floats]:
    if len(slab) < 2 or not np.ptp(slab[:, 0]):
        raise UnmeasurableError(f"the {bone}'s shaft is broken off")
    is_medial = slab[:, 0] < (slab[:, 0].min() + slab[:, 0].max()) / 2
    return [slab[is_medial].mean(axis=0), slab[~is_medial].mean(axis=0)]


def _extreme(points: Floats, direction: Floats, softness: float) -> Floats:
    """Return the farthest point in a direction, averaged with those nearly as far."""
    reach = _some(points) @ direction
    return np.average(points, axis=0, weights=np.exp((reach - reach.max()) / softness))


def _surface(band: Floats, sign: int, depth: float) -> Floats:
    """Return the middle of the distal (1) or proximal (-1) surface in a band across a bone."""
    reach = sign * _some(band)[:, 1]
    return band[reach > reach.max() - depth].mean(axis=0)


def _line_axes(medial: Floats, lateral: Floats) -> tuple[Floats, Floats]:
    across = (lateral - medial) / np.linalg.norm(lateral - medial)
    return across, across[::-1] * [-1, 1]


def _some(points: Floats) -> Floats:
    if len(points) == 0:
        raise UnmeasurableError("a joint's outline does not have the usual shape")
    return points
