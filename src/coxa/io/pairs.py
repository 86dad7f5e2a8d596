"""A reference and a prediction, brought onto one grid for scoring."""

import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np

from coxa.core.arrays import Floats, Mask, transform
from coxa.core.errors import InputError
from coxa.core.scan import Scan
from coxa.io.formats import IMAGE_SUFFIXES, read_raster, stem_of
from coxa.io.guards import check_size
from coxa.io.labels import LabelMap, masks_on
from coxa.io.placement import corners_of
from coxa.io.raster import Raster, spacing_of
from coxa.io.scans import Spacing, scan_of

Masks = dict[str, Mask]


def label_files(folder: Path, suffixes: tuple[str, ...] = IMAGE_SUFFIXES) -> dict[str, Path]:
    """Return {name without its suffix: path} for the label files in a folder."""
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        name = path.name.lower()
        if name.startswith(".") or name.endswith(".overlay.png") or not name.endswith(suffixes):
            continue
        if (other := files.setdefault(stem_of(path), path)) != path:
            raise InputError(f"{path}: has the same name as {other.name}. Keep one of them.")
    return files


def read_pair(
    reference: Path, prediction: Path | None, label_map: LabelMap, spacing_mm: Spacing | None
) -> tuple[Masks, Masks, Scan]:
    """Return both files' masks and their grid. An absent prediction has no masks.

    A NIfTI stack does not tell slices from moments, so it is frames if the spacing has only x and
    y, or if the prediction says so.
    """
    ours = read_raster(reference, as_labels=True)
    theirs = None if prediction is None else read_raster(prediction, as_labels=True)
    blank = replace(ours, array=np.broadcast_to(np.uint8(0), ours.array.shape[:3]))
    is_cine = (
        theirs is not None
        and theirs.affine is not None
        and not theirs.is_volume
        and theirs.array.shape[:3] == blank.array.shape
    )
    if np.array(spacing_mm, object).size == 2 or is_cine:
        blank = replace(blank, is_volume=False)
    if theirs is not None and ours.segments and blank.is_volume:
        blank = _widened(reference, blank, theirs)
    grid = scan_of(blank, str(reference), spacing_mm)
    predicted = (
        {}
        if prediction is None or theirs is None
        else masks_on(grid, prediction, theirs, label_map)
    )
    return masks_on(grid, reference, ours, label_map), predicted, grid


def _spacing_gap(pair: tuple[Floats, Floats]) -> float:
    ratios: Floats = spacing_of(pair[0]) / spacing_of(pair[1])
    gaps: Floats = np.log(ratios)
    return round(float(abs(gaps).sum()), 3)


def _widened(path: Path, blank: Raster, other: Raster) -> Raster:
    """Extend a grid to hold another: Slicer crops a segmentation, which would crop the errors."""
    if blank.affine is None or other.affine is None:
        return blank
    own, theirs = min(itertools.product(blank.placements, other.placements), key=_spacing_gap)
    to_own = np.linalg.inv(own) @ theirs
    reach = transform(to_own, corners_of(other.array.shape)).round().astype(int)
    start = np.minimum(reach.min(axis=0), 0)
    size = np.maximum(reach.max(axis=0) + 1, blank.array.shape[::-1]) - start
    check_size(path, size.tolist())
    shift = np.eye(4)
    shift[:3, 3] = start
    return replace(
        blank,
        array=np.broadcast_to(np.uint8(0), size[::-1]),
        affine=blank.affine @ shift,
        header_affine=blank.placements[0] @ shift,
    )
