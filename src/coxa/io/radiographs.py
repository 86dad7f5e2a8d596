"""What a radiograph's DICOM header says of the patient's directions and of magnification."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from pydicom import uid
from pydicom.dataset import Dataset

from coxa.core.scan import Projection, Scan
from coxa.io.files import whole_file

_LETTERS = ("RL", "AP", "FH")  # the patient's x, y and z, backwards and forwards


def projection_of(header: Dataset) -> Projection:
    return Projection(_directions(header), _is_corrected(header))


def detector_spacing_mm(header: Dataset) -> list[float] | None:
    """Return (y, x) for a header without PixelSpacing: in the patient, if it gives a factor."""
    spacing = header.get("ImagerPixelSpacing")
    return [float(step) / (_magnification(header) or 1) for step in spacing] if spacing else None


def write_radiograph(path: Path, scan: Scan, magnification: float) -> Scan:
    """Write a calibrated picture in the usual orientation. The same picture gives the same file.

    Returns:
        The scan as ITK places that file, at the detector, which is where its labels belong.
    """
    assert scan.spacing_mm is not None
    spacing, header = scan.spacing_mm[1::-1], Dataset()
    header.SOPClassUID, header.Modality = uid.DigitalXRayImageStorageForPresentation, "DX"
    for keyword in ("StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID"):
        setattr(header, keyword, uid.generate_uid(entropy_srcs=[path.name, keyword, str(spacing)]))
    header.PatientOrientation = ["L", "F"]
    header.PixelSpacing = [f"{step:.6f}" for step in spacing]
    header.ImagerPixelSpacing = [f"{step * magnification:.6f}" for step in spacing]
    header.PixelSpacingCalibrationType = "GEOMETRY"
    header.EstimatedRadiographicMagnificationFactor = magnification
    header.set_pixel_data(scan.array[0], "MONOCHROME2", 12, generate_instance_uid=False)
    with whole_file(path) as partial:
        header.save_as(partial, enforce_file_format=True)
    down, across = map(float, header.ImagerPixelSpacing)
    return replace(scan, header_affine=np.diag([across, down, 1.0, 1.0]))


def _directions(header: Dataset) -> str | None:
    given = header.get("PatientOrientation")
    if given and not isinstance(given, str) and len(given) == 2 and all(given):
        letters = "".join(direction[0] for direction in given).upper()
        return letters if set(letters) <= set("".join(_LETTERS)) else None
    if cosines := header.get("ImageOrientationPatient"):
        axes = [
            (int(np.abs(row).argmax()), row) for row in np.reshape(cosines, (2, 3)).astype(float)
        ]
        letters = "".join(_LETTERS[axis][int(row[axis] > 0)] for axis, row in axes)
        return None if letters == "LP" else letters  # what programs write when they know none
    return None


def _is_corrected(header: Dataset) -> bool | None:
    spacing, at_detector = header.get("PixelSpacing"), header.get("ImagerPixelSpacing")
    if spacing and header.get("PixelSpacingCalibrationType"):
        return True
    if spacing and at_detector:
        return not np.allclose(spacing, at_detector, rtol=1e-4)
    return _magnification(header) is not None if at_detector else None


def _magnification(header: Dataset) -> float | None:
    factor = float(header.get("EstimatedRadiographicMagnificationFactor") or 0)
    return factor if 1 < factor < 2 else None
