"""The calibration in a DICOM's ultrasound regions, and whether it still fits the picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydicom.dataset import Dataset

from coxa.core.arrays import Floats
from coxa.core.errors import InputError

CENTIMETRES = 3

_TWO_DIMENSIONAL = 1
_EDGE_PX = 2  # scanners count a region's far edge from 0 or from 1
_ASPECT_TOLERANCE = 0.02


@dataclass(frozen=True, eq=False)
class Calibration:
    """The size of a pixel.

    Attributes:
        spacing: (x, y), in mm if `has_scale`, and otherwise only in proportion.
        has_aspect: False if even the proportion is in doubt.
    """

    spacing: Floats
    has_scale: bool = True
    has_aspect: bool = True
    warning: str | None = None


def region_calibration(
    path: Path, header: Dataset, pixel_spacing_mm: Floats | None
) -> Calibration | None:
    """Return the calibration of the regions that show tissue; None if there are none.

    A region that overruns the picture shows that the picture was resized or cropped later.
    """
    regions = header.get("SequenceOfUltrasoundRegions", [])
    tissue = [region for region in regions if _shows_tissue(region)]
    if not tissue:
        return None
    spacings = [(10 * abs(item.PhysicalDeltaX), 10 * abs(item.PhysicalDeltaY)) for item in tissue]
    if not np.allclose(spacings, spacings[0], rtol=1e-3, atol=0):
        scales = " and ".join(f"{x:.3g} x {y:.3g}" for x, y in sorted(set(spacings)))
        raise InputError(
            f"{path}: its ultrasound regions have different calibrations ({scales} mm), "
            "so no one spacing is right. Export each half of a split screen on its own."
        )
    spacing, size = np.array(spacings[0]), np.array([header.Columns, header.Rows])
    end = _bounds(tissue)[1]
    overruns = end > size + _EDGE_PX
    if not overruns.any():
        return Calibration(spacing)
    if pixel_spacing_mm is not None and np.all(
        end * spacing <= (size + _EDGE_PX) * pixel_spacing_mm
    ):
        return Calibration(pixel_spacing_mm)  # the program that resized it updated PixelSpacing

    fact = (
        f"its ultrasound region reaches {end[0]} x {end[1]} pixels, "
        f"but the picture has {size[0]} x {size[1]}"
    )
    first, last = _bounds(regions)
    if first.max() <= _EDGE_PX:  # the regions were the whole picture, so they give its old shape
        x, y = last / size
        if abs(x / y - 1) > _ASPECT_TOLERANCE:
            warning = f"{fact}: it was stretched or cropped, so the shape of its pixels is unknown"
            return Calibration(spacing, has_scale=False, has_aspect=False, warning=warning)
    elif np.any(np.abs(end - size) <= _EDGE_PX):  # one side still ends where the picture does
        return Calibration(spacing, warning=f"{fact}; taken as cropped, at its old scale")
    warning = f"{fact}: it was resized, so its scale is unknown. Give it with --spacing"
    return Calibration(spacing, has_scale=False, warning=warning)


def _shows_tissue(region: Dataset) -> bool:
    return bool(
        region.get("RegionSpatialFormat", _TWO_DIMENSIONAL) == _TWO_DIMENSIONAL
        and region.get("PhysicalUnitsXDirection") == CENTIMETRES
        and region.get("PhysicalUnitsYDirection") == CENTIMETRES
        and region.get("PhysicalDeltaX")
        and region.get("PhysicalDeltaY")
    )


def _bounds(regions: Sequence[Dataset]) -> tuple[Floats, Floats]:
    """Return the (x, y) of the regions' first pixel, and of the one after their last."""
    corners = np.array(
        [
            [
                region.get(f"RegionLocation{name}") or 0
                for name in ("MinX0", "MinY0", "MaxX1", "MaxY1")
            ]
            for region in regions
        ]
    )
    return corners[:, :2].min(axis=0), corners[:, 2:].max(axis=0) + 1
