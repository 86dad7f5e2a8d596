"""The measures of one plane, from Graf's landmarks."""

from collections.abc import Mapping

from coxa.anatomy.head import fit_head
from coxa.core.arrays import Floats, Mask
from coxa.core.errors import UnmeasurableError
from coxa.core.structures import FEMORAL_HEAD
from coxa.hip.findings import Findings, required_mask
from coxa.hip.geometry.bone import ALPHA_RANGE_DEG
from coxa.hip.geometry.lines import GrafLines
from coxa.subject.reading import Reason


def measure_landmarks(
    points: Mapping[str, Floats], masks: Mapping[str, Mask], affine: Floats
) -> Findings:
    """Measure from points in probe coordinates, and coverage if a head is outlined too."""
    found = Findings(reasons=[Reason("no_rim_radius", "no rim radius: it needs a pelvis mask")])
    lines = None
    with found.attempt("alpha"):
        _require(points, "ilium_start", "bony_rim", "lower_limb")
        rim = points["bony_rim"]
        given = GrafLines({"ilium_end": rim, "turning_point": rim, **points})
        if not ALPHA_RANGE_DEG[0] < given.alpha_deg < ALPHA_RANGE_DEG[1]:
            raise UnmeasurableError(f"the landmarks make {given.alpha_deg:.0f}°; check their names")
        lines = given
    if lines is None:
        return found
    with found.attempt("beta"):
        _require(points, "labrum")
        if lines.beta_deg is None:
            raise UnmeasurableError("two landmarks lie on the same spot")
    with found.attempt("coverage"):
        found.head = fit_head(required_mask(masks, FEMORAL_HEAD), affine)
    found.add_lines(lines)
    return found


def _require(points: Mapping[str, Floats], *names: str) -> None:
    if missing := [name for name in names if name not in points]:
        raise UnmeasurableError(f"the landmark {' and '.join(missing)} is missing")
