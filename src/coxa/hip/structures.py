"""What can be labelled in a hip, and what a measurer needs of it."""

from coxa.core.axes import Axes
from coxa.core.scan import Scan
from coxa.core.structures import FEMORAL_HEAD, Structure

COMMAND, SCANS = "measure", "scans"

PELVIS, ISCHIUM, LABRUM = "pelvis", "ischium", "labrum"
CHONDRO_OSSEOUS_BORDER, SYNOVIAL_FOLD = "chondro_osseous_border", "synovial_fold"
JOINT_CAPSULE, CARTILAGE_ROOF = "joint_capsule", "cartilage_roof"
STRUCTURES = {
    PELVIS: Structure(1, (255, 99, 71)),
    FEMORAL_HEAD: Structure(2, (64, 196, 255)),
    ISCHIUM: Structure(3, (178, 140, 255)),
    LABRUM: Structure(4, (255, 214, 64)),
    CHONDRO_OSSEOUS_BORDER: Structure(101, (255, 150, 220)),
    SYNOVIAL_FOLD: Structure(102, (255, 160, 40)),
    JOINT_CAPSULE: Structure(103, (60, 220, 190)),
    CARTILAGE_ROOF: Structure(104, (170, 200, 90)),
}
SYNONYMS = {"ilium": PELVIS}
# Graf's three lines seldom meet in one point. Without the last two, the bony rim stands for both.
LANDMARKS = ("ilium_start", "bony_rim", "lower_limb", "labrum", "ilium_end", "turning_point")

# Targets made from labels, after Hu et al.: the pelvis cut at its rim, and Graf's points as spots.
FLAT_ILIUM, BONY_ROOF = "flat_ilium", "bony_roof"
SPOTS = RIM_SPOT, LIMB_SPOT, LABRUM_SPOT = ("bony_rim_spot", "lower_limb_spot", "labrum_spot")
AROUND_THE_RIM = (FLAT_ILIUM, BONY_ROOF, *SPOTS)
# What finds and measures a frame's hip: a disc on the rim for each kind of view, whose size is the
# hip's; Graf's two bony lines; and the turning point.
VIEWS = ("coronal_view", "off_plane_view", "transverse_view")
CORONAL_VIEW, OFF_PLANE_VIEW, TRANSVERSE_VIEW = VIEWS
LINES = BASE_LINE, ROOF_LINE = ("base_line", "roof_line")
TURNING_SPOT = "turning_point_spot"
DERIVED = (*AROUND_THE_RIM, *VIEWS, *LINES, TURNING_SPOT)

PARTS: dict[str, tuple[str, ...]] = {PELVIS: (PELVIS,), FEMORAL_HEAD: (FEMORAL_HEAD,)}


def probe_axes(scan: Scan, declared: str) -> Axes:
    """Return the axes that the user declared: no ultrasound header has them."""
    return Axes(declared)
