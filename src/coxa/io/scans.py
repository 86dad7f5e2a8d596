"""Reading a scan, whatever its format."""

import os
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from coxa.core.arrays import Floats
from coxa.core.errors import InputError
from coxa.core.scan import Scan
from coxa.io.formats import IMAGE_SUFFIXES, read_raster
from coxa.io.provenance import is_marked
from coxa.io.raster import Raster, spacing_of, to_grey
from coxa.io.tables import parse_number

Spacing = float | Sequence[float | None]

_SQUARE_TOLERANCE = 1e-3  # the cosine between two axes that rounding can explain


def read_scan(path: str | os.PathLike[str], spacing_mm: Spacing | None = None) -> Scan:
    """Read a volume, a cine or a still.

    Args:
        path: A file, or a folder of DICOM slices.
        spacing_mm: Overrides the file's calibration: (x, y), (x, y, z), or x alone, which keeps
            the shape of the pixels. A z makes a stack of frames a volume.

    Raises:
        InputError: The file is unreadable, too large or ambiguous.
    """
    scan = scan_of(read_raster(Path(path)), str(path), spacing_mm)
    return replace(scan, is_simulated=is_marked(Path(path)))


def scan_of(raster: Raster, path: str, spacing_mm: Spacing | None) -> Scan:
    """Return the scan in a file that is already read."""
    if raster.array.shape[3:] > (4,):
        raise InputError(f"{path}: has {raster.array.shape[3]} channels. Export it in grey or RGB.")
    array = to_grey(raster.array) if raster.array.ndim == 4 else raster.array
    if not raster.has_aspect and len(_steps(path, spacing_mm)) < 2:
        raise InputError(f"{path}: {raster.warning}. Give --spacing as x, y.")
    if raster.warning and spacing_mm is None:
        warnings.warn(f"{path}: {raster.warning}.", stacklevel=2)
    is_volume, affine = raster.is_volume, raster.affine if raster.is_calibrated else None
    if spacing_mm is not None:
        is_volume, affine = _recalibrate(path, raster, _steps(path, spacing_mm))
    if affine is not None:
        axes = affine[:3, :3] / np.linalg.norm(affine[:3, :3], axis=0)
        if np.abs(axes.T @ axes - np.eye(3)).max() > _SQUARE_TOLERANCE:
            warnings.warn(
                f"{path}: its axes are not at right angles; taken as stored.", stacklevel=2
            )
    placements = raster.placements
    return Scan(
        np.ascontiguousarray(array, array.dtype.newbyteorder("=")),
        "volume" if is_volume else "frames",
        affine,
        placements[0],
        None if is_volume else raster.frame_time_ms,
        path,
        replace(raster.projection, is_corrected=None)
        if spacing_mm is not None
        else raster.projection,
        other_affines=placements[1:],
        unscaled_affine=placements[-1] if affine is None else None,
        is_stored_reversed=raster.is_stored_reversed,
    )


def _steps(path: str, spacing_mm: Spacing | None) -> Floats:
    """Return the values of a given spacing; none if it is None."""
    if spacing_mm is None:
        return np.empty(0)
    given = [value for value in np.atleast_1d(np.array(spacing_mm, object)) if value is not None]
    steps = np.array(given, float)
    if not (1 <= steps.size <= 3 and np.all((steps > 0) & np.isfinite(steps))):
        raise InputError(f"{path}: the spacing {spacing_mm} must be one to three positive numbers.")
    return steps


def _recalibrate(path: str, raster: Raster, steps: Floats) -> tuple[bool, Floats]:
    """Return whether the scan is a volume, and its affine at the given spacing."""
    if steps.size == 2 and raster.is_volume:
        raise InputError(f"{path}: is a volume, so give one spacing or three, as x, y, z.")
    is_volume = raster.is_volume or (steps.size == 3 and len(raster.array) > 1)
    if is_volume and not raster.is_volume and raster.has_gaps:
        raise InputError(
            f"{path}: its frames are unevenly apart in time, so no one z spacing is right. "
            "Give only x and y, or export the sweep with all its frames."
        )
    affine = np.eye(4) if raster.affine is None else raster.affine.copy()
    stored = spacing_of(affine)[: 3 if is_volume else 2]
    if steps.size == 1 and not np.allclose(stored, stored[0], rtol=1e-4, atol=0):
        if is_volume and not raster.is_calibrated:
            raise InputError(
                f"{path}: has a slice step but no pixel size, so one spacing does not give the "
                "shape of its voxels. Give three, as x, y, z."
            )
        steps = stored * steps / stored[0]
        warnings.warn(
            f"{path}: its pixels are not square, and keep their shape: the spacing is taken as "
            f"{' x '.join(f'{step:.4g}' for step in steps)} mm. Give each axis to change that.",
            stacklevel=3,
        )
    affine[:3, : stored.size] *= np.resize(steps, stored.size) / stored
    return is_volume, affine


def parse_spacing(text: str) -> float | tuple[float, ...]:
    """Parse `0.07`, `0,07`, `0.2 x 0.2 x 0.5` or `0.2,0.2,0.5`.

    Raises:
        ValueError: It is not one to three positive numbers.
    """
    has_decimal_comma = "." not in text and (text.startswith("0,") or re.search("[x×;]", text))
    parts = re.split(r"[\sx×;]+" if has_decimal_comma else r"[\sx×;,]+", text.lower().strip())
    steps = tuple(parse_number(part) for part in parts)
    if len(steps) > 3 or min(steps) <= 0:
        raise ValueError("must be one to three positive numbers")
    return steps[0] if len(steps) == 1 else steps


def find_scans(given: str) -> Iterator[str]:
    """Yield the scans that a path names: itself, or those in a folder and its subfolders."""
    folder = Path(given)
    if not folder.is_dir():
        yield given
        return
    from coxa.io.dicom_files import is_slice_folder

    is_volume = is_slice_folder(folder)
    if is_volume:
        yield given
    for path in sorted(folder.iterdir()):
        name = path.name.lower()
        if name.startswith(".") or name.endswith((".seg.nrrd", ".overlay.png")):
            continue
        if path.is_dir():
            if not path.is_symlink():
                yield from find_scans(str(path))
        elif _is_scan(path, is_volume):
            yield str(path)


def _is_scan(path: Path, is_among_slices: bool) -> bool:
    from coxa.io.dicom_files import is_dicom, is_scan

    try:
        if is_dicom(path):
            return not is_among_slices and is_scan(path)
    except InputError:
        return True  # it is refused on its own, and the rest of the folder goes on
    return path.name.lower().endswith(IMAGE_SUFFIXES)
