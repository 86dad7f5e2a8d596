"""What Graf's three lines measure, and where they put the femoral head."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from coxa.anatomy.head import Sphere
from coxa.core.arrays import Floats
from coxa.hip.geometry.joint import DECENTRED_BELOW, angle_deg, covered_share

DISLOCATED_BELOW = 0.15  # of the head's diameter is medial of the base line
_FLAT_ROOF_DEG = 43  # over a flatter roof, any decentred head is dislocated
# How far medial of the head's centre the labrum lies, in radii, when it is pushed up or down.
_PUSHED_UP, _PRESSED_DOWN = 0.0, 0.55
_OVERSHOOT = 1.5  # of the cartilage roof line, past the labrum


@dataclass(frozen=True, eq=False)
class GrafLines:
    """Graf's three lines, each through two points.

    Attributes:
        points: `ilium_start` and `ilium_end` on the base line, `bony_rim` and `lower_limb` on the
            bony roof line, and `turning_point` and `labrum` on the cartilage roof line, if any.
    """

    points: Mapping[str, Floats]

    @property
    def alpha_deg(self) -> float:
        return angle_deg(self._base, self._roof)

    @property
    def beta_deg(self) -> float | None:
        if "labrum" not in self.points:
            return None
        cartilage_roof = self.points["labrum"] - self.points["turning_point"]
        return angle_deg(self._base, cartilage_roof) if cartilage_roof.any() else None

    @property
    def drawn(self) -> tuple[tuple[Floats, Floats], ...]:
        """The ends of the base line, the bony roof line and any cartilage roof line."""
        at = self.points
        lines = [
            (at["ilium_start"], at["ilium_end"] + self._base),
            (at["bony_rim"], at["lower_limb"]),
        ]
        if self.beta_deg is not None:
            turning = at["turning_point"]
            lines.append((turning, turning + _OVERSHOOT * (at["labrum"] - turning)))
        return tuple(lines)

    def covered_share(self, head: Sphere) -> float:
        """Return Morin's d/D: the share of the head's diameter that is medial of the base line."""
        return covered_share(self._from_rim(head.centre)[1], head)

    def is_decentred(self, head: Sphere) -> bool:
        """Whether the head has left the socket, outwards or upwards."""
        return self.covered_share(head) < DECENTRED_BELOW or self._from_rim(head.centre)[0] < 0

    def dislocation(self, head: Sphere) -> str | None:
        """Return `III` or `IV` by the way the labrum was pushed, else `III/IV`; or None."""
        is_far_out = self.covered_share(head) < DISLOCATED_BELOW
        if not (is_far_out or (self.is_decentred(head) and self.alpha_deg < _FLAT_ROOF_DEG)):
            return None
        if "labrum" not in self.points:
            return "III/IV"
        depth = (
            self._from_rim(self.points["labrum"])[1] - self._from_rim(head.centre)[1]
        ) / head.radius
        return "III" if depth < _PUSHED_UP else "IV" if depth > _PRESSED_DOWN else "III/IV"

    @property
    def _base(self) -> Floats:
        return self.points["ilium_end"] - self.points["ilium_start"]

    @property
    def _roof(self) -> Floats:
        return self.points["lower_limb"] - self.points["bony_rim"]

    def _from_rim(self, point: Floats) -> tuple[float, float]:
        """Return how far caudal of the rim a point lies, and how far medial of the base line."""
        caudal = self._base / np.linalg.norm(self._base)
        medial = self._roof - caudal * (caudal @ self._roof)
        offset = point - self.points["ilium_end"]
        return float(offset @ caudal), float(offset @ medial / np.linalg.norm(medial))
