"""What ITK makes of a DICOM: the grid that 3D Slicer shows it on, and pixels that pydicom lacks.

ITK is handed a copy with only the attributes that it needs. It then meets neither the patient's
details, which it may print, nor a file name that it cannot open.
"""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path

import numpy as np
import SimpleITK
from pydicom import uid
from pydicom.dataset import Dataset, FileMetaDataset

from coxa.core.arrays import Array, Floats
from coxa.io.dicom_geometry import frame_count
from coxa.io.raster import affine_from

_GEOMETRY = (
    "SOPClassUID", "Modality", "PixelSpacing", "ImagerPixelSpacing", "ImagePlanePixelSpacing",
    "NominalScannedPixelSpacing", "PixelAspectRatio", "SpacingBetweenSlices", "SliceThickness",
    "ImagePositionPatient", "ImageOrientationPatient", "FrameIncrementPointer", "FrameTime",
    "SequenceOfUltrasoundRegions", "SharedFunctionalGroupsSequence",
    "PerFrameFunctionalGroupsSequence",
)  # fmt: skip
_PIXELS = (
    "Rows", "Columns", "NumberOfFrames", "SamplesPerPixel", "PlanarConfiguration",
    "BitsAllocated", "BitsStored", "HighBit", "PixelRepresentation", "PixelData",
)  # fmt: skip


def itk_affine(header: Dataset) -> Floats | None:
    """Return the affine that ITK reads from a header, or None if it reads none.

    It is often not the calibration: ITK ignores ultrasound regions, and takes a radiograph's
    spacing at the detector.
    """
    copy = _copy(header, _GEOMETRY, uid.ExplicitVRLittleEndian)
    frames = frame_count(header)
    blank = np.zeros((frames, 2, 2) if frames > 1 else (2, 2), np.uint8)
    copy.set_pixel_data(blank, "MONOCHROME2", 8, generate_instance_uid=False)
    try:
        with _reader(copy) as reader:
            reader.ReadImageInformation()
    except RuntimeError, ValueError:
        return None
    axes = np.reshape(reader.GetDirection(), (3, 3)) * reader.GetSpacing()
    affine = affine_from(axes, np.array(reader.GetOrigin()))
    return affine if np.isfinite(affine).all() and np.linalg.cond(axes) < 1e6 else None


def decode_frames(dataset: Dataset) -> Array:
    """Return (frame, y, x[, sample]) as stored: not inverted, rescaled or converted in colour."""
    copy = _copy(dataset, _PIXELS, dataset.file_meta.TransferSyntaxUID)
    copy.SOPClassUID = uid.UltrasoundMultiFrameImageStorage
    copy.PhotometricInterpretation = "RGB" if dataset.SamplesPerPixel == 3 else "MONOCHROME2"
    with _reader(copy) as reader:
        return SimpleITK.GetArrayFromImage(reader.Execute())


def _copy(source: Dataset, keywords: Sequence[str], syntax: uid.UID) -> Dataset:
    copy = Dataset()
    copy.SOPClassUID = uid.SecondaryCaptureImageStorage
    copy.SOPInstanceUID = uid.generate_uid()
    copy.update({source[name].tag: deepcopy(source[name]) for name in keywords if name in source})
    copy.file_meta = FileMetaDataset()
    copy.file_meta.TransferSyntaxUID = syntax
    return copy


@contextmanager
def _reader(dataset: Dataset) -> Iterator[SimpleITK.ImageFileReader]:
    SimpleITK.ProcessObject.SetGlobalWarningDisplay(False)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "copy.dcm")
        dataset.save_as(path, enforce_file_format=True)
        reader = SimpleITK.ImageFileReader()
        reader.SetImageIO("GDCMImageIO")
        reader.SetFileName(str(path))
        yield reader
