"""From echoes to grey levels: the beam, speckle, noise, and the scanner's preset."""

import numpy as np
from scipy import ndimage

from coxa.core.arrays import Floats
from coxa.simulate.hip.frames.painter import POWER, Painter


def scan(painter: Painter) -> Floats:
    """Return the echo field's grey levels, from 0 to 1, as some scanner would show them."""
    rng, scale = painter.rng, painter.view.scale
    depth = painter.y / scale
    beam = scale * rng.uniform([0.005, 0.01], [0.013, 0.032]) * rng.choice([1, 1, 1, 1.5, 2])
    energy = ndimage.gaussian_filter(painter.energy, beam, truncate=3)
    width = 1 + 2 * round(scale * rng.uniform(0.06, 0.2))
    lobes = ndimage.uniform_filter1d(energy, width, axis=1)
    energy += rng.uniform(0, 0.16) * (lobes - energy)

    gain = 1 + rng.uniform(0, 0.13) * painter.noise(2.0, 1.2)
    gain *= np.exp(
        -rng.uniform(-0.02, 0.2) * (depth - painter.view.origin[1] / scale).clip(-1, None)
    )
    gain *= _contact(painter)
    gain *= 1 + rng.uniform(0.02, 0.13) * painter.noise(*rng.uniform([0.08, 0.035], [0.25, 0.07]))
    hiss = (
        rng.uniform(0, 0.31) * (rng.random() < 0.6) * (depth / depth.max()) ** rng.uniform(0, 1.5)
    )
    grey = (energy.clip(0, None) * gain.clip(0, None) ** POWER + hiss**POWER) ** (1 / POWER)

    # After log compression speckle adds to the level, and is as strong in any echo.
    grey += 0.012 * 7 ** rng.random() * _speckle(painter, beam) * (grey * 6).clip(0.15, 1)
    if rng.random() < 0.4:  # speckle reduction
        smooth = ndimage.gaussian_filter(grey, scale * rng.uniform(0.015, 0.04), truncate=2)
        detail = grey - smooth
        grey = smooth + detail * (np.abs(detail) / rng.uniform(0.04, 0.15)).clip(0.2, 1)
    if rng.random() < 0.5:  # edge enhancement
        grey += rng.uniform(0.3, 1.1) * (
            grey - ndimage.uniform_filter1d(grey, rng.choice([3, 5]), axis=0)
        )
    return _preset(painter, grey)


def _speckle(painter: Painter, beam: Floats) -> Floats:
    """Return the log envelope of random scatterers, with unit spread."""
    rng = painter.rng
    scatterers = rng.standard_normal((2, *painter.view.shape), np.float32)
    grain = beam * rng.uniform(0.6, 1.5)
    real, imaginary = ndimage.gaussian_filter(scatterers, (0, *grain), truncate=2)
    power = real**2 + imaginary**2
    envelope = np.log(power + rng.uniform(0.05, 0.6) * power.mean())
    return (envelope - envelope.mean()) / envelope.std()


def _contact(painter: Painter) -> Floats:
    """Return each column's gain: the probe's ends may lift off the skin."""
    rng, x, scale = painter.rng, painter.x, painter.view.scale
    gain = np.ones_like(x)
    if rng.random() < 0.25:
        gain *= ((x[-1] - x) / scale - rng.uniform(-0.3, 0.6)).clip(0, 0.5) * 2
    if rng.random() < 0.2:
        gain *= (x / (scale * rng.uniform(0.2, 0.8)) + 0.3).clip(0, 1)
    return gain


def _preset(painter: Painter, grey: Floats) -> Floats:
    rng = painter.rng
    is_hard = rng.random() < 0.25
    black = rng.uniform(0.1, 0.33) if is_hard else rng.uniform(-0.05, 0.07)
    white = rng.uniform(0.78, 1.15)
    shown = ((grey - black) / (white - black)).clip(0, 1) ** rng.uniform(
        0.8, 1.45 if is_hard else 1.2
    )
    return shown * (rng.uniform(0.5, 1) if rng.random() < 0.3 else 1)
