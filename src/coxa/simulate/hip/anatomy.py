"""The shape of one hip, and its true measures.

Coordinates are millimetres from the corner where the ilium and the roof would meet in the
standard plane: u is caudal, v medial and w anterior.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from coxa.core.arrays import Floats

RIBBON_MM = 1.4
_DISLOCATED_SHARE = 0.04


@dataclass(frozen=True)
class Hip:
    """Lengths are in millimetres.

    Attributes:
        cup_radius: The roof is its section revolved about an axis this far caudal of the corner.
        convexity: The ilium falls away from the probe by this times w².
        bow, hollow: How far the middles of the ilium and of the roof sink below their chords.
        ilium_length: How much of the ilium is labelled.
        flare: Beyond `flat_length`, the ilium rises by this times the square of the excess.
        head_depth: How far medial of the ilium's line the head's centre lies.
        joint_space: The cartilage between the roof and the head.
        nucleus: The radius of the head's bony nucleus; 0 before it forms.
        texture_seed: Fixes the hip's own muscle fibres, which every sweep of it shows.
    """

    alpha_deg: float
    rim_radius: float
    ilium_length: float
    flat_length: float
    roof_length: float
    half_width: float
    cup_radius: float
    convexity: float
    bow: float
    hollow: float
    flare: float
    head_radius: float
    head_depth: float
    joint_space: float
    nucleus: float
    labrum_reach: float
    neck_depth: float
    soft_tissue: float
    texture_seed: int

    @property
    def head_centre(self) -> Floats:
        alpha = math.radians(self.alpha_deg)
        clearance = self.head_radius + self.joint_space
        u = (clearance + self.head_depth * math.cos(alpha)) / math.sin(alpha)
        return np.array([u, self.head_depth, 0.0])

    @property
    def bony_rim(self) -> Floats:
        """The middle of the rim's arc, as (u, v)."""
        half = math.radians(self.alpha_deg) / 2
        radius = self.rim_radius
        return np.array([radius * (math.sin(half) - math.tan(half)), radius * (1 - math.cos(half))])

    @property
    def labrum_centre(self) -> Floats:
        """Where the labrum rests on the head, `labrum_reach` from the rim, as (u, v)."""
        to_rim = self.bony_rim - self.head_centre[:2]
        gap, orbit = math.hypot(*to_rim), self.head_radius + 1.0
        cosine = (gap**2 + orbit**2 - self.labrum_reach**2) / (2 * gap * orbit)
        bearing = math.atan2(to_rim[1], to_rim[0]) + math.acos(min(cosine, 0.95))
        return self.head_centre[:2] + orbit * np.array([math.cos(bearing), math.sin(bearing)])

    def pelvis(self, u: Floats, v: Floats, w: Floats) -> tuple[Floats, Floats]:
        """Return the signed distance into the bone, and the station along it.

        The station is the distance from the corner: negative up the ilium, positive down the roof.
        """
        alpha, radius = math.radians(self.alpha_deg), self.rim_radius
        cos, sin, cut = math.cos(alpha), math.sin(alpha), radius * math.tan(alpha / 2)
        inward = self.cup_radius - u
        u = np.where(inward > 0, self.cup_radius - np.sqrt(inward * inward + w * w), u - np.abs(w))
        v = v - self.convexity * w * w
        down_roof, into_roof = u * cos + v * sin, v * cos - u * sin

        # The bone is a wedge with a rounded edge: all points within `radius` of a smaller wedge.
        past_ilium, past_roof = u + cut, cut - down_roof
        to_centre = np.sqrt(past_ilium * past_ilium + (v - radius) ** 2)
        distance = np.where(
            (past_ilium > 0) & (past_roof > 0), radius - to_centre, np.minimum(v, into_roof)
        )
        station = np.where(v < into_roof, np.minimum(u, 0), np.maximum(down_roof, 0))
        distance -= self.bow * _arch((-station - cut) / (self.ilium_length - cut))
        distance -= self.hollow * _arch((station - cut) / (self.roof_length - cut))
        return distance + self.flare * np.minimum(station + self.flat_length, 0) ** 2, station

    def truth(self, dims: int) -> dict[str, float]:
        """Return the measures of the whole hip (3) or of its standard plane (2)."""
        # The plane that best fits the ilium is level, at the mean depth of its surface.
        ilium_depth = 8 / 15 * self.bow + (dims == 3) * self.convexity * self.half_width**2 / 3
        radius = self.head_radius
        cap = min(max(self.head_depth - ilium_depth + radius, 0), 2 * radius)
        share = cap**2 * (3 * radius - cap) / (4 * radius**3) if dims == 3 else cap / (2 * radius)
        across, down = self.labrum_centre - self.bony_rim
        return {
            "true_alpha_deg": self.alpha_deg,
            "true_beta_deg": math.degrees(math.atan2(-down, across)),
            "true_fhc_percent": 100 * share,
            "true_ocr_mm": self.rim_radius,
            "true_head_radius_mm": radius,
        }


def _arch(fraction: Floats) -> Floats:
    """Return a bump of height 1 between 0 and 1. It has no mean slope, so alpha is unchanged."""
    return np.maximum(4 * fraction * (1 - fraction), 0) ** 2


def draw_hip(rng: np.random.Generator, age_days: int, alpha_deg: float) -> Hip:
    """Draw a hip with a given alpha. A shallow socket has a rounder rim and a less covered head."""
    radius = 7.0 + age_days / 90 + rng.uniform(-0.7, 0.7)
    dysplasia = max(62 - alpha_deg, 0) / 24
    covered = np.clip(0.55 + (alpha_deg - 62) * 0.0125 + rng.normal(0, 0.035), 0.12, 0.72)
    has_nucleus = rng.random() < (age_days - 60) / 120
    return Hip(
        alpha_deg=alpha_deg,
        rim_radius=float(np.clip(2.1 + 2 * dysplasia + rng.normal(0, 0.6), 1.5, 5)),
        ilium_length=1.6 * radius,
        flat_length=1.6 * radius,
        roof_length=radius * rng.uniform(1.1, 1.3),
        half_width=0.85 * radius,
        cup_radius=radius * rng.uniform(1.7, 2.6),
        convexity=rng.uniform(0.004, 0.018),
        bow=rng.uniform(0, 0.15),
        hollow=rng.uniform(0, 0.12),
        flare=rng.uniform(-0.02, 0.05),
        head_radius=radius,
        head_depth=float((2 * covered - 1) * radius),
        joint_space=rng.uniform(1.1, 2.2),
        nucleus=radius * rng.uniform(0.15, 0.35) * has_nucleus,
        labrum_reach=radius * rng.uniform(0.8, 1.0),
        neck_depth=rng.uniform(-0.35, 0.15),
        soft_tissue=rng.uniform(5.5, 10.0),
        texture_seed=int(rng.integers(2**31)),
    )


def vary(rng: np.random.Generator, hip: Hip) -> Hip:
    """Return a hip of the same alpha, with its size and proportions from wider ranges."""
    scale = rng.uniform(0.88, 1.2)
    radius = hip.head_radius * scale
    head_depth = hip.head_depth * scale + radius * rng.uniform(-0.08, 0.15)
    if rng.random() < _DISLOCATED_SHARE:  # whatever its socket's shape
        head_depth = -radius * rng.uniform(0.45, 0.95)
    return replace(
        hip,
        head_radius=radius,
        head_depth=head_depth,
        ilium_length=1.6 * radius,
        flat_length=1.6 * radius,
        half_width=0.85 * radius,
        cup_radius=hip.cup_radius * scale,
        roof_length=radius * rng.uniform(0.95, 1.4),
        rim_radius=max(hip.rim_radius + rng.uniform(-1.3, 0.9), 0.7),  # from angular to flat
        hollow=rng.uniform(0, 0.55),
        joint_space=rng.uniform(0.7, 2.3),
        nucleus=hip.nucleus * rng.uniform(0.6, 1.4) * (rng.random() < 0.7),
        labrum_reach=radius * rng.uniform(0.7, 1.15),
        neck_depth=rng.uniform(-0.75, 0.15),
        soft_tissue=rng.uniform(4, 15),
    )
