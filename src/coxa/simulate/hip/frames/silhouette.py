"""The outer silhouette of the ilium and its bony roof, and Graf's construction on it."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from coxa.core.arrays import Floats
from coxa.simulate.hip.frames.curves import bearing_deg, direction, wobble

STEP = 0.02  # between the points of a silhouette
_ILIUM_POINTS = 250
_BASE_PIVOT = 0.9  # how far above the rim the perichondrium has merged with the ilium
_RIM_ARCS = {"angular": (0.04, 0.14), "blunt": (0.14, 0.32), "rounded": (0.32, 0.6)}


@dataclass(frozen=True, eq=False)
class Silhouette:
    """From the iliac wing to the lower limb.

    Attributes:
        rim: The index at which the ilium starts to turn into the roof.
        turning: The index at which the rim's convexity gives way to the roof's concavity.
    """

    path: Floats
    rim: int
    turning: int

    @property
    def ilium(self) -> Floats:
        return self.path[: self.rim + 1]

    @property
    def roof(self) -> Floats:
        return self.path[self.rim :]

    def on_ilium(self, distance: float) -> Floats:
        """Return the point that lies this far cranial of the rim."""
        return self.path[self.rim - round(distance / STEP)]

    def landmarks(self) -> dict[str, Floats]:
        """Return Graf's points. Each line is swung about its pivot until it touches the bone."""
        pivot, limb = self.on_ilium(_BASE_PIVOT), self.path[-1]
        ahead = self.path[self.rim - round(0.5 * _BASE_PIVOT / STEP) :] - pivot
        base = ahead[np.arctan2(ahead[:, 1], ahead[:, 0]).argmin()]
        behind = limb - self.path[self.rim : self.turning + 1]
        roof = behind[np.arctan2(behind[:, 1], behind[:, 0]).argmax()]
        reach, _ = np.linalg.solve(np.column_stack([base, roof]), limb - pivot)
        return {
            "ilium_start": pivot,
            "ilium_end": pivot + reach * base,
            "bony_rim": limb - roof,
            "turning_point": self.path[self.turning],
            "lower_limb": limb,
        }

    @property
    def base_deg(self) -> float:
        points = self.landmarks()
        return bearing_deg(points["ilium_end"] - points["ilium_start"])

    @property
    def alpha_deg(self) -> float:
        points = self.landmarks()
        return bearing_deg(points["lower_limb"] - points["bony_rim"]) - self.base_deg


def draw_silhouette(rng: Generator, alpha_deg: float) -> Silhouette:
    """Return a section through the middle of a roof with about this alpha."""
    ilium, (roof, turning) = _ilium_bearings(rng), _roof_bearings(rng, alpha_deg)
    for _ in range(3):
        silhouette = _traced(ilium, roof, turning)
        roof = roof * alpha_deg / silhouette.alpha_deg
    return silhouette


def off_centre(rng: Generator, middle: Silhouette, severity: float) -> Silhouette:
    """Return a section behind or before the roof's middle, where the ilium is not straight."""
    above = STEP * np.arange(_ILIUM_POINTS, 0, -1)
    onset, width = rng.uniform(0.1, 0.55), rng.uniform(0.15, 0.6)
    bend = (4 + 29 * severity) * np.clip((above - onset) / width, 0, 1)
    if rng.random() < 0.75:  # the gluteal fossa is hollow, and ends in a nose
        ilium = bend - rng.uniform(0, 22) * np.exp(-((above / (onset + 0.1)) ** 2))
    else:
        ilium = -1.25 * bend
    steps = np.diff(middle.roof, axis=0)
    roof = np.degrees(np.arctan2(steps[:, 1], steps[:, 0])) * rng.uniform(0.8, 1.1)
    return _traced(ilium, roof, middle.turning - middle.rim)


def _ilium_bearings(rng: Generator) -> Floats:
    above = STEP * np.arange(_ILIUM_POINTS, 0, -1)
    wing = rng.normal(7, 10) * np.maximum(above - 0.5 - 2.2 * rng.random() ** 1.5, 0)
    lip = max(rng.normal(1, 5), -3) * np.exp(-((above / rng.uniform(0.2, 0.55)) ** 2))
    return wing.clip(-15, 28) - lip + rng.uniform(0, 1.6) * wobble(rng, _ILIUM_POINTS, 12)


def _roof_bearings(rng: Generator, alpha_deg: float) -> tuple[Floats, int]:
    """Return the bearing of each step from the rim to the lower limb, and the turning point."""
    maturity = float(np.clip((alpha_deg - 38) / 30, 0, 1))
    length = rng.uniform(0.68, 1.18) + 0.12 * maturity
    shares = np.array([0.1 + 0.4 * maturity, 0.35, 0.55 - 0.4 * maturity])
    arc = min(rng.uniform(*_RIM_ARCS[rng.choice(list(_RIM_ARCS), p=shares)]), 0.5 * length)
    along = np.arange(STEP / 2, length, STEP)
    if rng.random() < 0.2:  # a bevel, or the notch of a rim that is still ossifying
        arc, bevel = rng.uniform(0.22, 0.42), rng.uniform(0.35, 0.65)
        turned = np.interp(along, [0, 0.05, arc - 0.06, arc], [0, bevel, bevel, 1])
    else:
        turned = np.minimum(along / arc, 1)
    beyond = np.maximum(along - arc, 0) / (length - arc)
    hollow = rng.uniform(0, 0.2 + 0.35 * maturity) * beyond ** rng.uniform(0.8, 2.5)
    rough = rng.uniform(0, 0.07) * wobble(rng, len(along), 7) * np.minimum(4 * beyond, 1)
    return 1.1 * alpha_deg * (turned - hollow + rough), round(arc / STEP)


def _traced(ilium: Floats, roof: Floats, turning: int) -> Silhouette:
    steps = STEP * direction(np.concatenate([ilium, roof]))
    path = np.vstack([np.zeros(2), steps.cumsum(axis=0)])
    return Silhouette(path - path[len(ilium)], len(ilium), len(ilium) + turning)
