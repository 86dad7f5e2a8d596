"""PNG, JPEG and TIFF pictures, upright as a viewer shows them."""

from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, ImageOps, ImageSequence
from PIL.ExifTags import Base

from coxa.core.arrays import Array, Floats
from coxa.core.errors import InputError
from coxa.io.files import whole_file
from coxa.io.guards import check_size
from coxa.io.raster import Raster

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP")
_GREY_MODES = {"L", "I", "F", "I;16", "I;16L", "I;16B"}
_MM_PER_JFIF_UNIT = {1: 25.4, 2: 10.0}
_MM_PER_TIFF_UNIT = {2: 25.4, 3: 10.0}


def read_picture(path: Path, keep_palette_indices: bool = False) -> Raster:
    """Read every page of a picture. Dots per inch describe paper, so there is no calibration."""
    # Given a path, Pillow maps a TIFF from disk, and then scrambles one that is stored turned.
    with path.open("rb") as file, _open(path, file) as picture:
        # A phone's JPEG may carry a preview as a second page.
        pages = 1 if picture.format == "MPO" else getattr(picture, "n_frames", 1)
        check_size(path, [*picture.size, pages], pages)
        header_affine = _itk_affine(picture)
        frames = [
            _pixels(ImageOps.exif_transpose(page), keep_palette_indices)
            for _, page in zip(range(pages), ImageSequence.Iterator(picture), strict=False)
        ]
    if len({frame.shape for frame in frames}) > 1:
        raise InputError(f"{path}: its pages differ in size or colour. Export each on its own.")
    return Raster(np.stack(frames), header_affine=header_affine)


def _itk_affine(picture: Any) -> Floats | None:
    """Return the spacing that ITK, and so 3D Slicer, takes from the dots per inch or like."""
    with np.errstate(all="ignore"), suppress(KeyError, TypeError, ValueError):
        if picture.format == "TIFF":
            tags = picture.tag_v2
            unit = _MM_PER_TIFF_UNIT[tags.get(Base.ResolutionUnit, 2)]
            spacing = unit / np.array([tags[Base.XResolution], tags[Base.YResolution]], float)
        elif picture.format == "PNG":
            spacing = _png_scale(picture.fp)
        else:
            unit = _MM_PER_JFIF_UNIT[picture.info["jfif_unit"]]
            spacing = unit / np.array(picture.info["jfif_density"], float)
        if np.all((spacing > 1e-5) & (spacing < 1e3)) and spacing.max() < 100 * spacing.min():
            return np.diag([*spacing, 1.0, 1.0])
    return None


def _png_scale(file: BinaryIO) -> Floats:
    """Return (x, y) of the sCAL chunk, which ITK writes and Pillow skips; zeros without one."""
    position = file.tell()
    file.seek(0)
    start = file.read(min(position, 1 << 20))
    file.seek(position)
    before, found, after = start.partition(b"sCAL")
    x, y = after[1 : int.from_bytes(before[-4:])].split(b"\0") if found else (0, 0)
    return np.array([float(x), float(y)])


def _open(path: Path, file: BinaryIO) -> Image.Image:
    try:
        return Image.open(file, formats=_FORMATS)
    except Image.DecompressionBombError:
        raise InputError(f"{path}: is too large for a picture, by its header. Crop it.") from None


def _pixels(page: Image.Image, keep_palette_indices: bool) -> Array:
    if page.mode in _GREY_MODES or (page.mode == "P" and keep_palette_indices):
        return np.asarray(page)
    return np.asarray(page.convert("L" if page.mode in ("1", "LA") else "RGB"))


def write_picture(path: Path, picture: Image.Image) -> None:
    """Write a PNG."""
    with whole_file(path) as partial:
        picture.save(partial, "PNG", compress_level=1)
