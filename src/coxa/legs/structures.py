"""What can be labelled in a leg, and what a measurer needs of it."""

from coxa.core.axes import Axes
from coxa.core.scan import Scan
from coxa.core.structures import FEMORAL_HEAD, SIDES, Structure

COMMAND, SCANS = "legs", "radiographs"

LEG_BONES = (FEMORAL_HEAD, "femur", "tibia", "talus")
_COLOURS = (64, 196, 255), (255, 99, 71), (255, 214, 64), (178, 140, 255)
STRUCTURES = {
    f"{side}_{bone}": Structure(first + number, _COLOURS[number])
    for side, first in zip(SIDES, (111, 121), strict=True)
    for number, bone in enumerate(LEG_BONES)
}
SYNONYMS: dict[str, str] = {}
LEG_LANDMARKS = (
    "hip_centre", "head_top", "neck_centre", "trochanter_tip", "femur_shaft_top",
    "femur_shaft_bottom", "femur_knee_centre", "medial_condyle", "lateral_condyle",
    "tibia_knee_centre", "medial_plateau", "lateral_plateau", "medial_plateau_edge",
    "lateral_plateau_edge", "tibia_shaft_top", "tibia_shaft_bottom", "medial_plafond",
    "lateral_plafond", "ankle_centre",
)  # fmt: skip
LANDMARKS = tuple(f"{side}_{name}" for side in SIDES for name in LEG_LANDMARKS)

# Targets made from labels: each region as a box, and the bones of either leg.
BONES_BY_REGION = {
    "femur": ("femur",),
    "tibia": ("tibia",),
    "hip": ("femur", FEMORAL_HEAD),
    "knee": ("femur", "tibia"),
    "ankle": ("tibia", "talus"),
}
BOXES = tuple(f"{side}_{region}_box" for side in SIDES for region in BONES_BY_REGION)
DERIVED = (*BOXES, *LEG_BONES)

PARTS: dict[str, tuple[str, ...]] = {"regions": BOXES, "bones": LEG_BONES}


def probe_axes(scan: Scan, declared: str) -> Axes:
    """Return the axes that turn a radiograph upright, which its header gives."""
    return scan.upright_axes()
