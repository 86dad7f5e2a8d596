"""Philips' Cartesian volumes, whose frames are whole volumes and whose third axis is private."""

from pathlib import Path

import numpy as np
from pydicom.dataset import Dataset
from pydicom.pixels import pixel_array

from coxa.core.errors import InputError
from coxa.io.dicom_files import read_dataset
from coxa.io.dicom_geometry import frame_count
from coxa.io.guards import check_size
from coxa.io.raster import Raster
from coxa.io.ultrasound_regions import CENTIMETRES

_GROUP, _CREATOR = 0x3001, "Philips3D"
_SLICES, _UNITS_Z, _DELTA_Z = (0x01, "<u4"), (0x02, "<u2"), (0x03, "<f8")


def is_cartesian_volume(header: Dataset) -> bool:
    return _CREATOR in header.private_creators(_GROUP)


def read_cartesian_volume(path: Path, header: Dataset) -> Raster:
    """Read a Cartesian export that holds one volume."""
    if (volumes := frame_count(header)) > 1:
        raise InputError(f"{path}: holds {volumes} volumes; expected one. Export a single volume.")
    slices = int(_private(header, *_SLICES))
    check_size(path, [header.Rows, header.Columns, slices], slices, header.BitsAllocated // 8)
    dataset = read_dataset(path, with_pixels=True)
    dataset.NumberOfFrames = slices
    array = pixel_array(dataset).reshape(slices, header.Rows, header.Columns)

    units = {header.get(f"PhysicalUnits{axis}Direction") for axis in "XY"}
    units.add(_private(header, *_UNITS_Z, default=CENTIMETRES))
    steps_cm = [header.get(f"PhysicalDelta{axis}") for axis in "XY"] + [_private(header, *_DELTA_Z)]
    if units != {CENTIMETRES} or not all(steps_cm):
        return Raster(array, is_volume=slices > 1)
    return Raster(array, slices > 1, np.diag([*10 * np.abs(steps_cm), 1.0]))


def _private(header: Dataset, offset: int, dtype: str, default: float = 0) -> float:
    """Return a private number, which an implicit transfer syntax leaves as bytes."""
    block = header.private_block(_GROUP, _CREATOR)
    value = block[offset].value if offset in block else default
    return float(np.frombuffer(value, dtype)[0] if isinstance(value, bytes) else value)
