"""Reading masks onto a scan's grid."""

import itertools
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from scipy import ndimage

from coxa.core.arrays import Array, Floats, Mask, bounding_box, transform
from coxa.core.scan import Scan
from coxa.core.structures import MASK_VALUES, canonical_name
from coxa.errors import InputError
from coxa.io.formats import read_raster
from coxa.io.labelme import read_labelme_masks
from coxa.io.raster import Raster

LabelMap = Mapping[int, str]

_STANDARD_NAMES = {value: name for name, value in MASK_VALUES.items()}
_GRID_TOLERANCE = 0.02  # voxels; headers are rounded to a few decimals
_LEAST_SHARE_INSIDE = 0.5


def read_labels(
    path: str | os.PathLike[str], scan: Scan, label_map: LabelMap | None = None
) -> dict[str, Mask]:
    """Return {name: mask on the scan's grid}.

    Labels meet a volume in physical space, and frames by index. Segments of a 3D Slicer file
    go by their names; other values go by `label_map`, then by the standard values.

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
        mask = _place(path, stored, raster, scan)
        masks[name] = masks[name] | mask if name in masks else mask
    if not masks:  # an empty file must fit, too
        _place(path, np.zeros(raster.array.shape[:3], bool), raster, scan)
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
    for layer, values in enumerate(layers):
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


def _place(path: Path, mask: Mask, raster: Raster, scan: Scan) -> Mask:
    """Return a stored mask on the scan's grid."""
    same_shape = mask.shape == scan.array.shape
    in_space = scan.kind == "volume" and raster.affine is not None
    # Slicer crops a segmentation to its content, also on stills; only its origin can place it.
    is_cropped = bool(raster.segments) and raster.affine is not None and not same_shape
    if not (in_space or (is_cropped and _is_crop_of(raster, scan))):
        if not same_shape:
            raise InputError(
                f"{path}: has size {mask.shape[::-1]}, but {scan.name} has size "
                f"{scan.array.shape[::-1]} (columns, rows, frames). Give this scan's own labels."
            )
        return mask

    assert raster.affine is not None
    to_label = np.linalg.inv(raster.affine) @ scan.placement
    if same_shape and np.allclose(to_label, np.eye(4), atol=_GRID_TOLERANCE / max(mask.shape)):
        return mask
    placed = _resample(mask, to_label, scan.array.shape)
    lost_its_header = not raster.is_calibrated and scan.affine is not None and same_shape
    kept = placed.sum() * abs(np.linalg.det(to_label))
    if lost_its_header or kept < _LEAST_SHARE_INSIDE * mask.sum():
        raise InputError(
            f"{path}: does not fit {scan.name}: it has {_describe(raster.affine)}, and the scan "
            f"has {_describe(scan.placement)}. Give this scan's own labels, with their header."
        )
    return placed


def _is_crop_of(raster: Raster, scan: Scan) -> bool:
    assert raster.affine is not None
    to_scan = np.linalg.inv(scan.placement) @ raster.affine
    start = to_scan[:3, 3]
    end = start + raster.array.shape[2::-1]
    return (
        np.allclose(to_scan[:3, :3], np.eye(3), atol=1e-3)
        and start.min() > -_GRID_TOLERANCE
        and bool(np.all(end < np.add(scan.array.shape[::-1], _GRID_TOLERANCE)))
    )


def _resample(mask: Mask, to_label: Floats, shape: tuple[int, ...]) -> Mask:
    """Resample by nearest neighbour, visiting only the part of the scan that the mask covers."""
    placed = np.zeros(shape, bool)
    box = bounding_box(mask)
    if box is None:
        return placed
    edges = [(part.start - 1.0, part.stop) for part in box[::-1]]
    corners = transform(np.linalg.inv(to_label), np.array(list(itertools.product(*edges))))
    start = np.clip(np.floor(corners.min(axis=0)), 0, shape[::-1]).astype(int)
    stop = np.clip(np.ceil(corners.max(axis=0)) + 1, 0, shape[::-1]).astype(int)
    window = placed[tuple(map(slice, start[::-1], stop[::-1]))]
    if window.size:
        window[...] = ndimage.affine_transform(
            mask.view(np.uint8),
            to_label[2::-1, 2::-1],
            offset=transform(to_label, start.astype(float))[::-1],
            output_shape=window.shape,
            order=0,
            mode="grid-constant",
        )
    return placed


def _describe(affine: Floats) -> str:
    spacing = np.linalg.norm(affine[:3, :3], axis=0)
    return f"origin {affine[:3, 3].round(1).tolist()} and spacing {spacing.round(3).tolist()} mm"
