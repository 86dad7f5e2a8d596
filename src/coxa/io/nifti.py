"""NIfTI files."""

import gzip
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from coxa.core.arrays import Floats
from coxa.core.errors import InputError
from coxa.io.guards import check_size
from coxa.io.raster import RAS_TO_LPS, Raster, spacing_of

_MM_PER_UNIT = {"meter": 1000.0, "micron": 1e-3}
_SCANNER_CODE = 1


def read_nifti(path: Path) -> Raster:
    """Read a NIfTI file. Its third axis is space, and its fourth is time."""
    image: Any = nibabel.load(path, mmap=False)
    shape: list[int] = [*image.shape, 1, 1, 1][: max(len(image.shape), 4)]
    columns, rows, slices, times, *channels = shape
    check_size(path, image.shape, slices * times, image.get_data_dtype().itemsize)
    if slices > 1 and times > 1:
        raise InputError(f"{path}: holds {times} volumes; expected one. Export a single volume.")

    stored = np.asanyarray(image.dataobj)
    if path.suffix.lower() == ".gz":
        _verify_checksum(path)
    if stored.dtype.names:
        stored = structured_to_unstructured(stored)
        channels = [stored.shape[-1]]
    array = stored.reshape(columns, rows, slices * times, *channels).swapaxes(0, 2)

    # Without either form nibabel would mirror x, as Analyze did; ITK and Slicer do not.
    header = image.header
    if header["sform_code"] or header["qform_code"]:
        affine = RAS_TO_LPS @ image.affine
    else:
        affine = np.diag([*header["pixdim"][1:4], 1.0]).astype(float)
    scale = np.diag([*[_MM_PER_UNIT.get(header.get_xyzt_units()[0], 1.0)] * 3, 1.0])
    qform = RAS_TO_LPS @ header.get_qform() if _itk_takes_qform(header, affine) else None
    is_scaled = image.dataobj.slope != 1 or image.dataobj.inter != 0
    return Raster(
        array,
        is_volume=slices > 1,
        affine=scale @ affine,
        header_affine=None if qform is None else scale @ qform,
        value_step=abs(image.dataobj.slope)
        if is_scaled and header.get_data_dtype().kind in "iu"
        else 0.0,
    )


def _itk_takes_qform(header: Any, sform: Floats) -> bool:
    """Return whether ITK skips the sform: it trusts only a scanner's, with orthogonal axes."""
    if not (header["qform_code"] and header["sform_code"]):
        return False
    axes = sform[:3, :3] / spacing_of(sform)
    is_orthogonal = np.allclose(axes.T @ axes, np.eye(3), atol=1e-4)
    return header["sform_code"] != _SCANNER_CODE or not is_orthogonal


def _verify_checksum(path: Path) -> None:
    """Read to the end of the stream: nibabel stops short of it, and so misses damage."""
    with gzip.open(path) as stream:
        while stream.read(1 << 24):
            pass
