"""The measures of one plane, from Graf's landmarks."""

from collections.abc import Mapping

import numpy as np

from coxa.anatomy.head import fit_head
from coxa.core.arrays import Floats, Mask
from coxa.core.errors import UnmeasurableError
from coxa.core.structures import FEMORAL_HEAD
from coxa.hip.findings import Findings, required_mask
from coxa.hip.geometry.bone import ALPHA_RANGE_DEG
from coxa.hip.geometry.joint import DECENTRED_BELOW, angle_deg, coverage_percent, covered_share
from coxa.subject.reading import Reason


def measure_landmarks(
    points: Mapping[str, Floats], masks: Mapping[str, Mask], affine: Floats
) -> Findings:
    """Measure from points in probe coordinates, and coverage if a head is outlined too."""

    def landmarks(*names: str) -> list[Floats]:
        if missing := [name for name in names if name not in points]:
            raise UnmeasurableError(f"the landmark {' and '.join(missing)} is missing")
        return [points[name] for name in names]

    found = Findings(reasons=[Reason("no_rim_radius", "no rim radius: it needs a pelvis mask")])
    with found.attempt("alpha"):
        start, rim, limb = landmarks("ilium_start", "bony_rim", "lower_limb")
        alpha_deg = angle_deg(rim - start, limb - rim)
        if not ALPHA_RANGE_DEG[0] < alpha_deg < ALPHA_RANGE_DEG[1]:
            raise UnmeasurableError(f"the landmarks make {alpha_deg:.0f}°; check their names")
        found.values["alpha_deg"] = alpha_deg
        found.lines = ((start, 2 * rim - start), (rim, limb))
    if not found.values:
        return found

    with found.attempt("beta"):
        (labrum,) = landmarks("labrum")
        found.values["beta_deg"] = angle_deg(rim - start, labrum - rim)
        found.lines += ((rim, labrum),)
    with found.attempt("coverage"):
        found.head = fit_head(required_mask(masks, FEMORAL_HEAD), affine)
        caudal = (rim - start) / np.linalg.norm(rim - start)
        medial = limb - rim - caudal * (caudal @ (limb - rim))
        offset = found.head.centre - rim
        depth = float(offset @ medial / np.linalg.norm(medial))
        found.values["fhc_percent"] = coverage_percent(depth, found.head)
        found.decentred = bool(
            covered_share(depth, found.head) < DECENTRED_BELOW or offset @ caudal < 0
        )
    return found
