"""Reading masks onto a scan's grid."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from coxa.core.arrays import Array, Mask
from coxa.core.errors import InputError
from coxa.core.scan import Scan
from coxa.io.formats import read_raster
from coxa.io.labelme import read_labelme_masks
from coxa.io.placement import place_mask
from coxa.io.raster import Raster
from coxa.io.vocabulary import MASK_VALUES, canonical_name

LabelMap = Mapping[int, str]

_STANDARD_NAMES = {value: name for name, value in MASK_VALUES.items()}
_VALUE_TOLERANCE = 0.02  # of a label value that has been through floating point


def read_labels(
    path: str | os.PathLike[str], scan: Scan, label_map: LabelMap | None = None
) -> dict[str, Mask]:
    """Return {name: mask on the scan's grid}.

    Labels meet a volume in physical space, and frames by index unless their header says that they
    are flipped or cropped. The segments of a 3D Slicer or DICOM segmentation go by their names;
    other values go by `label_map`, then by the standard values.

    Raises:
        InputError: The file is unreadable, holds an undeclared value, or does not fit the scan.
    """
    path = Path(path)
    if path.suffix.lower() == ".json":
        return read_labelme_masks(path, scan)
    return masks_on(scan, path, read_raster(path, as_labels=True), label_map or {})


def masks_on(scan: Scan, path: Path, raster: Raster, label_map: LabelMap) -> dict[str, Mask]:
    """Return the masks of a label file that is already read."""
    masks: dict[str, Mask] = {}
    for name, stored in _named_masks(path, raster, label_map):
        mask = place_mask(path, stored, raster, scan)
        masks[name] = masks[name] | mask if name in masks else mask
    if not masks:  # an empty file must fit, too
        place_mask(path, np.zeros(raster.array.shape[:3], bool), raster, scan)
    return masks


def parse_label_map(text: str) -> dict[int, str]:
    """Parse `1=pelvis,2=femoral_head`."""
    pairs = [[part.strip() for part in entry.split("=")] for entry in text.split(",")]
    if not all(len(pair) == 2 and pair[0].isdecimal() and pair[1] for pair in pairs):
        raise InputError(f"the label map {text!r} must look like 1=pelvis,2=femoral_head.")
    return {int(value): name for value, name in pairs}


def _named_masks(path: Path, raster: Raster, label_map: LabelMap) -> Iterator[tuple[str, Mask]]:
    layers = _layers(path, raster)
    named = {key: canonical_name(name) for key, name in raster.segments.items()}
    for layer, stored in enumerate(layers):
        values = _whole_numbers(stored, raster.value_step)
        found = _values_in(values)
        declared = {value: name for (where, value), name in named.items() if where == layer}
        # A user's map must not rename a segment that is already called by a structure's name.
        names = {**({} if named else _STANDARD_NAMES), **declared, **label_map}
        names |= {value: name for value, name in declared.items() if name in MASK_VALUES}
        unknown = [value for value in found if value not in names]
        if unknown:
            shown = ", ".join(f"{value:g}" for value in unknown[:8])
            raise InputError(
                f"{path}: holds {len(unknown)} undeclared value(s): {shown}. Declare them in a "
                "label map, such as 255=pelvis. If the mask was resized or saved as JPEG, export "
                "it again without smoothing."
            )
        for value in sorted({*found, *declared}):
            yield canonical_name(names[int(value)]), values == value


def _layers(path: Path, raster: Raster) -> list[Array]:
    if raster.array.ndim == 3:
        return [raster.array]
    channels = list(np.moveaxis(raster.array, -1, 0))
    if raster.segments:
        return channels
    if not all(np.array_equal(channels[0], other) for other in channels[1:3]):
        raise InputError(f"{path}: holds colours, not label values. Save it in grey or indexed.")
    return channels[:1]


def _values_in(values: Array) -> list[float]:
    return np.unique(values[values != 0]).tolist()


def _whole_numbers(values: Array, step: float) -> Array:
    """Round values that miss whole numbers only by how they were stored. Smoothed ones stay."""
    if values.dtype.kind != "f":
        return values
    rounded = values.round()
    return rounded if np.abs(values - rounded).max() <= step / 2 + _VALUE_TOLERANCE else values
