"""The names that label files and settings may use: those of every body part."""

import re
from importlib import import_module

from coxa.core.structures import SUBJECTS

__loads__ = ("*/structures.py",)
_PARTS = [import_module(f"coxa.{name}.structures") for name in SUBJECTS]
_STRUCTURES = {name: own for part in _PARTS for name, own in part.STRUCTURES.items()}
_SYNONYMS = {name: own for part in _PARTS for name, own in part.SYNONYMS.items()}

# Where masks overlap in one layer, the earlier one wins.
MASK_VALUES = {name: own.value for name, own in _STRUCTURES.items()}
COLOURS = {name: own.colour for name, own in _STRUCTURES.items()}
LANDMARKS = tuple(name for part in _PARTS for name in part.LANDMARKS)
TARGETS = tuple(dict.fromkeys([*_STRUCTURES, *(name for part in _PARTS for name in part.DERIVED)]))


def canonical_name(name: str) -> str:
    """Return coxa's spelling of a structure or landmark, or any other name as it is."""
    plain = re.sub(r"[\s_-]+", "_", name.strip().lower())
    plain = _SYNONYMS.get(plain, plain).replace("center", "centre")
    return plain if plain in MASK_VALUES or plain in LANDMARKS else name.strip()
