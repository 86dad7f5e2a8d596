"""Putting a stored mask, or points, on a scan's grid.

Programs disagree on where one file's voxels lie: ITK ignores a DICOM's ultrasound regions, and
prefers a NIfTI's qform where nibabel takes its sform. So labels are tried against each of a
scan's placements, and the one that they were made on is recognised by their fit.
"""

import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from scipy import ndimage

from coxa.core.arrays import Floats, Mask, bounding_box, transform
from coxa.core.errors import InputError
from coxa.core.scan import Scan
from coxa.io.raster import Raster, is_placeholder, spacing_of

_GRID_TOLERANCE = 0.25  # voxels; headers are rounded, and the nearest neighbour stays the same
_MIN_SHARE_INSIDE = 0.5
_CORNER_SHARE = 1 / 3  # of a picture's width and height; no hip lies wholly in such a corner

Pair = tuple[Floats, Floats]  # an affine of the labels, and one of the scan


def place_mask(path: Path, mask: Mask, raster: Raster, scan: Scan) -> Mask:
    """Return a stored mask on the scan's grid.

    Raises:
        InputError: It does not fit the scan, or fits it in two ways.
    """
    shape = scan.array.shape
    if raster.omits_last_frames and len(mask) < shape[0]:
        mask = np.pad(mask, [(0, shape[0] - len(mask)), (0, 0), (0, 0)])
    if raster.affine is None:
        return _by_index(path, mask, scan)

    pairs = [(own, other) for other in scan.placements for own in raster.placements]
    pairs.sort(key=_spacings_differ)
    if sorted(mask.shape) == sorted(shape):  # perhaps the whole grid, flipped or transposed
        wider = [*pairs] if scan.affine is None else [*pairs, (raster.affine, scan.affine)]
        if scan.kind == "frames" or scan.affine is None:
            wider += [(own, _at_spacing_of(own, other)) for own, other in pairs]
        if fits := _lattice_fits(wider, mask.shape, shape):
            return _resample(mask, fits[0], shape)

    # Slicer crops a segmentation to its content, also on stills; only its origin can place it.
    may_be_cropped = scan.kind == "volume" or bool(raster.segments)
    fits = _lattice_fits(pairs, mask.shape, shape) if may_be_cropped else []
    if not fits and scan.kind == "frames":
        if mask.shape == shape and _is_turned(*pairs[0]):
            raise _misfit(path, raster, scan, "stores its axes in other directions than")
        return _by_index(path, mask, scan)

    fits = fits or [np.linalg.inv(own) @ other for own, other in _comparable(pairs, mask, scan)]
    placings = [
        placed
        for fit in fits
        if (placed := _resample(mask, fit, shape)).sum() * abs(np.linalg.det(fit))
        >= _MIN_SHARE_INSIDE * mask.sum()
    ]
    if not placings:
        raise _misfit(path, raster, scan, "does not fit")
    # A segmentation is Slicer's, and so on the first placement. Other masks may be anyone's.
    if not raster.segments and any((placed != placings[0]).any() for placed in placings[1:]):
        raise InputError(
            f"{path}: is not on the grid of {scan.name}, and their headers allow it two places, "
            "as when a qform and an sform differ. Resample it onto the scan's own grid."
        )
    return placings[0]


def placement_of(points_mm: Floats, scan: Scan) -> Floats:
    """Return the scan's placement on which (n, 3) points were put: ITK's, unless they miss it."""
    size = np.array(scan.array.shape[::-1])
    dims = 3 if size[2] > 1 else 2

    def holds_them(affine: Floats) -> bool:
        indices = transform(np.linalg.inv(affine), points_mm)
        return bool(np.all((np.abs(indices - (size - 1) / 2) <= size / 2)[:, :dims]))

    holders = [affine for affine in scan.placements if holds_them(affine)] or [scan.placement]
    # Read as pixels, true millimetres would all lie in the picture's first corner.
    finer = [affine for affine in holders if spacing_of(affine)[:2].max() <= _CORNER_SHARE]
    return finer[0] if finer and is_placeholder(holders[0]) else holders[0]


def corners_of(shape: Sequence[int]) -> Floats:
    """Return the (x, y, z) indices of the corners of a (z, y, x) array."""
    return np.array(list(itertools.product(*((0, n - 1) for n in shape[2::-1]))), float)


def _by_index(path: Path, mask: Mask, scan: Scan) -> Mask:
    if mask.shape != scan.array.shape:
        raise InputError(
            f"{path}: has size {mask.shape[::-1]}, but {scan.name} has size "
            f"{scan.array.shape[::-1]} (columns, rows, frames). Give this scan's own labels."
        )
    return mask


def _spacings_differ(pair: Pair) -> bool:
    first, second = (np.sort(spacing_of(affine)) for affine in pair)
    return not np.allclose(first, second, rtol=1e-3)


def _at_spacing_of(own: Floats, other: Floats) -> Floats:
    """Return `other` with the step that `own` has along each of its axes."""
    directions = other[:3, :3] / spacing_of(other)
    scaled = other.copy()
    scaled[:3, :3] = directions * np.abs(directions.T @ own[:3, :3]).max(axis=1)
    return scaled


def _lattice_fits(
    pairs: Iterable[Pair], mask_shape: tuple[int, ...], shape: tuple[int, ...]
) -> list[Floats]:
    """Return the maps from the scan's indices to the mask's that put it voxel on voxel inside."""
    corners, fits = corners_of(mask_shape), []
    for own, other in pairs:
        to_scan = np.linalg.inv(other) @ own
        for axis in np.flatnonzero(np.array(mask_shape[::-1]) == 1):  # its step is made up
            to_scan[:3, axis] /= np.linalg.norm(to_scan[:3, axis])
        if shape[0] == 1:
            to_scan[2, 3] = 0
        exact = to_scan.round()
        reach = transform(exact, corners)
        if (
            np.array_equal(exact[:3, :3].T @ exact[:3, :3], np.eye(3))
            and np.abs(transform(to_scan, corners) - reach).max() < _GRID_TOLERANCE
            and np.all((reach >= 0) & (reach < shape[::-1]))
        ):
            fits.append(np.linalg.inv(exact))
    return fits


def _is_turned(own: Floats, other: Floats) -> bool:
    """Return whether a header claims other in-plane directions, and another first pixel."""
    cosines = np.sum((own[:3, :3] / spacing_of(own)) * (other[:3, :3] / spacing_of(other)), axis=0)
    is_default = any(np.allclose(own[:2, 3], at, atol=1e-3) for at in (0, other[:2, 3]))
    return bool(cosines[:2].min() < 0.5) and not is_default


def _comparable(pairs: list[Pair], mask: Mask, scan: Scan) -> list[Pair]:
    """Drop pairs of which only one is in millimetres, where that shows a lost header."""
    alike = [pair for pair in pairs if is_placeholder(pair[0]) == is_placeholder(pair[1])]
    return alike if alike or mask.shape == scan.array.shape else pairs


def _resample(mask: Mask, to_label: Floats, shape: tuple[int, ...]) -> Mask:
    """Resample by nearest neighbour, visiting only the part of the scan that the mask covers."""
    if mask.shape == shape and np.array_equal(to_label, np.eye(4)):
        return mask
    placed = np.zeros(shape, bool)
    box = bounding_box(mask)
    if box is None:
        return placed
    edges = [(part.start - 1.0, part.stop) for part in box[::-1]]
    corners = transform(np.linalg.inv(to_label), np.array(list(itertools.product(*edges))))
    start = np.clip(np.floor(corners.min(axis=0)), 0, shape[::-1]).astype(int)
    stop = np.clip(np.ceil(corners.max(axis=0)) + 1, 0, shape[::-1]).astype(int)
    window = placed[tuple(map(slice, start[::-1], stop[::-1], strict=True))]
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


def _misfit(path: Path, raster: Raster, scan: Scan, fault: str) -> InputError:
    own, other = (
        f"origin {affine[:3, 3].round(1).tolist()} and spacing "
        f"{spacing_of(affine).round(3).tolist()} mm"
        for affine in (raster.placements[0], scan.placement)
    )
    return InputError(
        f"{path}: {fault} {scan.name}: it has {own}, and the scan has {other}. "
        "Give this scan's own labels, with their header."
    )
