"""Telling masks from landmarks."""

from collections.abc import Mapping

import numpy as np

from coxa.core.arrays import Array, Floats, Mask
from coxa.core.errors import InputError
from coxa.core.scan import Scan
from coxa.io.vocabulary import LANDMARKS, canonical_name


def sort_labels(
    scan: Scan, labels: Mapping[str, Array]
) -> tuple[dict[str, Mask], dict[str, tuple[int | None, Floats]]]:
    """Return the masks, and each landmark's frame and probe coordinates."""
    masks, points = {}, {}
    for given, label in labels.items():
        name, label = canonical_name(given), np.asarray(label)
        if label.shape == (3,):
            if name in LANDMARKS:
                points[name] = scan.locate(label)
        elif label.shape in (scan.array.shape, scan.array.squeeze().shape):
            masks[name] = label.astype(bool, copy=False).reshape(scan.array.shape)
        else:
            raise InputError(
                f"the {name} label has shape {label.shape}, but {scan.name} has shape "
                f"{scan.array.shape}. Read it with coxa.read_labels."
            )
    return masks, points
