"""One hip as its close-ups show it together: its points, its head, and how sure they are."""

import contextlib
import math
from collections.abc import Sequence
from functools import cached_property
from statistics import fmean

import numpy as np

from coxa.anatomy.head import Sphere, fit_head
from coxa.core.arrays import Floats
from coxa.core.errors import UnmeasurableError
from coxa.core.structures import FEMORAL_HEAD
from coxa.hip import structures as names
from coxa.hip.frames.close_up import CloseUp, graf_points, mean_point
from coxa.hip.frames.window import Place
from coxa.hip.geometry.joint import angle_deg

SHOWS = 0.65  # the peak probability of a small structure that counts as seen
_MIN_HEAD_CERTAINTY = 0.7
_WING_RADII, _MIN_WING_RADII = (1.6, 0.55), 0.4  # above the rim: from, to, and how much of that
_HEAD_RADII = (0.7, 1.4)  # over the radius that the hip as a whole suggests


class Sighting:
    def __init__(self, place: Place, close_ups: Sequence[CloseUp]) -> None:
        self.place, self.close_ups = place, close_ups
        self._certainties: dict[str, float] = {}

    def certainty(self, name: str) -> float:
        if name not in self._certainties:
            self._certainties[name] = fmean(seen.certainty(name) for seen in self.close_ups)
        return self._certainties[name]

    def peak(self, name: str) -> float:
        return fmean(seen.peak(name) for seen in self.close_ups)

    def has_learnt(self, name: str) -> bool:
        return name in self.close_ups[0].maps

    @cached_property
    def points(self) -> dict[str, Floats]:
        """Graf's points, as far as they were found. The labrum is there only if it shows."""
        points = graf_points(self.close_ups, self.place.radius)
        labrum = mean_point(self.close_ups, names.LABRUM)
        if labrum is not None and self.peak(names.LABRUM) > SHOWS:
            points["labrum"] = labrum
        return points

    @cached_property
    def head(self) -> Sphere | None:
        """The circle of the femoral head, if it is drawn surely and suits the hip's size."""
        seen = self.close_ups[0]
        if self.certainty(FEMORAL_HEAD) > _MIN_HEAD_CERTAINTY:
            with contextlib.suppress(UnmeasurableError):
                circle = fit_head(seen.maps[FEMORAL_HEAD][::2, ::2] > 0.5, 2 * np.eye(2))
                head = Sphere(seen.window.to_frame(circle.centre), circle.radius * seen.window.step)
                if _HEAD_RADII[0] < head.radius / self.place.radius < _HEAD_RADII[1]:
                    return head
        return None

    @cached_property
    def rough_head(self) -> Sphere | None:
        """Its circle or else, where it shows but is not round, one of the usual size on it."""
        centre = mean_point(self.close_ups[:1], FEMORAL_HEAD) if self.head is None else None
        if centre is None or self.certainty(FEMORAL_HEAD) < _MIN_HEAD_CERTAINTY:
            return self.head
        return Sphere(centre, self.place.radius)

    @cached_property
    def alpha_spread_deg(self) -> float:
        """How far the close-ups' alphas lie apart."""
        pairs = [[seen.line(name) for name in names.LINES] for seen in self.close_ups]
        alphas = [
            angle_deg(base.direction, roof.direction) for base, roof in pairs if base and roof
        ]
        return max(alphas) - min(alphas) if alphas else 0.0

    @property
    def tilt_deg(self) -> float:
        """The base line's angle to the probe's face: positive if its cranial end is the nearer."""
        caudal, medial = self.place.axes @ (self.points["ilium_end"] - self.points["ilium_start"])
        return math.degrees(math.atan2(medial, caudal))

    @property
    def ilium_radii(self) -> float:
        """How much of the ilium shows above the rim."""
        seen = self.close_ups[0]
        columns = np.flatnonzero(seen.maps[names.PELVIS].max(axis=0) > 0.5)
        rim = seen.window.to_pixels(self.points["ilium_end"])[0]
        return float(rim - columns.min(initial=round(rim))) * seen.window.step / self.place.radius

    @cached_property
    def wing_deg(self) -> float:
        """The same angle of the ilium above the base line's pivot, as far as that shows."""
        seen, radius = self.close_ups[0], self.place.radius / self.close_ups[0].window.step
        rim = seen.window.to_pixels(self.points["ilium_end"])[0]
        first, last = (max(round(rim - above * radius), 0) for above in _WING_RADII)
        wing = seen.maps[names.PELVIS][:, first:last]
        wing = wing * (wing > 0.5)
        columns = np.flatnonzero(wing.sum(axis=0) > 1)
        if len(columns) < _MIN_WING_RADII * radius:
            return self.tilt_deg
        rows = np.arange(len(wing)) @ wing[:, columns] / wing[:, columns].sum(axis=0)
        return math.degrees(math.atan(np.polyfit(columns, rows, 1)[0]))
