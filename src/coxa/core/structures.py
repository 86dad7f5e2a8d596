"""The names of what can be labelled."""

import re

PELVIS = "pelvis"
FEMORAL_HEAD = "femoral_head"
ISCHIUM = "ischium"
LABRUM = "labrum"
CHONDRO_OSSEOUS_BORDER = "chondro_osseous_border"
SYNOVIAL_FOLD = "synovial_fold"
JOINT_CAPSULE = "joint_capsule"
CARTILAGE_ROOF = "cartilage_roof"
HIP_LANDMARKS = ("ilium_start", "bony_rim", "lower_limb", "labrum")

SIDES = ("right", "left")  # as a radiograph shows them
LEG_BONES = ("femoral_head", "femur", "tibia", "talus")
LEG_LANDMARKS = (
    "hip_centre", "head_top", "neck_centre", "trochanter_tip", "femur_shaft_top",
    "femur_shaft_bottom", "femur_knee_centre", "medial_condyle", "lateral_condyle",
    "tibia_knee_centre", "medial_plateau", "lateral_plateau", "medial_plateau_edge",
    "lateral_plateau_edge", "tibia_shaft_top", "tibia_shaft_bottom", "medial_plafond",
    "lateral_plafond", "ankle_centre",
)  # fmt: skip

# Each structure's mask value and colour. Where masks overlap in one layer, the earlier one wins.
# Values from 5 to 100 stay free, for users' label maps.
_STRUCTURES = {
    PELVIS: (1, (255, 99, 71)),
    FEMORAL_HEAD: (2, (64, 196, 255)),
    ISCHIUM: (3, (178, 140, 255)),
    LABRUM: (4, (255, 214, 64)),
    CHONDRO_OSSEOUS_BORDER: (101, (255, 150, 220)),
    SYNOVIAL_FOLD: (102, (255, 160, 40)),
    JOINT_CAPSULE: (103, (60, 220, 190)),
    CARTILAGE_ROOF: (104, (170, 200, 90)),
} | {
    f"{side}_{bone}": (first + number, colour)
    for side, first in zip(SIDES, (111, 121), strict=True)
    for number, (bone, colour) in enumerate(
        zip(
            LEG_BONES, [(64, 196, 255), (255, 99, 71), (255, 214, 64), (178, 140, 255)], strict=True
        )
    )
}
MASK_VALUES = {name: value for name, (value, _) in _STRUCTURES.items()}
COLOURS = {name: colour for name, (_, colour) in _STRUCTURES.items()}
LANDMARKS = (*HIP_LANDMARKS, *(f"{side}_{name}" for side in SIDES for name in LEG_LANDMARKS))

# What a network may learn beside labels, made from them: the pelvis cut at its rim, and Graf's
# points as spots (both after Hu et al.); a leg's regions as boxes, and its bones in either leg.
FLAT_ILIUM, BONY_ROOF = "flat_ilium", "bony_roof"
SPOTS = RIM_SPOT, LIMB_SPOT, LABRUM_SPOT = ("bony_rim_spot", "lower_limb_spot", "labrum_spot")
BONES_BY_REGION = {
    "femur": ("femur",),
    "tibia": ("tibia",),
    "hip": ("femur", FEMORAL_HEAD),
    "knee": ("femur", "tibia"),
    "ankle": ("tibia", "talus"),
}
BOXES = tuple(f"{side}_{region}_box" for side in SIDES for region in BONES_BY_REGION)
TARGETS = tuple(dict.fromkeys([*MASK_VALUES, FLAT_ILIUM, BONY_ROOF, *SPOTS, *BOXES, *LEG_BONES]))

_SYNONYMS = {"ilium": PELVIS}


def canonical_name(name: str) -> str:
    """Return coxa's spelling of a structure or landmark, or any other name as it is."""
    plain = re.sub(r"[\s_-]+", "_", name.strip().lower())
    plain = _SYNONYMS.get(plain, plain).replace("center", "centre")
    return plain if plain in MASK_VALUES or plain in LANDMARKS else name.strip()
