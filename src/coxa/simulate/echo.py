"""From tissue to a B-mode picture."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, signal

from coxa.core.arrays import Array, Floats
from coxa.simulate.probe import Field
from coxa.simulate.tissue import Tissue

_BONE_LOSS_PER_MM = 2.6  # nepers


@dataclass(frozen=True)
class Scanner:
    """A scanner and its settings.

    Attributes:
        psf_mm: The SD of the point-spread function along x, y and z.
        looks: How many independent speckle patterns are averaged, as spatial compounding does.
        bone_gain: The amplitude of a bone that faces the beam, relative to muscle.
        loss_db_per_mm: The attenuation that the depth gain leaves uncorrected.
        white_db: The echo, relative to muscle, that is shown as white.
        clutter: The amplitude of noise.
        haze, haze_mm: The share of an echo's power that reverberates, and over what depth it fades.
    """

    psf_mm: tuple[float, float, float]
    looks: int
    bone_gain: float
    loss_db_per_mm: float
    white_db: float
    range_db: float
    gamma: float
    clutter: float
    haze: float
    haze_mm: float


def draw_scanner(rng: np.random.Generator) -> Scanner:
    return Scanner(
        psf_mm=(rng.uniform(0.13, 0.26), rng.uniform(0.05, 0.09), rng.uniform(0.25, 0.45)),
        looks=int(rng.integers(2, 6)),
        bone_gain=rng.uniform(12, 28),
        loss_db_per_mm=rng.uniform(0.05, 0.35),
        white_db=rng.uniform(20, 28),
        range_db=rng.uniform(44, 58),
        gamma=rng.uniform(1.25, 1.8),
        clutter=float(np.exp(rng.uniform(np.log(0.02), np.log(0.1)))),
        haze=float(np.exp(rng.uniform(np.log(0.002), np.log(0.02)))),
        haze_mm=rng.uniform(1.2, 3.5),
    )


def render(rng: np.random.Generator, tissue: Tissue, scanner: Scanner, field: Field) -> Array:
    """Return 8-bit B-mode intensities, (z, y, x)."""
    psf = np.divide(scanner.psf_mm, field.spacing)[::-1] * (np.array(field.size[::-1]) > 1)
    row_mm = field.spacing[1]
    depth = np.arange(field.size[1], dtype=np.float32)[:, None] * row_mm

    # The beam has a width, and is steered, so some of it passes a bone's edge.
    blocked = np.cumsum(tissue.bone, axis=1) - tissue.bone
    reaching = np.exp(np.minimum(blocked, 4 / row_mm) * (-_BONE_LOSS_PER_MM * row_mm))
    reaching = ndimage.uniform_filter1d(reaching, round(1.3 / field.spacing[0]) * 2 + 1, axis=2)
    reaching *= 10 ** (-scanner.loss_db_per_mm / 20 * depth)

    power = ((tissue.scatter + scanner.bone_gain * tissue.bone_echo) * reaching) ** 2
    # Strong echoes ring on, and leave a haze that fades into the shadows.
    fade = np.float32(np.exp(-row_mm / scanner.haze_mm))
    haze = signal.lfilter([1 - fade], [np.float32(1), -fade], power, axis=1)
    haze = ndimage.uniform_filter1d(haze, round(2 / field.spacing[0]) * 2 + 1, axis=2)
    power = _blur(power, psf) + scanner.haze * np.maximum(haze, 0) + scanner.clutter**2
    power *= _speckle(rng, power.shape, psf, scanner.looks)
    decibels = 10 * np.log10(_blur(power, psf / 2) + 1e-9)
    brightness = np.clip((decibels - scanner.white_db) / scanner.range_db + 1, 0, 1)
    return (255 * brightness**scanner.gamma + 0.5).astype(np.uint8)


def _speckle(rng: np.random.Generator, shape: tuple[int, ...], psf: Floats, looks: int) -> Floats:
    """Return the power of random scatterers seen through the point-spread function, of mean 1."""
    parts = 2 * looks  # each look has an in-phase and a quadrature part
    if psf.max() < 1:  # a voxel spans whole speckles: the same law, drawn without the filter
        return rng.standard_gamma(looks, shape, np.float32) / looks
    fields = (_blur(rng.standard_normal(shape, np.float32), psf) for _ in range(parts))
    power = np.sum([part * part for part in fields], axis=0)
    return power / power.mean()


def _blur(values: Floats, sigma: Floats) -> Floats:
    return ndimage.gaussian_filter(values, np.where(sigma < 0.3, 0, sigma), truncate=2.5)
