"""The skeleton of one leg in 3D, its projection, and the true measures of that projection.

Coordinates are millimetres from the hip's centre: x is lateral, y distal and z anterior.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from coxa.core.arrays import Floats

SHAFT_STATIONS = (0.25, 0.75)  # of a bone's length, where its shaft's axis is taken


@dataclass(frozen=True, eq=False)
class Leg:
    """One leg's skeleton.

    Attributes:
        points: The places from which the bones are built.
        size: The bones' girth, relative to a usual adult's.
        flesh: Likewise, the soft tissue's.
    """

    points: dict[str, Floats]
    size: float
    flesh: float
    head_radius: float
    knee_width: float

    @property
    def condyle_radius(self) -> float:
        return 0.22 * self.knee_width

    @property
    def plateau_width(self) -> float:
        return 0.95 * self.knee_width

    @property
    def tip_radius(self) -> float:
        return 9 * self.size

    def projected(self, rotation_deg: float, stance_deg: float) -> "Leg":
        """Return the leg in the picture's plane, turned about its own length and then spread."""
        ankle = self.points["ankle_centre"]
        upright_deg = math.degrees(math.atan2(ankle[0], ankle[1]))
        turn = Rotation.from_euler("zyz", [upright_deg, rotation_deg, -stance_deg], degrees=True)
        return replace(self, points={name: turn.apply(at)[:2] for name, at in self.points.items()})

    def shaft(self, bone: str, stations: Floats) -> Floats:
        """Return points on the middle of a long bone, which is bowed, from its top (0) down (1)."""
        top, middle, bottom = (self.points[f"{bone}_{part}"] for part in ("top", "bow", "bottom"))
        along = stations[..., None]
        return (
            top + along * (bottom - top) + 4 * along * (1 - along) * (middle - (top + bottom) / 2)
        )

    def truth(self) -> dict[str, float]:
        """Return the measures of a projected leg."""
        at = self.points
        hip, notch, spine, ankle = (
            at[f"{name}_centre"] for name in ("hip", "femur_knee", "tibia_knee", "ankle")
        )
        down = notch / np.linalg.norm(notch)
        top, tip = -self.head_radius * down, at["trochanter"] - self.tip_radius * down
        femur, tibia = _lean(hip, notch), _lean(spine, ankle)
        # The femur's own length runs from the head's top, above where its shaft begins.
        whole = np.interp(SHAFT_STATIONS, (0, 1), (top[1], notch[1] + 0.09 * self.knee_width))
        stations = (whole - at["femur_top"][1]) / (at["femur_bottom"][1] - at["femur_top"][1])
        femur_shaft = _lean(*self.shaft("femur", stations))
        tibia_shaft = _lean(*self.shaft("tibia", np.array(SHAFT_STATIONS)))
        hip_line = _rise(hip, tip)
        condyles, plateau, plafond = (
            _rise(at[f"medial_{name}"], at[f"lateral_{name}"])
            for name in ("condyle", "plateau", "plafond")
        )
        sole = at["medial_condyle"] + self.condyle_radius * _heading(condyles)

        knee, across = (notch + spine) / 2, _heading(plateau + 90)
        crossing = np.linalg.solve(np.column_stack([ankle, -across]), spine)[1]
        measures = {
            "hka_deg": tibia - femur,
            "mad_mm": (knee[0] * ankle[1] - knee[1] * ankle[0]) / np.linalg.norm(ankle),
            "mlpfa_deg": 90 + hip_line - femur,
            "ampfa_deg": 90 - hip_line + femur_shaft,
            "mldfa_deg": 90 + femur - condyles,
            "aldfa_deg": 90 + femur_shaft - condyles,
            "mmpta_deg": 90 + tibia - plateau,
            "mldta_deg": 90 + tibia - plafond,
            "jlca_deg": condyles - plateau,
            "ama_deg": abs(femur - femur_shaft),
            "nsa_deg": 180 + femur_shaft - _lean(hip, at["femur_top"]),
            "atfa_deg": tibia_shaft - femur_shaft,
            "wbl_percent": 50 + 100 * crossing / self.plateau_width,
            "femur_length_mm": np.linalg.norm(sole - top),
            "tibia_length_mm": np.linalg.norm(ankle - spine),
            "leg_length_mm": np.linalg.norm(ankle - top),
        }
        return {f"true_{name}": float(value) for name, value in measures.items()}


def draw_legs(rng: np.random.Generator) -> list[Leg]:
    """Draw a patient's two legs, which are alike but for their alignment and a little length."""
    stature, size, flesh = rng.uniform(0.85, 1.13), rng.uniform(0.92, 1.08), rng.uniform(0.8, 1.4)
    bowing = rng.normal(-0.5, 2) if rng.random() < 0.5 else rng.uniform(-8, 7)
    shortening = rng.normal(0, 0.004) if rng.random() < 0.7 else rng.uniform(-0.025, 0.025)
    return [
        _draw_leg(rng, stature * (1 + sign * shortening), stature * size, flesh, bowing)
        for sign in (1, -1)
    ]


def _draw_leg(
    rng: np.random.Generator, length: float, size: float, flesh: float, valgus: float
) -> Leg:
    width = size * rng.uniform(76, 84)
    leg = Leg({}, size, flesh, size * rng.uniform(22, 25.5), width)
    # Slopes are of lines from medial to lateral, which rise when positive.
    condyles = 2 + 0.5 * valgus + rng.normal(0, 1.8)
    plateau = condyles - np.clip(rng.normal(1 - 0.2 * valgus, 1.1), -3, 5)
    lean = plateau - 3 + 0.5 * valgus + rng.normal(0, 1.8)
    plafond = lean + rng.normal(1, 2.8)

    def step(distance: float, degrees: float, forward: float = 0) -> Floats:
        return np.append(distance * _heading(degrees), forward)

    flexion = rng.uniform(0, 25)
    notch = step(length * rng.uniform(415, 440), 0, flexion)
    between = notch + step(0.09 * width - leg.condyle_radius, condyles)
    spine = notch + step(0.09 * width + size * rng.uniform(4.5, 7), condyles)
    ankle = spine + step(length * rng.uniform(345, 375), lean, -flexion)
    neck = step(size * rng.uniform(55, 64), rng.uniform(37, 53), -rng.uniform(0, 16))
    points = {
        "hip_centre": np.zeros(3),
        "trochanter": np.array([neck[0] + 14 * size, rng.normal(9, 3.2), neck[2] - 8]),
        "femur_top": neck,
        "femur_bow": (neck + notch) / 2 + [rng.normal(1.5, 2.5), 0, rng.uniform(5, 12)],
        "femur_bottom": notch,
        "femur_knee_centre": notch,
        "patella": notch + np.array([rng.normal(3, 3), -28 * size, 35]),
        "tibia_knee_centre": spine,
        "tibia_top": spine,
        "tibia_bow": (spine + ankle) / 2 + [rng.normal(1, 2), 0, 4],
        "tibia_bottom": ankle,
        "ankle_centre": ankle,
        "fibula_top": spine + np.array([0.42 * width, 26 * size, -20]),
        "fibula_bottom": ankle + step(24 * size, plafond + 90, -8) + step(14 * size, plafond),
    }
    for name, sign in (("medial", -1), ("lateral", 1)):
        points[f"{name}_condyle"] = between + step(sign * 0.28 * width, condyles + 90)
        points[f"{name}_plateau"] = spine + step(sign * 0.25 * width, plateau + 90)
        points[f"{name}_plafond"] = ankle + step(sign * 10, plafond + 90)
    return replace(leg, points=points)


def _heading(degrees: float) -> Floats:
    """Return the direction that leans so far from distal towards lateral."""
    return np.array([math.sin(math.radians(degrees)), math.cos(math.radians(degrees))])


def _lean(top: Floats, bottom: Floats) -> float:
    return math.degrees(math.atan((bottom[0] - top[0]) / (bottom[1] - top[1])))


def _rise(medial: Floats, lateral: Floats) -> float:
    return math.degrees(math.atan((medial[1] - lateral[1]) / (lateral[0] - medial[0])))
