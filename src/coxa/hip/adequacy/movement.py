"""How far an infant moved during a sweep, from the echoes themselves.

Anatomy changes smoothly from slice to slice, and a tilted probe shifts every slice alike. What is
left of the shifts between neighbouring slices is movement.
"""

import numpy as np
from scipy import fft, ndimage

from coxa.core.arrays import Array, Box, Floats

_VOXEL_MM = 0.4  # finer voxels are averaged
_SPECKLE_MM = 0.6  # the blur that removes it
_LAYER_MM = 4.0  # what is longer along the probe, such as skin, may move with the probe
_MAX_SHIFT_MM = 6.0
_MARGIN_MM = 3.0
_MIN_VOXELS = 6
_LAG_MM = 1.5  # between two slices that are compared; a jolt takes about that long
_TREND_MM = 12.0  # along the sweep


def largest_jolt_mm(volume: Array, affine: Floats, hip: Box) -> float:
    """Return the largest shift of the picture, within the slices' plane, around the hip."""
    spacing = np.linalg.norm(affine, axis=0)[::-1]
    margins = np.round(_MARGIN_MM / spacing).astype(int) * [0, 1, 1]
    window = tuple(
        slice(max(part.start - margin, 0), part.stop + margin)
        for part, margin in zip(hip, margins, strict=True)
    )
    echo, spacing = _coarsened(volume[window], spacing)
    lag = max(round(_LAG_MM / spacing[0]), 1)
    if min(len(echo) - lag, *echo.shape[1:]) < _MIN_VOXELS:
        return 0.0
    shifts = _shifts_mm(echo, spacing[1:], lag)
    trend = ndimage.median_filter(shifts, round(_TREND_MM / spacing[0]) | 1, mode="reflect", axes=0)
    return float(np.linalg.norm(shifts - trend, axis=1).max())


def _coarsened(volume: Array, spacing: Floats) -> tuple[Floats, Floats]:
    factors = np.maximum(np.round(_VOXEL_MM / spacing), 1).astype(int)
    counts = volume.shape // factors
    whole = volume[tuple(slice(stop) for stop in counts * factors)]
    blocks = whole.reshape(np.column_stack([counts, factors]).ravel().tolist())
    return blocks.mean(axis=(1, 3, 5), dtype=np.float32), spacing * factors


def _shifts_mm(echo: Floats, spacing: Floats, lag: int) -> Floats:
    """Return the (y, x) shift from each slice to a later one, by their cross-correlation."""
    detail = ndimage.gaussian_filter(echo, _SPECKLE_MM / spacing, axes=(1, 2))
    detail -= ndimage.gaussian_filter1d(detail, _LAYER_MM / spacing[1], axis=2)
    reach = np.round(_MAX_SHIFT_MM / spacing).astype(int)
    size = [fft.next_fast_len(length) for length in echo.shape[1:] + reach]
    spectra = fft.rfft2(detail, size)
    maps = fft.irfft2(spectra[lag:] * spectra[:-lag].conj(), size)
    maps = np.roll(maps, reach, (1, 2))[:, : 2 * reach[0] + 1, : 2 * reach[1] + 1]
    return (np.array([_peak(own) for own in maps]) - reach) * spacing


def _peak(values: Floats) -> Floats:
    """Return the place of the maximum, between pixels; the middle if all is flat."""
    if values.max() <= 0:
        return (np.array(values.shape) - 1) / 2
    inner = values[1:-1, 1:-1]
    row, column = np.add(np.unravel_index(inner.argmax(), inner.shape), 1)
    lines = np.array([values[row - 1 : row + 2, column], values[row, column - 1 : column + 2]])
    before, at, after = lines.T
    offsets = (after - before) / np.maximum(4 * at - 2 * before - 2 * after, 1e-20)
    return offsets.clip(-1, 1) + np.array([row, column])
