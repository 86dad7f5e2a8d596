"""Decoding a DICOM's frames, whatever their transfer syntax."""

import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from pydicom import uid
from pydicom.dataset import Dataset
from pydicom.encaps import generate_fragments, generate_frames, parse_basic_offsets
from pydicom.pixels import (
    apply_color_lut,
    apply_modality_lut,
    convert_color_space,
    get_decoder,
    iter_pixels,
    pixel_array,
)
from pydicom.pixels.utils import get_expected_length

from coxa.core.arrays import Array
from coxa.core.errors import InputError
from coxa.io.dicom_files import read_dataset
from coxa.io.dicom_geometry import frame_count
from coxa.io.guards import reading
from coxa.io.itk import decode_frames
from coxa.io.raster import to_grey

_LOSSLESS_JPEG = (uid.JPEGLossless, uid.JPEGLosslessSV1)
_END_OF_IMAGE = b"\xff\xd9"


def grey_frames(path: Path, header: Dataset) -> list[Array]:
    """Return a file's frames in grey, with bright high."""
    with reading(path, "DICOM"):
        frames = [_grey(frame, header) for frame in stored_frames(path, header)]
    if len(frames) != (promised := frame_count(header)):
        raise InputError(f"{path}: holds {len(frames)} of its {promised} frames. Export it again.")
    return frames


def stored_frames(path: Path, header: Dataset) -> Iterable[Array]:
    """Return a file's frames as stored, but with YBR as RGB, and a video in grey."""
    syntax, dataset = header.file_meta.TransferSyntaxUID, read_dataset(path, with_pixels=True)
    if syntax in uid.MPEGTransferSyntaxes:
        return _video_frames(path, dataset)
    if syntax in _LOSSLESS_JPEG and header.BitsAllocated == 8:
        # Pillow decodes these, but pydicom hands it only what is called baseline.
        dataset.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
        return iter_pixels(dataset)
    is_deep_jpeg = syntax == uid.JPEGExtended12Bit and header.BitsAllocated > 8
    if is_deep_jpeg or syntax in (*_LOSSLESS_JPEG, *uid.JPEGLSTransferSyntaxes):
        return _itk_frames(path, dataset)
    if not get_decoder(syntax).is_available:
        raise InputError(
            f"{path}: its compression, {syntax.name}, is not supported. "
            "Export it uncompressed, or as JPEG, JPEG-LS, JPEG 2000 or RLE."
        )
    if not syntax.is_encapsulated:
        _check_length(path, dataset)
    if header.BitsAllocated == 1:  # frames need not start on a byte, so none can be read alone
        return pixel_array(dataset).reshape(-1, header.Rows, header.Columns)
    # From the file itself pydicom reads a frame at a time, but only a standard file.
    is_standard = header.preamble is not None and len(header.file_meta) > 1
    return iter_pixels(path if is_standard and not syntax.is_deflated else dataset)


def _check_length(path: Path, dataset: Dataset) -> None:
    """Refuse whole frames beyond those declared: private formats keep a volume's slices so."""
    element = dataset.get_item("PixelData", keep_deferred=True)
    expected, frames = get_expected_length(dataset), frame_count(dataset)
    surplus = getattr(element, "length", 0) - expected
    is_subsampled = dataset.PhotometricInterpretation == "YBR_FULL_422"  # often mislabelled
    if surplus >= max(expected // frames, 2) and not is_subsampled:  # one byte is padding
        raise InputError(
            f"{path}: holds more pixels than its {frames} frame(s), as a volume in a maker's own "
            "format does. Export it as standard DICOM or as NRRD."
        )


def _itk_frames(path: Path, dataset: Dataset) -> Array:
    # ITK fills the rest of a frame that is cut short with grey.
    encoded = generate_frames(dataset.PixelData, number_of_frames=frame_count(dataset))
    if sum(_END_OF_IMAGE in frame[-16:] for frame in encoded) < frame_count(dataset):
        raise InputError(f"{path}: its compressed pixels are cut short. Export it again.")
    frames = decode_frames(dataset)
    is_ybr = dataset.PhotometricInterpretation in ("YBR_FULL", "YBR_FULL_422")
    return convert_color_space(frames, "YBR_FULL", "RGB") if is_ybr else frames


def _video_frames(path: Path, dataset: Dataset) -> list[Array]:
    from coxa.io.video import decode_stream

    fragments = io.BytesIO(dataset.PixelData)
    parse_basic_offsets(fragments)
    frames = decode_stream(path, b"".join(generate_fragments(fragments)))
    if any(frame.shape != (dataset.Rows, dataset.Columns) for frame in frames):
        raise InputError(f"{path}: its MPEG video is not of its header's size. Export it again.")
    return frames


def _grey(frame: Array, header: Dataset) -> Array:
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
