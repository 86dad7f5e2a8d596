"""The hand-crafted bone segmenters of the thesis's section 3.1.1."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import ndimage

from coxa.core.arrays import Array, Floats, Mask
from coxa.hip.references import ribbon
from coxa.hip.structures import PELVIS
from coxa.inference.bone_filters import phase_symmetry, shadow, smooth
from coxa.inference.inputs import resampled_echo
from coxa.inference.resampler import Resampler
from coxa.subject.case import Case
from coxa.subject.prediction import Prediction

_MAX_ROWS = 160
_PEAK_FLOOR = 0.45
_CSPS_FLOOR = 0.08
_SPECK_SHARE = 0.2  # of the largest component


def _predict(name: str, ribbon_mm: float, case: Case) -> Prediction:
    """Thicken a filter's contour as the references' are, or overlap would mean nothing."""
    bone = find_bone(name, case.image, case.affine)
    return Prediction({PELVIS: ribbon(bone, case.affine, case.scaled_length(ribbon_mm))})


BASELINES: dict[str, Callable[[float, Case], Prediction]] = {
    name: partial(_predict, name)
    for name in ("shadow_peak", "shadow_peak_prior", "csps", "csps_prior")
}


def find_bone(name: str, image: Array, affine: Floats) -> Mask:
    """Return a filter's bone in a volume or a frame, on the image's own grid.

    Shadow Peak keeps the strongest shadowed echo of each scan line. CSPS is phase symmetry
    weighted by shadow confidence. The prior says that the pelvis is the most cranial bone.
    """
    rows, columns = image.shape[-2:]
    scale = min(_MAX_ROWS / rows, 1)
    aspect = affine[0, 0] / affine[1, 1]
    resampler = Resampler(
        image.shape, affine, (round(columns * scale * aspect), round(rows * scale))
    )
    echo = resampled_echo(resampler, image)
    confidence = shadow(echo)

    strength = smooth(echo) * confidence
    bone = _as_contour(strength.argmax(axis=1), strength.max(axis=1) > _PEAK_FLOOR, echo.shape)
    if name.endswith("prior"):
        bone = _most_cranial(bone)
    if name.startswith("csps"):
        symmetric = phase_symmetry(echo) * confidence > _CSPS_FLOOR
        bone = _deepest_overlapping(symmetric, bone) if name.endswith("prior") else symmetric
    return resampler.to_scan(bone.astype(np.float32) * 1.5).reshape(image.shape)


def _as_contour(rows: Array, is_found: Mask, shape: tuple[int, ...]) -> Mask:
    return (np.arange(shape[1])[:, None] == rows[:, None]) & is_found[:, None]


def _components(mask: Mask) -> Array:
    """Number the parts of a mask. A steep contour, one pixel in each line, stays in one piece."""
    return ndimage.label(ndimage.maximum_filter1d(mask, 3, axis=1), np.ones((3, 3, 3)))[0] * mask


def _most_cranial(mask: Mask) -> Mask:
    if not mask.any():
        return mask
    parts = _components(mask)
    sizes = np.bincount(parts[mask])
    centroids = np.bincount(parts[mask], np.nonzero(mask)[2]) / np.maximum(sizes, 1)
    return parts == np.where(sizes >= _SPECK_SHARE * sizes.max(), centroids, np.inf).argmin()


def _deepest_overlapping(mask: Mask, region: Mask) -> Mask:
    """Keep the part that overlaps a region most, and of it the deepest pixel of each line."""
    parts = _components(mask)
    overlaps = parts[mask & ndimage.maximum_filter1d(region, 5, axis=1)]
    if overlaps.size == 0:
        return np.zeros_like(mask)
    part = parts == np.bincount(overlaps).argmax()
    return _as_contour(
        mask.shape[1] - 1 - part[:, ::-1].argmax(axis=1), part.any(axis=1), mask.shape
    )
