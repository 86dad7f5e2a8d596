"""PNG, JPEG and TIFF pictures, upright as a viewer shows them."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from coxa.core.arrays import Array
from coxa.errors import InputError
from coxa.io.files import whole_file
from coxa.io.guards import check_size
from coxa.io.raster import Raster

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP")
_GREY_MODES = {"L", "I", "F", "I;16", "I;16L", "I;16B"}


def read_picture(path: Path, keep_palette_indices: bool = False) -> Raster:
    """Read every page of a picture. Dots per inch describe paper, so there is no calibration."""
    # Given a path, Pillow maps a TIFF from disk, and then scrambles one that is stored turned.
    with path.open("rb") as file, _open(path, file) as picture:
        # A phone's JPEG may carry a preview as a second page.
        pages = 1 if picture.format == "MPO" else getattr(picture, "n_frames", 1)
        check_size(path, [*picture.size, pages], pages)
        frames = [
            _pixels(ImageOps.exif_transpose(page), keep_palette_indices)
            for _, page in zip(range(pages), ImageSequence.Iterator(picture), strict=False)
        ]
    return Raster(np.stack(frames))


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
