"""How many millimetres of bone and of flesh each ray passes through, in one leg."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from coxa.core.arrays import Box, Floats, Mask
from coxa.simulate.legs.anatomy import Leg

Cut = Callable[[Floats, Floats], Mask]  # whether places (x, y) are kept
_ROWS = np.linspace(-0.25, 1.25, 151)


@dataclass(frozen=True, eq=False)
class Rays:
    """The leg's own x at each column of a picture, and its y at each row."""

    x: Floats
    y: Floats

    def blank(self) -> Floats:
        return np.zeros((len(self.y), len(self.x)), np.float32)

    def ball(self, into: Floats, centre: Floats, radius: float, density: float = 1) -> None:
        box, x, y = self._near(centre - radius, centre + radius)
        squares = radius**2 - (x - centre[0]) ** 2 - (y - centre[1]) ** 2
        np.maximum(into[box], 2 * density * squares.clip(0) ** 0.5, out=into[box])

    def rod(
        self, into: Floats, start: Floats, end: Floats, radius: float, density: float = 1
    ) -> None:
        """Add a cylinder with round ends."""
        box, x, y = self._near(np.minimum(start, end) - radius, np.maximum(start, end) + radius)
        (dx, dy), x, y = (end - start).tolist(), x - float(start[0]), y - float(start[1])
        along = np.clip((x * dx + y * dy) / (dx * dx + dy * dy), 0, 1)
        squares = radius**2 - (x - along * dx) ** 2 - (y - along * dy) ** 2
        np.maximum(into[box], 2 * density * squares.clip(0) ** 0.5, out=into[box])

    def tube(
        self,
        into: Floats,
        middle: Floats,
        radii: Floats,
        cortex: Floats | None = None,
        cut: Cut | None = None,
    ) -> None:
        """Add a nearly upright solid of oval section, given points on its middle from the top down.

        Args:
            cortex: At each point, the thickness of a wall that is several times denser.
        """
        reach = np.array([radii.max(), 0])
        box, x, y = self._near(middle.min(axis=0) - reach, middle.max(axis=0) + reach)

        def by_row(values: Floats) -> Floats:
            return np.interp(y, middle[:, 1], values).astype(np.float32)

        radius, offsets = by_row(radii), (x - by_row(middle[:, 0])) ** 2
        chord = 2 * np.sqrt(np.maximum(radius**2 - offsets, 0))
        if cortex is not None:
            hollow = 2 * np.sqrt(np.maximum((radius - by_row(cortex)) ** 2 - offsets, 0))
            chord = 0.8 * chord + 2.4 * (chord - hollow)
        np.maximum(into[box], chord if cut is None else chord * cut(x, y), out=into[box])

    def _near(self, low: Floats, high: Floats) -> tuple[Box, Floats, Floats]:
        columns, rows = (
            np.flatnonzero((axis >= low[n]) & (axis <= high[n]))
            for n, axis in enumerate((self.x, self.y))
        )
        box = tuple(
            slice(part[0], part[-1] + 1) if len(part) else slice(0) for part in (rows, columns)
        )
        return box, self.x[box[1]][None], self.y[box[0]][:, None]


def labelled_bones(leg: Leg, rays: Rays) -> dict[str, Floats]:
    head = rays.blank()
    rays.ball(head, np.zeros(2), leg.head_radius)
    femur = np.maximum(_femur(leg, rays), head)
    return {
        "femoral_head": head,
        "femur": femur,
        "tibia": _tibia(leg, rays),
        "talus": _talus(leg, rays),
    }


def other_bones(leg: Leg, rays: Rays, to_midline: float) -> Floats:
    """Return the fibula, the patella, the foot and one half of the pelvis."""
    at, size, bones = leg.points, leg.size, rays.blank()
    stations = np.linspace(0, 1, 40)
    fibula = at["fibula_top"] + stations[:, None] * (at["fibula_bottom"] - at["fibula_top"])
    radii = size * np.interp(stations, [0, 0.03, 0.12, 0.85, 0.96, 1], [5, 12, 6, 6, 9, 3])
    rays.tube(bones, fibula, radii, 0.25 * radii)
    rays.ball(bones, at["patella"], 21 * size, 0.4)
    heel = at["ankle_centre"] + [4, 48 * size]
    rays.rod(bones, heel, heel + np.array([12, 30]), 27 * size, 0.7)

    pelvis, joint = rays.blank(), rays.blank()
    for start, end, radius, density in (
        ((-2, -22), (15, -125), 33, 0.5),
        ((-10, -90), (35, -130), 48, 0.25),
        ((-20, -15), (-15, 55), 19, 0.6),
        ((-25, -5), (8 - to_midline / size, 22), 11, 0.8),
        ((-18, 58), (8 - to_midline / size, 42), 9, 0.8),
        ((-25, -40), (-to_midline / size, -110), 20, 0.5),
    ):
        rays.rod(pelvis, size * np.array(start), size * np.array(end), radius * size, density)
    rays.ball(joint, np.zeros(2), leg.head_radius + 4 * size, 0.8)
    return bones + np.maximum(pelvis - joint, 0.3 * pelvis)


def flesh(leg: Leg, rays: Rays) -> Floats:
    knee, ankle, soft = leg.points["tibia_knee_centre"], leg.points["ankle_centre"], rays.blank()
    places = np.array(
        [[-5, -260], [12, 40], knee / 2 + [12, 0], knee, (2 * knee + ankle) / 3, ankle]
    )
    places = np.vstack([places, ankle + np.array([12, 95])])
    heights = np.linspace(places[0, 1], places[-1, 1], 60)
    girths = np.interp(heights, places[:, 1], leg.size * np.array([95, 95, 76, 54, 58, 36, 46]))
    girths = np.convolve(np.pad(girths, 2, "edge"), np.ones(5) / 5, "valid")
    girths *= np.interp(heights, [0, ankle[1]], [leg.flesh, max(leg.flesh**0.4, 1)])
    middles: Floats = np.interp(heights, places[:, 1], places[:, 0])
    rays.tube(soft, np.column_stack([middles, heights]), girths)
    return soft


def _femur(leg: Leg, rays: Rays) -> Floats:
    at, size, width, bone = leg.points, leg.size, leg.knee_width, rays.blank()
    notch, across, down = _joint(leg, "femur_knee_centre", "condyle")

    def above_notch(x: Floats, y: Floats) -> Mask:
        aside, below = _in_joint(x, y, notch, across, down)
        return below < np.where(np.abs(aside) < 0.2 * width, aside**2 * 2.2 / width, -0.13 * width)

    stations = _ROWS[_ROWS >= 0]
    places = [0, 0.06, 0.2, 0.55, 0.74, 0.86, 0.93, 0.97]
    radii = _smooth(
        stations, places, [20, 19, 14.5, 13.5, 16, 22, 0.4 * width / size, 0.45 * width / size]
    )
    cortex = _smooth(stations, [0, 0.2, 0.6, 0.9], [2, 6.5, 5.5, 1])
    rays.tube(bone, leg.shaft("femur", stations), size * radii, size * cortex, above_notch)
    for side in ("medial", "lateral"):
        rays.ball(bone, at[f"{side}_condyle"], leg.condyle_radius, 1.5)
    neck = at["femur_top"]
    bulge = (neck + at["trochanter"]) / 2 + [4 * size, 10 * size]
    rays.rod(bone, np.zeros(2), neck, 0.68 * leg.head_radius, 1.2)
    rays.rod(bone, neck, bulge, 18 * size)
    rays.rod(bone, bulge, at["trochanter"], leg.tip_radius, 1.4)
    rays.ball(bone, neck + size * np.array([-20, 34]), 8 * size)
    return bone


def _tibia(leg: Leg, rays: Rays) -> Floats:
    size, bone = leg.size, rays.blank()
    plateau, plafond = (
        _joint(leg, "tibia_knee_centre", "plateau"),
        _joint(leg, "ankle_centre", "plafond"),
    )

    def between_joints(x: Floats, y: Floats) -> Mask:
        return (_in_joint(x, y, *plateau)[1] > 0) & (_in_joint(x, y, *plafond)[1] < 0)

    half = leg.plateau_width / 2 / size * abs(plateau[1][0])
    places = [0.045, 0.1, 0.2, 0.4, 0.7, 0.85, 0.96]
    radii = _smooth(_ROWS, places, [half, 27, 17, 13, 11.5, 14, 22])
    cortex = _smooth(_ROWS, [0.05, 0.3, 0.7, 0.95], [1, 5, 4.5, 1])
    rays.tube(bone, leg.shaft("tibia", _ROWS), size * radii, size * cortex, between_joints)
    for sign in (-1, 1):
        rays.ball(bone, plateau[0] + size * (4.5 * sign * plateau[1] + plateau[2]), 4 * size, 3)
    malleolus = plafond[0] - 23.5 * size * plafond[1]
    rays.rod(
        bone, malleolus - 9 * size * plafond[2], malleolus + 9 * size * plafond[2], 6 * size, 2
    )
    return bone


def _talus(leg: Leg, rays: Rays) -> Floats:
    size, bone = leg.size, rays.blank()
    ankle, across, down = _joint(leg, "ankle_centre", "plafond")
    depths = size * np.linspace(-5, 32, 20)
    radii = size * np.interp(depths / size, [20, 26, 32], [15, 18, 12])
    rays.tube(
        bone,
        ankle + depths[:, None] * down,
        radii,
        radii / 7,
        lambda x, y: _in_joint(x, y, ankle, across, down)[1] > 3 * size,
    )
    return bone


def _joint(leg: Leg, centre: str, line: str) -> tuple[Floats, Floats, Floats]:
    """Return a joint's centre, and the directions along its line and down from it."""
    across = leg.points[f"lateral_{line}"] - leg.points[f"medial_{line}"]
    across = across / np.linalg.norm(across)
    return leg.points[centre], across, np.array([-across[1], across[0]])


def _in_joint(x: Floats, y: Floats, centre: Floats, *axes: Floats) -> list[Floats]:
    return [(x - float(centre[0])) * float(a) + (y - float(centre[1])) * float(b) for a, b in axes]


def _smooth(stations: Floats, places: Sequence[float], values: Sequence[float]) -> Floats:
    return np.mean([np.interp(stations + shift, places, values) for shift in (-0.015, 0, 0.015)], 0)
