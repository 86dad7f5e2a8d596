"""NRRD files, 3D Slicer's segmentations included."""

import io
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import nrrd
import numpy as np

from coxa.core.arrays import Array, Floats, Mask
from coxa.core.axes import Axes
from coxa.core.errors import InputError
from coxa.core.scan import Scan
from coxa.io.files import whole_file
from coxa.io.guards import check_size, reading
from coxa.io.raster import RAS_TO_LPS, Raster, affine_from, is_placeholder, spacing_of
from coxa.io.vocabulary import COLOURS, MASK_VALUES

_SPATIAL_KINDS = {"domain", "space", "???", "none"}
_MM_PER_UNIT = {"mm": 1.0, "": 1.0, "cm": 10.0, "m": 1000.0, "um": 1e-3, "microns": 1e-3}
_TO_LPS = {
    "right-anterior-superior": RAS_TO_LPS,
    "ras": RAS_TO_LPS,
    "left-anterior-superior": np.diag([1.0, -1.0, 1.0, 1.0]),
    "las": np.diag([1.0, -1.0, 1.0, 1.0]),
}


def read_nrrd(path: Path) -> Raster:
    """Read a NRRD file of two to four dimensions."""
    with reading(path, "NRRD"), path.open("rb") as file:
        header = nrrd.read_header(file)
        sizes = header["sizes"].tolist()
        check_size(path, sizes, sizes[-1] if len(sizes) > 2 else 1, _voxel_bytes(header["type"]))
        array = nrrd.read_data(header, file, str(path))

    kinds = [kind.lower() for kind in header.get("kinds", ["domain"] * len(sizes))]
    steps = _steps(header)
    placed = np.isfinite(steps).min(axis=1)
    spatial = [
        axis
        for axis, kind in enumerate(kinds)
        if kind in _SPATIAL_KINDS and (placed[axis] or not placed.any())
    ][:3]
    others = [axis for axis in range(len(sizes)) if axis not in spatial]
    segments = _segments(header)
    channels = [axis for axis in others if "color" in kinds[axis] or "vector" in kinds[axis]]
    if len(spatial) == 3 and segments:
        channels = others
    stacked = [axis for axis in others if axis not in channels and sizes[axis] > 1]
    is_volume = len(spatial) == 3 and sizes[spatial[2]] > 1
    if len(spatial) < 2 or len(stacked) + is_volume > 1:
        raise InputError(
            f"{path}: has axes of kinds {kinds} and sizes {sizes}; expected one volume or one "
            "stack of frames. Export a single volume."
        )

    leading = [axis for axis in range(len(sizes)) if axis not in [*spatial[:2], *channels]]
    array = array.transpose([*leading, spatial[1], spatial[0], *channels])
    shape = (-1, sizes[spatial[1]], sizes[spatial[0]], *(sizes[axis] for axis in channels))
    affine = _affine(path, header, steps[spatial]) if placed.any() else None
    is_volume &= header.get("coxa_kind") != "frames"
    raster = Raster(array.reshape(shape), is_volume, affine, segments=segments)
    if affine is None or "coxa_scale" not in header:
        return raster
    if header["coxa_scale"] == "unknown":
        return replace(raster, has_scale=False)
    scale = np.diag([*map(float, header["coxa_scale"].split()), 1.0])
    return replace(raster, affine=affine @ scale, header_affine=affine)


def _voxel_bytes(type_name: str) -> int:
    spellings = {8: "double|64|long", 2: "short|16", 1: "char|8"}
    return next((size for size, words in spellings.items() if re.search(words, type_name)), 4)


def _steps(header: Mapping[str, Any]) -> Floats:
    """Return each axis's step vector as a row, NaN where the header gives none."""
    if "space directions" in header:
        return np.asarray(header["space directions"], float)[:, :3]
    spacings = np.asarray(header.get("spacings", np.full(header["dimension"], np.nan)), float)
    order = np.minimum(np.cumsum(np.isfinite(spacings)) - 1, 2)
    return spacings[:, None] * np.eye(3)[order]


def _affine(path: Path, header: Mapping[str, Any], steps: Floats) -> Floats:
    unit = next(iter(header.get("space units", header.get("units", []))), "mm")
    if unit not in _MM_PER_UNIT:
        raise InputError(f"{path}: its spacing is in an unknown unit. Export it in millimetres.")
    scale = _MM_PER_UNIT[unit]
    origin = np.asarray(header.get("space origin", np.zeros(3)), float)[:3]
    # Slicer's oldest segmentations name no space, and are in its own, RAS.
    space = header.get("space", "ras" if "Segment0_ID" in header else "lps").lower()
    return _TO_LPS.get(space, np.eye(4)) @ affine_from(steps.T * scale, origin * scale)


def _segments(header: Mapping[str, Any]) -> dict[tuple[int, int], str]:
    """Return {(layer, value): name}. Before Slicer 4.11 each segment had a layer of its own."""
    numbers = [int(m[1]) for key in header if (m := re.fullmatch(r"Segment(\d+)_Name", key))]
    segments = {}
    for number in numbers:
        layer = header.get(f"Segment{number}_Layer", number if header["dimension"] > 3 else 0)
        value = header.get(f"Segment{number}_LabelValue", 1)
        segments[int(layer), int(value)] = header[f"Segment{number}_Name"]
    return segments


def write_volume(path: Path, scan: Scan) -> None:
    """Write a volume with its geometry."""
    _write(
        path,
        scan.array,
        scan.placement if scan.affine is None else scan.affine,
        {"encoding": "raw"},
    )


def write_segmentation(path: Path, masks: Mapping[str, Mask], scan: Scan) -> None:
    """Write masks as one layer, on the grid and with the names that 3D Slicer opens the scan with.

    Where that grid's spacing is not the scan's calibration, `coxa_scale` holds the factors to it.
    """
    values: Array = np.zeros(scan.array.shape, np.uint8)
    header = {"encoding": "gzip"}
    names = [name for name in MASK_VALUES if name in masks]
    for name in reversed(names):  # where masks overlap, the pelvis wins
        values[masks[name]] = MASK_VALUES[name]
    for number, name in enumerate(names):
        fields = {
            "ID": name,
            "Name": name,
            "LabelValue": str(MASK_VALUES[name]),
            "Layer": "0",
            "Color": " ".join(f"{part / 255:.3f}" for part in COLOURS[name]),
            "Extent": " ".join(f"0 {length - 1}" for length in values.shape[::-1]),
        }
        header |= {f"Segment{number}_{key}": text for key, text in fields.items()}
    if scan.kind == "frames":  # Slicer needs three spatial axes, so the kinds cannot say it
        header["coxa_kind"] = "frames"
    affine = scan.placement
    if scan.affine is None:
        header |= {} if is_placeholder(affine) else {"coxa_scale": "unknown"}
    else:
        scale = spacing_of(scan.affine) / spacing_of(affine)
        if not np.allclose(scale, 1, rtol=1e-6):
            header["coxa_scale"] = " ".join(f"{factor:.12g}" for factor in scale)
    if scan.is_stored_reversed:
        values, affine = values[::-1], affine @ Axes("xy-z").index_change(values.shape)
    _write(path, values, affine, header)


def _write(path: Path, array: Array, affine: Floats, fields: Mapping[str, str]) -> None:
    header = {
        "space": "left-posterior-superior",
        "space directions": affine[:3, :3].T,
        "space origin": affine[:3, 3],
        "kinds": ["domain"] * 3,
        **fields,
    }
    stream = io.BytesIO()
    nrrd.write(stream, array, header, index_order="C", compression_level=1)
    # pynrrd notes the time in a comment, which would give equal data unequal hashes.
    text, gap, data = stream.getvalue().partition(b"\n\n")
    with whole_file(path) as partial:
        partial.write_bytes(re.sub(rb"\n#.*", b"", text) + gap + data)
