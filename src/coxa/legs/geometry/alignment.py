"""A leg's alignment from its landmarks, after Paley, and its CPAK class."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from coxa.core.arrays import Floats
from coxa.core.errors import UnmeasurableError

# Each line's two landmarks: axes run distally, and joint lines laterally.
LINES = {
    "femur": ("hip_centre", "femur_knee_centre"),
    "tibia": ("tibia_knee_centre", "ankle_centre"),
    "leg": ("hip_centre", "ankle_centre"),
    "neck": ("hip_centre", "neck_centre"),
    "femur_shaft": ("femur_shaft_top", "femur_shaft_bottom"),
    "tibia_shaft": ("tibia_shaft_top", "tibia_shaft_bottom"),
    "hip_line": ("hip_centre", "trochanter_tip"),
    "condyles": ("medial_condyle", "lateral_condyle"),
    "plateau": ("medial_plateau", "lateral_plateau"),
    "plateau_edges": ("medial_plateau_edge", "lateral_plateau_edge"),
    "plafond": ("medial_plafond", "lateral_plafond"),
}
_JOINT_LINES = ("hip_line", "condyles", "plateau", "plateau_edges", "plafond")
_DOWN_THE_LEG = (
    "hip_centre", "femur_shaft_top", "femur_shaft_bottom", "femur_knee_centre", "medial_condyle",
    "medial_plateau", "tibia_knee_centre", "tibia_shaft_top", "tibia_shaft_bottom", "ankle_centre",
)  # fmt: skip


class MissingLandmarkError(UnmeasurableError):
    def __init__(self, name: str) -> None:
        super().__init__(f"the landmark {name} is missing")
        self.name = name


class Limb:
    """One leg's landmarks, in any position and either handedness.

    Args:
        lateral: A direction that is roughly lateral, for when no joint line says which is.
    """

    def __init__(self, points: Mapping[str, Floats], lateral: Floats) -> None:
        self._points, self._lateral = points, lateral

    def at(self, name: str) -> Floats:
        if name not in self._points:
            raise MissingLandmarkError(name)
        return self._points[name]

    def line(self, name: str) -> Floats:
        start, end = LINES[name]
        if not np.any(direction := self.at(end) - self.at(start)):
            raise UnmeasurableError(f"{start} and {end} lie on the same spot")
        return direction

    def turn_deg(self, first: str, second: str) -> float:
        """Return the angle from one line to another, positive from distal towards lateral."""
        start, end = self.line(first), self.line(second)
        return math.degrees(math.atan2(self._handedness() * _cross(start, end), start @ end))

    def distance(self, first: str, second: str) -> float:
        return float(np.linalg.norm(self.at(second) - self.at(first)))

    def axis_deviation(self) -> float:
        """Return how far medial of the knee's centre the line from hip to ankle passes."""
        knee, leg = (
            (self.at("femur_knee_centre") + self.at("tibia_knee_centre")) / 2,
            self.line("leg"),
        )
        aside = _cross(leg, knee - self.at("hip_centre")) / float(np.linalg.norm(leg))
        return self._handedness() * aside

    def weight_bearing_percent(self) -> float:
        """Return where that line crosses the plateau, from its medial edge (0) to its lateral."""
        leg, from_edge = self.line("leg"), self.at("hip_centre") - self.at("medial_plateau_edge")
        if not (span := _cross(self.line("plateau_edges"), leg)):
            raise UnmeasurableError("the plateau's edges lie along the leg")
        return 100 * _cross(from_edge, leg) / span

    def _handedness(self) -> int:
        placed = [self._points[name] for name in _DOWN_THE_LEG if name in self._points]
        if len(placed) < 2:
            raise UnmeasurableError("too few landmarks show which way the leg runs")
        lines = [self.line(name) for name in _JOINT_LINES if set(LINES[name]) <= set(self._points)]
        signs = {_cross(placed[-1] - placed[0], line) > 0 for line in lines or [self._lateral]}
        if len(signs) > 1:
            raise UnmeasurableError("medial and lateral are swapped at some joint; check the names")
        return 1 if signs.pop() else -1


FORMULAS: dict[str, Callable[[Limb], float]] = {
    "hka_deg": lambda limb: limb.turn_deg("femur", "tibia"),
    "mad_mm": Limb.axis_deviation,
    "mlpfa_deg": lambda limb: limb.turn_deg("femur", "hip_line"),
    "ampfa_deg": lambda limb: 180 - limb.turn_deg("femur_shaft", "hip_line"),
    "mldfa_deg": lambda limb: 180 - limb.turn_deg("femur", "condyles"),
    "aldfa_deg": lambda limb: 180 - limb.turn_deg("femur_shaft", "condyles"),
    "mmpta_deg": lambda limb: 180 - limb.turn_deg("tibia", "plateau"),
    "mldta_deg": lambda limb: 180 - limb.turn_deg("tibia", "plafond"),
    "jlca_deg": lambda limb: limb.turn_deg("plateau", "condyles"),
    "ama_deg": lambda limb: abs(limb.turn_deg("femur_shaft", "femur")),
    "nsa_deg": lambda limb: 180 - limb.turn_deg("femur_shaft", "neck"),
    "atfa_deg": lambda limb: limb.turn_deg("femur_shaft", "tibia_shaft"),
    "wbl_percent": Limb.weight_bearing_percent,
    "femur_length_mm": lambda limb: limb.distance("head_top", "medial_condyle"),
    "tibia_length_mm": lambda limb: limb.distance("tibia_knee_centre", "ankle_centre"),
    "leg_length_mm": lambda limb: limb.distance("head_top", "ankle_centre"),
}


def cpak_class(mmpta_deg: float, mldfa_deg: float) -> str:
    """Return the class of the coronal plane alignment of the knee. A boundary counts as neutral."""
    alignment, obliquity = round(mmpta_deg - mldfa_deg, 9), round(mmpta_deg + mldfa_deg, 9)
    column, row = 1 + (alignment > 2) - (alignment < -2), 1 + (obliquity > 183) - (obliquity < 177)
    return ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")[3 * row + column]


def _cross(first: Floats, second: Floats) -> float:
    return float(first[0] * second[1] - first[1] * second[0])
