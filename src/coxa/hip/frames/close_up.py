"""What the close-up network draws of one hip, and Graf's points from a few such drawings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from coxa.core.arrays import Floats
from coxa.hip import structures as names
from coxa.hip.frames.maps import DISC_RADIUS, Blob, certainty, main_blob
from coxa.hip.frames.window import Place, Window

_BASE_LENGTH = 0.9  # radii, from the top of the cartilage roof to the roof line
_MIN_LINE_PIXELS = 20
_MIN_CROSSING = 0.1  # the sine of the least angle at which two lines meet anywhere near
_MIN_ROOF_SHARE = 0.3  # of the roof line lies between its point of contact and the lower limb


@dataclass(frozen=True, eq=False)
class Line:
    """A straight line in the frame.

    Attributes:
        direction: A unit vector that points away from the iliac wing.
        blur: How broadly it is drawn, in the network's pixels.
    """

    point: Floats
    direction: Floats
    blur: float

    def nearest(self, point: Floats) -> Floats:
        return self.point + self.direction * (self.direction @ (point - self.point))

    def crossing(self, other: Line) -> Floats | None:
        both = np.column_stack([self.direction, -other.direction])
        if abs(np.linalg.det(both)) < _MIN_CROSSING:
            return None
        return self.point + self.direction * np.linalg.solve(both, other.point - self.point)[0]


@dataclass(frozen=True, eq=False)
class CloseUp:
    window: Window
    maps: Mapping[str, Floats]
    _blobs: dict[str, Blob | None] = field(default_factory=dict)

    def blob(self, name: str) -> Blob | None:
        if name not in self._blobs:
            self._blobs[name] = main_blob(self.maps[name]) if name in self.maps else None
        return self._blobs[name]

    def certainty(self, name: str) -> float:
        return certainty(self.maps[name][::2, ::2]) if name in self.maps else 0.0

    def peak(self, name: str) -> float:
        return float(self.maps[name].max()) if name in self.maps else 0.0

    def place(self, view: str) -> Place:
        """Return the place that a view's disc marks."""
        disc, window = self.blob(view), self.window
        assert disc is not None
        return Place(
            window.to_frame(disc.centre), window.axes, disc.radius * window.step / DISC_RADIUS
        )

    def line(self, name: str) -> Line | None:
        blob = self.blob(name)
        if blob is None or len(blob.pixels) < _MIN_LINE_PIXELS:
            return None
        direction, blur = blob.axis()
        direction = direction * np.sign(direction @ [1, 0.7])
        return Line(self.window.to_frame(blob.centre), direction @ self.window.axes, blur)


def mean_line(close_ups: Sequence[CloseUp], name: str) -> Line | None:
    """Return a line's mean, if every close-up has it."""
    lines = [line for seen in close_ups if (line := seen.line(name))]
    if len(lines) < len(close_ups):
        return None
    direction = np.mean([line.direction for line in lines], axis=0)
    point = np.mean([line.point for line in lines], axis=0)
    return Line(point, direction / np.linalg.norm(direction), max(line.blur for line in lines))


def mean_point(close_ups: Sequence[CloseUp], name: str) -> Floats | None:
    """Return the median of a spot's or a structure's centres."""
    centres = [seen.window.to_frame(blob.centre) for seen in close_ups if (blob := seen.blob(name))]
    return np.median(centres, axis=0) if centres else None


def graf_points(close_ups: Sequence[CloseUp], radius: float) -> dict[str, Floats]:
    """Return the points that redraw the base line and the roof line, as far as those were found.

    A line's direction comes from all its length. Its spots only say where on it the points lie.
    """
    base, roof = mean_line(close_ups, names.BASE_LINE), mean_line(close_ups, names.ROOF_LINE)
    if base is None:
        return {}
    limb, apex = mean_point(close_ups, names.LIMB_SPOT), base.crossing(roof) if roof else None
    end = base.point + base.direction * _BASE_LENGTH * radius / 2 if apex is None else apex
    points = {"ilium_start": end - _BASE_LENGTH * radius * base.direction, "ilium_end": end}
    if roof is None or apex is None or limb is None:
        return points
    length = float(roof.direction @ (limb - apex))
    if length <= 0:
        return points
    rim, turning = (mean_point(close_ups, name) for name in (names.RIM_SPOT, names.TURNING_SPOT))
    contact = 0 if rim is None else roof.direction @ (rim - apex)
    rim = apex + roof.direction * np.clip(contact, 0, (1 - _MIN_ROOF_SHARE) * length)
    return points | {
        "bony_rim": rim,
        "turning_point": rim if turning is None else turning,
        "lower_limb": roof.nearest(limb),
    }
