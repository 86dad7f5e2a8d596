"""What stays the same in every frame of one hip: its bone, its head and its labrum."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from coxa.core.arrays import Floats
from coxa.simulate.hip.frames.curves import bearing_deg, direction
from coxa.simulate.hip.frames.silhouette import Silhouette, draw_silhouette

# For each seating of the head: the depth of its centre below the base line, its clearance from
# the bone, and how far round it from the rim the labrum lies, in degrees.
_SEATINGS = {
    "D": ((-0.65, -0.38), (0.05, 0.35), (35, 70)),
    "III": ((-1.15, -0.55), (0.08, 0.4), (60, 100)),
    "IV": ((-1.6, -0.95), (0.22, 0.5), (0, 38)),
}
_LEAST_CENTRED_DEPTH = -0.3
_LABRUM_RADIUS = 1.11  # from the head's centre


@dataclass(frozen=True, eq=False)
class Hip:
    """One hip's anatomy in the standard plane.

    Attributes:
        head: Its centre.
        labrum_deg: The labrum's bearing from there, between 90 (medial) and 270 (lateral).
        seating: `centred`, or the decentred type: D, III or IV.
        nucleus: The radius of the head's ossific nucleus, or 0.
    """

    bone: Silhouette
    head: Floats
    labrum_deg: float
    seating: str
    radius_mm: float
    nucleus: float

    @property
    def labrum(self) -> Floats:
        return self.head + _LABRUM_RADIUS * direction(self.labrum_deg)

    def truth(self) -> dict[str, float]:
        """Return the measures of the standard plane."""
        points, base_deg = self.bone.landmarks(), self.bone.base_deg
        depth = (self.head - points["ilium_start"]) @ direction(base_deg + 90)
        cartilage_deg = bearing_deg(self.labrum - points["turning_point"])
        return {
            "true_alpha_deg": self.bone.alpha_deg,
            "true_beta_deg": abs((base_deg - cartilage_deg + 180) % 360 - 180),
            "true_fhc_percent": float(np.clip(50 * (1 + depth), 0, 100)),
            "true_head_radius_mm": self.radius_mm,
        }


def draw_hip(rng: Generator, age_days: int, alpha_deg: float) -> Hip:
    """Return a hip whose head follows its alpha only loosely, so that alpha must be measured."""
    bone, seating = draw_silhouette(rng, alpha_deg), _draw_seating(rng, alpha_deg)
    if seating == "centred":
        depth = 0.08 + 0.011 * (alpha_deg - 60) + rng.normal(0, 0.14)
        depth = max(depth, _LEAST_CENTRED_DEPTH + rng.uniform(0, 0.12))
        clearance, round_deg = rng.uniform(0.03, 0.3), rng.uniform(26, 58)
    else:
        depth, clearance, round_deg = (rng.uniform(*limits) for limits in _SEATINGS[seating])
    head = _seated(bone, depth, 1 + clearance, rng.uniform(-0.5, 0.7))
    is_ossifying = rng.random() < (age_days - 40) / 250
    return Hip(
        bone,
        head,
        bearing_deg(-head) % 360 + round_deg,
        seating,
        radius_mm=7 + age_days / 75 + rng.normal(0, 0.5),
        nucleus=rng.uniform(0.08, 0.45) * is_ossifying,
    )


def _draw_seating(rng: Generator, alpha_deg: float) -> str:
    if alpha_deg < 43:
        return str(rng.choice(["III", "IV", "D"], p=[0.45, 0.4, 0.15]))
    if alpha_deg < 50:
        return str(rng.choice(["centred", "D", "III", "IV"], p=[0.55, 0.3, 0.08, 0.07]))
    return "IV" if alpha_deg < 56 and rng.random() < 0.04 else "centred"


def _seated(bone: Silhouette, depth: float, reach: float, least_x: float) -> Floats:
    """Slide the head cranially at one depth until it meets the bone, or comes to `least_x`."""
    x, y = bone.path[bone.rim - 40 :].T
    room = reach**2 - (y - depth) ** 2
    contacts = x[room > 0] + np.sqrt(room[room > 0])
    return np.array([contacts.max(initial=least_x), depth])
