"""Hand-crafted bone features, on (slices, y, x) echoes in [0, 1].

Sizes are shares of the picture's depth, about 40 mm in a hip scan, so they need no calibration.
"""

import math

import numpy as np
from scipy import fft, ndimage

from coxa.core.arrays import Floats

_WAVELENGTHS = (0.05, 0.09, 0.16)
_BANDWIDTH = 0.5  # of each log-Gabor filter, as the ratio of its SD to its centre frequency
_SMOOTHING = 0.012
_SHADOW_ROOM = 0.15


def smooth(echo: Floats) -> Floats:
    return ndimage.gaussian_filter(echo, _SMOOTHING * echo.shape[-2], axes=(-2, -1))


def shadow(echo: Floats) -> Floats:
    """Return the confidence that shadow lies below, from the share of a line's energy above."""
    energy = np.cumsum(smooth(echo) ** 2, axis=-2)
    # Near the bottom there is no room to see a shadow.
    room = np.clip(np.linspace(1, 0, echo.shape[-2], dtype="f4") / _SHADOW_ROOM - 0.5, 0, 1)
    return (energy / np.maximum(energy[..., -1:, :], 1e-6)) ** 2 * room[:, None]


def phase_symmetry(echo: Floats) -> Floats:
    """Return structured phase symmetry: bright lines, from the monogenic signal.

    Kovesi's symmetry is blind to contrast and to shape, so it is weighted by how far the Hessian
    is that of a ridge rather than a blob, as in Quader's method.
    """
    rows, columns = echo.shape[-2:]
    pad = rows // 8
    padded = np.pad(echo, [(0, 0)] * (echo.ndim - 2) + [(pad, pad)] * 2, mode="edge")
    shape = padded.shape[-2:]
    spectrum = fft.rfft2(padded)
    fy, fx = fft.fftfreq(shape[0])[:, None].astype("f4"), fft.rfftfreq(shape[1]).astype("f4")
    radius = np.maximum(np.hypot(fx, fy), 1e-6)

    def filtered(transfer: Floats) -> Floats:
        return fft.irfft2(spectrum * transfer, shape)[..., pad : pad + rows, pad : pad + columns]

    symmetry, amplitude = np.zeros_like(echo), np.zeros_like(echo)
    for wavelength in _WAVELENGTHS:
        octaves: Floats = np.log(radius * wavelength * rows)
        band: Floats = np.exp(octaves**2 / (-2 * math.log(_BANDWIDTH) ** 2))
        even = filtered(band)
        odd = np.hypot(filtered(band * 1j * fx / radius), filtered(band * 1j * fy / radius))
        symmetry += even - odd
        amplitude += np.hypot(even, odd)
    floor = np.median(amplitude, axis=(-2, -1), keepdims=True)
    symmetry = np.maximum(symmetry, 0) / (amplitude + floor + 1e-6)

    blur = np.exp(-2 * (np.pi * 1.5 * _SMOOTHING * rows * radius) ** 2)
    yy, xy, xx = (filtered(blur * term) for term in (fy * fy, fx * fy, fx * fx))
    ridgeness = np.minimum(np.hypot(yy - xx, 2 * xy) / (np.abs(yy + xx) + 1e-9), 1)
    return symmetry * ridgeness
