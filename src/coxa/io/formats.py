"""Which reader a file goes to."""

import glob
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

from coxa.core.errors import InputError
from coxa.io.guards import reading
from coxa.io.raster import Raster, affine_from, spacing_of

# Suffixes, the name for messages, and the module under coxa.io with its reader. Modules are
# imported on use: all of their libraries together take longer to load than a measurement.
_FORMATS = (
    ((".nrrd", ".nhdr"), "NRRD", "nrrd", "read_nrrd"),
    ((".nii", ".nii.gz"), "NIfTI", "nifti", "read_nifti"),
    ((".mha", ".mhd"), "MetaImage", "metaimage", "read_metaimage"),
    ((".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp"), "a picture", "pictures", "read_picture"),
    ((".mp4", ".mov", ".avi"), "a video", "video", "read_video"),
    ((".dcm", ".dicom"), "DICOM", "dicom", "read_dicom"),
)
__loads__ = (
    "io/nrrd.py",
    "io/nifti.py",
    "io/metaimage.py",
    "io/pictures.py",
    "io/video.py",
    "io/dicom.py",
)
IMAGE_SUFFIXES = tuple(suffix for suffixes, *_ in _FORMATS for suffix in suffixes)

_STILL_STEP_MM = 999  # nnU-Net's mark of pictures that are not slices


def stem_of(path: Path) -> str:
    """Return a file's name without its format's suffix: `a` for `a.seg.nrrd` or `a.nii.gz`."""
    name = path.absolute().name
    for suffix in (".seg.nrrd", ".seg.dcm", ".mrk.json", ".json", ".fcsv", *IMAGE_SUFFIXES):
        if name.lower().endswith(suffix):
            return name[: -len(suffix)]
    return name


def with_companions(path: Path) -> list[Path]:
    """Return a file and, if it is only a header, the files of pixels that are named after it."""
    if path.suffix.lower() not in (".mhd", ".nhdr"):
        return [path]
    return [path, *sorted(path.parent.glob(f"{glob.escape(path.stem)}.*raw*"))]


def read_raster(path: Path, as_labels: bool = False) -> Raster:
    """Read any image file. A file without a known suffix is taken for DICOM."""
    matches = (entry for entry in _FORMATS if path.name.lower().endswith(entry[0]))
    _, what, module, function = next(matches, _FORMATS[-1])
    reader: Callable[[Path], Raster] = getattr(import_module(f"coxa.io.{module}"), function)
    if as_labels and module == "pictures":
        reader = partial(reader, keep_palette_indices=True)  # type: ignore[call-arg]
    if as_labels and module == "dicom":
        reader = partial(reader, as_labels=True)  # type: ignore[call-arg]
    with reading(path, what, is_strict=True):
        raster = _without_made_up_step(reader(path))
        dims = 3 if raster.is_volume else 2
        is_sound = all(
            np.isfinite(affine).all()
            and np.linalg.cond(affine[:3, :dims]) < 1e4
            and np.linalg.cond(affine[:3, :3]) < 1e9
            for affine in raster.placements
        )
    if not is_sound:
        raise InputError(f"{path}: its spacing or orientation is impossible. Export it again.")
    if (
        raster.array.dtype.kind not in "buif"
        or not np.isfinite([raster.array.min(), raster.array.max()]).all()
    ):
        raise InputError(f"{path}: holds values that are not real numbers. Export it again.")
    return raster


def _without_made_up_step(raster: Raster) -> Raster:
    """Take pictures 999 mm apart for frames, and give frames without a step one of 1 mm."""
    if raster.affine is None:
        return raster
    step = spacing_of(raster.affine)[2]
    if np.isclose(step, _STILL_STEP_MM):
        return replace(raster, is_volume=False)
    if step == 0 and not raster.is_volume:
        return replace(raster, affine=affine_from(raster.affine[:3, :2], raster.affine[:3, 3]))
    return raster
