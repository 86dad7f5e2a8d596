"""Which files are DICOM, and what each holds."""

from pathlib import Path

import pydicom
from pydicom import uid
from pydicom.dataset import Dataset

from coxa.core.errors import InputError
from coxa.io.guards import reading

_FIRST_GROUPS = (b"\x02\x00", b"\x08\x00", b"\x00\x08")  # file meta, or identity in either order


def is_dicom(path: Path) -> bool:
    """Return whether a file's content is DICOM, with a preamble or without."""
    if not path.is_file() or path.name.upper() == "DICOMDIR":
        return False
    with reading(path, "DICOM"), path.open("rb") as file:
        start = file.read(1024)
    return start[128:132] == b"DICM" or (start.startswith(_FIRST_GROUPS) and b"1.2.840." in start)


def read_dataset(path: Path, with_pixels: bool = False) -> Dataset:
    """Read a data set. One without a file meta group gets the transfer syntax that it is in."""
    with reading(path, "DICOM"):
        dataset = pydicom.dcmread(
            path, defer_size="4 KB", stop_before_pixels=not with_pixels, force=is_dicom(path)
        )
        if "TransferSyntaxUID" not in dataset.file_meta:
            is_implicit, is_little_endian = dataset.original_encoding
            explicit = uid.ExplicitVRLittleEndian if is_little_endian else uid.ExplicitVRBigEndian
            syntax = uid.ImplicitVRLittleEndian if is_implicit else explicit
            dataset.file_meta.TransferSyntaxUID = syntax
        return dataset


def is_segmentation(header: Dataset) -> bool:
    return "SegmentSequence" in header or header.get("Modality") == "SEG"


def is_scan(path: Path) -> bool:
    """Return whether a DICOM file is an image, not a report, document or segmentation.

    A damaged file counts as one, so that it is refused by name and not passed over.
    """
    try:
        with reading(path, "DICOM"):
            header = read_dataset(path)
            sop_class = header.get("SOPClassUID") or header.file_meta.get("MediaStorageSOPClassUID")
            if is_segmentation(header):
                return False
            if "Rows" in header or not sop_class:
                return True
            return any(kind in sop_class.name for kind in ("Image Storage", "Volume Storage"))
    except InputError:
        return True


def scan_files(folder: Path) -> list[Path]:
    """Return the DICOM images that lie directly in a folder."""
    visible = (path for path in sorted(folder.iterdir()) if not path.name.startswith("."))
    return [path for path in visible if is_dicom(path) and is_scan(path)]


def is_slice_folder(folder: Path) -> bool:
    """Return whether a folder's DICOM images are the slices of one volume, not separate scans."""
    try:
        with reading(folder, "DICOM"):
            headers = [read_dataset(path) for path in scan_files(folder)]
            positions = {str(header.get("ImagePositionPatient")) for header in headers}
            return (
                len(positions) > 1
                and "None" not in positions
                and len({header.get("SeriesInstanceUID") for header in headers}) == 1
                and all(str(header.get("NumberOfFrames") or 1) == "1" for header in headers)
            )
    except InputError:
        return False  # each file is then read, and refused, on its own
