"""The names of what can be labelled."""

import re

PELVIS = "pelvis"
FEMORAL_HEAD = "femoral_head"
ISCHIUM = "ischium"
LABRUM = "labrum"

MASK_VALUES = {PELVIS: 1, FEMORAL_HEAD: 2, ISCHIUM: 3, LABRUM: 4}
COLOURS = {
    PELVIS: (255, 99, 71),
    FEMORAL_HEAD: (64, 196, 255),
    ISCHIUM: (178, 140, 255),
    LABRUM: (255, 214, 64),
}
HIP_LANDMARKS = ("ilium_start", "bony_rim", "lower_limb", "labrum")

_SYNONYMS = {"ilium": PELVIS}


def canonical_name(name: str) -> str:
    """Return coxa's spelling of a structure or landmark, or any other name as it is."""
    plain = re.sub(r"[\s_-]+", "_", name.strip().lower())
    plain = _SYNONYMS.get(plain, plain)
    return plain if plain in MASK_VALUES or plain in HIP_LANDMARKS else name.strip()
