"""DICOM segmentations: binary, fractional or a label map."""

from pathlib import Path

import numpy as np
from pydicom.dataset import Dataset

from coxa.core.arrays import Array, Floats
from coxa.core.errors import InputError
from coxa.io.dicom_geometry import find_attribute, frame_count
from coxa.io.dicom_pixels import stored_frames
from coxa.io.guards import check_size
from coxa.io.raster import Raster, affine_from
from coxa.io.vocabulary import MASK_VALUES, canonical_name

_SLICE_TOLERANCE = 0.1  # of a slice step; headers round their positions


def read_segmentation(path: Path, header: Dataset) -> Raster:
    """Return a layer for each segment, holding its number. Empty frames need not be stored."""
    is_label_map = header.get("SegmentationType") == "LABELMAP"
    segments = [item for item in header.SegmentSequence if item.SegmentNumber]
    numbers = [int(item.SegmentNumber) for item in segments]
    slices, affine = _slices(path, header)
    shape = (int(slices.max()) + 1, header.Rows, header.Columns, len(numbers))
    check_size(path, shape, shape[0])

    layers = np.zeros(shape, np.min_scalar_type(max(numbers)))
    threshold = (header.get("MaximumFractionalValue") or 1) / 2
    for frame, (at, pixels) in enumerate(zip(slices, stored_frames(path, header), strict=True)):
        own = [find_attribute(header, frame, "ReferencedSegmentNumber")]
        for number in numbers if is_label_map else own:
            inside = pixels == number if is_label_map else pixels > threshold
            layers[at, inside, numbers.index(number)] = number
    return Raster(
        layers,
        is_volume=affine is not None and len(layers) > 1,
        affine=affine,
        segments={(layer, numbers[layer]): _name(item) for layer, item in enumerate(segments)},
        omits_last_frames=affine is None,
    )


def _name(segment: Dataset) -> str:
    """Return a segment's label, or its coded type if only that is a known structure."""
    codes = segment.get("SegmentedPropertyTypeCodeSequence", [])
    names = [str(segment.get("SegmentLabel", "")), *(str(code.CodeMeaning) for code in codes)]
    return next((name for name in names if canonical_name(name) in MASK_VALUES), names[0])


def _slices(path: Path, header: Dataset) -> tuple[Array, Floats | None]:
    """Return each stored frame's slice, and the slices' affine if they lie in space."""
    frames = range(frame_count(header))
    positions = [find_attribute(header, frame, "ImagePositionPatient") for frame in frames]
    sources = [find_attribute(header, frame, "SourceImageSequence") for frame in frames]
    numbers = [source[0].get("ReferencedFrameNumber") if source else None for source in sources]
    spacing = find_attribute(header, 0, "PixelSpacing")
    if spacing and all(positions):
        points = np.array(positions, float)
        # A cine's frames share one position, and only their numbers tell them apart.
        if np.ptp(points, axis=0).any() or not any(numbers):
            return _slices_in_space(path, header, points, spacing)

    indices = [int(number or 1) - 1 for number in numbers]
    owners = [find_attribute(header, frame, "ReferencedSegmentNumber") for frame in frames]
    images = {source[0].get("ReferencedSOPInstanceUID") for source in sources if source}
    is_repeated = len(set(zip(indices, owners, strict=True))) < len(frames)
    if len(images) > 1 or is_repeated or min(indices) < 0:
        raise InputError(
            f"{path}: is a segmentation that does not say which frame of one scan each of its "
            "frames is on. Export a segmentation for each scan."
        )
    return np.array(indices), None


def _slices_in_space(
    path: Path, header: Dataset, positions: Floats, spacing: list[float]
) -> tuple[Array, Floats]:
    cosines = find_attribute(header, 0, "ImageOrientationPatient") or [1, 0, 0, 0, 1, 0]
    axes = np.reshape(np.array(cosines, float), (2, 3)).T * np.array(spacing, float)[::-1]
    affine = affine_from(axes, positions[0])
    heights = positions @ affine[:3, 2]
    gaps = np.diff(np.unique(heights.round(3)))
    declared = float(find_attribute(header, 0, "SpacingBetweenSlices") or 0)
    thickness = float(find_attribute(header, 0, "SliceThickness") or 1)
    step = abs(declared) or (gaps.min() if gaps.size else thickness)
    if not declared and np.isclose(step / thickness, round(step / thickness) or 1, atol=0.01):
        step = thickness  # empty slices, which are not stored, may lie in every gap
    affine[:3, 2] *= step
    affine[:3, 3] = positions[heights.argmin()]
    indices = np.linalg.solve(affine[:3, :3], (positions - affine[:3, 3]).T)
    slices = indices[2].round()
    if np.abs(indices - slices * np.array([[0], [0], [1]])).max() > _SLICE_TOLERANCE:
        raise InputError(
            f"{path}: is a segmentation whose frames are not on one grid. Export it as .seg.nrrd."
        )
    return slices.astype(int), affine
