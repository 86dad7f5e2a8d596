"""DICOM images, from one file or from a folder of slices."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pydicom.dataset import Dataset

from coxa.core.arrays import Floats
from coxa.core.axes import Axes
from coxa.core.errors import InputError
from coxa.io.dicom_files import is_segmentation, is_slice_folder, read_dataset, scan_files
from coxa.io.dicom_geometry import Layout, frame_count, frame_time_ms, has_uneven_times, locate
from coxa.io.dicom_pixels import grey_frames
from coxa.io.dicom_seg import read_segmentation
from coxa.io.guards import check_size, reading
from coxa.io.itk import itk_affine
from coxa.io.philips import is_cartesian_volume, read_cartesian_volume
from coxa.io.radiographs import projection_of
from coxa.io.raster import Raster


def read_dicom(path: Path, as_labels: bool = False) -> Raster:
    """Read a DICOM file, or a folder of slices, as grey values with bright high."""
    if path.is_dir() and not is_slice_folder(path):
        raise InputError(
            f"{path}: is a folder, but not one series of positioned DICOM slices. "
            "Name one scan, or keep each series in a folder of its own."
        )
    files = scan_files(path) if path.is_dir() else [path]
    headers = [read_dataset(file) for file in files]
    first = headers[0]
    with reading(path, "DICOM"):
        if "Rows" not in first:
            raise InputError(f"{path}: is a DICOM file without an image. Give the scan itself.")
        frames = sum(frame_count(header) for header in headers)
        check_size(path, [first.Rows, first.Columns, frames], frames, first.BitsAllocated // 8)
        if is_segmentation(first):
            if not as_labels:
                raise InputError(f"{path}: is a segmentation, not a scan. Give it as labels.")
            return read_segmentation(path, first)
        if is_cartesian_volume(first):
            return read_cartesian_volume(path, first)
        layout = locate(path, headers)
        is_reversed = len(files) == 1 < frames and list(layout.order) == [*range(frames)][::-1]
        header_affine = _itk_placement(headers, layout, is_reversed)
        time_ms, has_gaps = frame_time_ms(first), has_uneven_times(first)
        projection = projection_of(first)

    pixels = [frame for pair in zip(files, headers, strict=True) for frame in grey_frames(*pair)]
    if len({frame.shape for frame in pixels}) > 1:
        raise InputError(f"{path}: its slices differ in size. Export the whole of one volume.")
    return Raster(
        np.stack([pixels[index] for index in layout.order]),
        layout.is_volume,
        layout.affine,
        time_ms,
        has_scale=layout.calibration.has_scale,
        projection=projection,
        header_affine=header_affine,
        is_stored_reversed=is_reversed and header_affine is not None,
        has_gaps=has_gaps,
        has_aspect=layout.calibration.has_aspect,
        warning=layout.calibration.warning,
    )


def _itk_placement(headers: Sequence[Dataset], layout: Layout, is_reversed: bool) -> Floats | None:
    """Return where ITK puts the sorted frames; None if no affine can say it."""
    is_series = len(headers) > 1
    affine = itk_affine(headers[layout.order[0] if is_series else 0])
    if affine is None:
        return None
    if is_series:
        if layout.is_volume and layout.affine is not None:
            affine[:3, 2] *= np.linalg.norm(layout.affine[:3, 2]) / np.linalg.norm(affine[:3, 2])
        return affine
    if is_reversed:  # ITK sorts the files of a series, but not the frames of a file
        return affine @ Axes("xy-z").index_change((len(layout.order), 1, 1))
    return affine if list(layout.order) == sorted(layout.order) else None
