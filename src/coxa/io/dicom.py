"""DICOM pixels, from one file or from a folder of slices."""

from pathlib import Path

import numpy as np
import pydicom
from pydicom import uid
from pydicom.dataset import Dataset
from pydicom.pixels import apply_color_lut, apply_modality_lut, get_decoder, iter_pixels

from coxa.core.arrays import Array
from coxa.errors import InputError
from coxa.io.dicom_geometry import frame_count, frame_time_ms, locate
from coxa.io.guards import check_size, reading
from coxa.io.radiographs import projection_of
from coxa.io.raster import Raster, to_grey


def is_dicom(path: Path) -> bool:
    """Whether a file is a DICOM image by its content, whatever its name."""
    if not path.is_file() or path.name.upper() == "DICOMDIR":
        return False
    with reading(path, "DICOM"), path.open("rb") as file:
        return file.read(132)[128:] == b"DICM"


def is_slice_folder(folder: Path) -> bool:
    """Whether a folder's DICOM files are the slices of one volume, not separate scans."""
    try:
        headers = [_header(path) for path in _dicom_files(folder)]
    except InputError:
        return False  # each file is then read, and refused, on its own
    positions = {str(header.get("ImagePositionPatient")) for header in headers}
    return (
        len(positions) > 1
        and "None" not in positions
        and len({header.get("SeriesInstanceUID") for header in headers}) == 1
        and all(str(header.get("NumberOfFrames") or 1) == "1" for header in headers)
    )


def read_dicom(path: Path) -> Raster:
    """Read a DICOM file, or a folder of slices, as grey values with bright high."""
    if path.is_dir() and not is_slice_folder(path):
        raise InputError(
            f"{path}: is a folder, but not one series of positioned DICOM slices. "
            "Name one scan, or keep each series in a folder of its own."
        )
    files = _dicom_files(path) if path.is_dir() else [path]
    headers = [_header(file) for file in files]
    first = headers[0]
    if "Rows" not in first:
        raise InputError(f"{path}: is a DICOM file without an image. Give the scan itself.")
    frames = sum(frame_count(header) for header in headers)
    check_size(path, [first.Rows, first.Columns, frames], frames, first.BitsAllocated // 8)

    layout = locate(path, headers)
    pixels = [
        _grey(frame, header)
        for file, header in zip(files, headers, strict=True)
        for frame in iter_pixels(_decodable(file, header))
    ]
    if len(pixels) != frames:
        raise InputError(f"{path}: holds {len(pixels)} of its {frames} frames. Export it again.")
    array = np.stack([pixels[index] for index in layout.order])
    return Raster(
        array,
        layout.is_volume,
        layout.affine,
        frame_time_ms(first),
        has_scale=layout.has_scale,
        projection=projection_of(first),
    )


def _dicom_files(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if is_dicom(path)]


def _header(path: Path) -> Dataset:
    with reading(path, "DICOM"):
        return pydicom.dcmread(path, stop_before_pixels=True)


def _decodable(path: Path, header: Dataset) -> Path | Dataset:
    """Return what to decode: if possible the file itself, which is read frame by frame."""
    syntax = header.file_meta.TransferSyntaxUID
    if syntax in (uid.JPEGLossless, uid.JPEGLosslessSV1) and header.BitsAllocated == 8:
        # Pillow decodes these, but pydicom hands it only what is called baseline.
        dataset = pydicom.dcmread(path)
        dataset.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
        return dataset
    if not get_decoder(syntax).is_available:
        raise InputError(
            f"{path}: its compression, {syntax.name}, is not supported. "
            "Export it uncompressed, or as JPEG, JPEG 2000 or RLE."
        )
    return pydicom.dcmread(path) if syntax.is_deflated else path


def _grey(frame: Array, header: Dataset) -> Array:
    """Return one decoded frame in grey. pydicom has already turned YBR into RGB."""
    interpretation = header.PhotometricInterpretation
    if interpretation == "PALETTE COLOR":
        frame = apply_color_lut(frame, header)
        if frame.max() > 255:  # a 16-bit palette
            frame = frame >> 8
        frame = frame.astype(np.uint8)
    if frame.ndim == 3:
        return to_grey(frame[None])[0]
    if interpretation == "MONOCHROME1":
        frame = ~frame if header.PixelRepresentation else (2**header.BitsStored - 1) - frame
    return apply_modality_lut(frame, header)
