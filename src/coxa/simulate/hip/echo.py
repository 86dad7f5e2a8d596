"""From tissue to a B-mode picture."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, signal

from coxa.core.arrays import Array, Floats
from coxa.simulate.hip.probe import Field
from coxa.simulate.hip.soft_tissue import log_uniform
from coxa.simulate.hip.tissue import Tissue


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
        bone_loss: In nepers a millimetre.
        shadow_blur_mm: The beam has a width, and is steered, so some of it passes a bone's edge.
        uneven_db: The SD of the gain's error with depth, and of the contact along the probe.
        smoothing: How many point-spread functions wide the scanner's speckle filter is.
        black: The grey that no echo is shown as, from 0 to 1. Below 0, weak echoes are lost too.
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
    bone_loss: float = 2.6
    shadow_blur_mm: float = 1.3
    uneven_db: float = 0.0
    smoothing: float = 0.5
    black: float = 0.0


def draw_usual_scanner(rng: np.random.Generator) -> Scanner:
    return Scanner(
        psf_mm=(rng.uniform(0.13, 0.26), rng.uniform(0.05, 0.09), rng.uniform(0.25, 0.45)),
        looks=int(rng.integers(2, 6)),
        bone_gain=rng.uniform(12, 28),
        loss_db_per_mm=rng.uniform(0.05, 0.35),
        white_db=rng.uniform(20, 28),
        range_db=rng.uniform(44, 58),
        gamma=rng.uniform(1.25, 1.8),
        clutter=log_uniform(rng, 0.02, 0.1),
        haze=log_uniform(rng, 0.002, 0.02),
        haze_mm=rng.uniform(1.2, 3.5),
    )


def draw_varied_scanner(rng: np.random.Generator) -> Scanner:
    is_hard = rng.random() < 0.25  # a dark preset of high contrast
    return Scanner(
        psf_mm=(rng.uniform(0.1, 0.32), rng.uniform(0.05, 0.13), rng.uniform(0.25, 0.55)),
        looks=int(rng.integers(1, 5)),
        bone_gain=log_uniform(rng, 9, 30),
        loss_db_per_mm=rng.uniform(-0.05, 0.38),
        white_db=rng.uniform(15, 29),
        range_db=rng.uniform(40, 64),
        gamma=rng.uniform(1.0, 2.1),
        clutter=log_uniform(rng, 0.015, 0.25),
        haze=log_uniform(rng, 0.002, 0.05),
        haze_mm=log_uniform(rng, 0.8, 7),
        bone_loss=log_uniform(rng, 0.7, 3),
        shadow_blur_mm=rng.uniform(0.6, 3.2),
        uneven_db=rng.uniform(0, 3),
        smoothing=rng.uniform(0.3, 1.15),
        black=rng.uniform(-0.45, -0.1) if is_hard else max(rng.uniform(-0.08, 0.08), 0),
    )


def render(rng: np.random.Generator, tissue: Tissue, scanner: Scanner, field: Field) -> Array:
    """Return 8-bit B-mode intensities, (z, y, x)."""
    psf = np.divide(scanner.psf_mm, field.spacing)[::-1] * (np.array(field.size[::-1]) > 1)
    row_mm = field.spacing[1]
    depth = np.arange(field.size[1], dtype=np.float32)[:, None] * row_mm

    blocked = np.cumsum(tissue.bone, axis=1) - tissue.bone
    reaching = np.exp(np.minimum(blocked, 4 / row_mm) * (-scanner.bone_loss * row_mm))
    reaching = ndimage.uniform_filter1d(
        reaching, round(scanner.shadow_blur_mm / field.spacing[0]) * 2 + 1, axis=2
    )
    uneven = _wander(rng, field.size[1])[:, None] + _wander(rng, field.size[0])
    reaching *= 10 ** ((scanner.uneven_db * uneven - scanner.loss_db_per_mm * depth) / 20)

    power = ((tissue.scatter + scanner.bone_gain * tissue.bone_echo) * reaching) ** 2
    # Strong echoes ring on, and leave a haze that fades into the shadows.
    fade = np.float32(np.exp(-row_mm / scanner.haze_mm))
    haze = signal.lfilter([1 - fade], [np.float32(1), -fade], power, axis=1)
    haze = ndimage.uniform_filter1d(haze, round(2 / field.spacing[0]) * 2 + 1, axis=2)
    power = _blur(power, psf) + scanner.haze * np.maximum(haze, 0) + scanner.clutter**2
    power *= _speckle(rng, power.shape, psf, scanner.looks)
    decibels = 10 * np.log10(_blur(power, psf * scanner.smoothing) + 1e-9)
    brightness = np.clip((decibels - scanner.white_db) / scanner.range_db + 1, 0, 1)
    grey = scanner.black + (1 - scanner.black) * brightness**scanner.gamma
    return (255 * grey.clip(0, 1) + 0.5).astype(np.uint8)


def _wander(rng: np.random.Generator, length: int) -> Floats:
    """Return a smooth random line of about unit SD."""
    return np.interp(np.linspace(0, 6, length), range(7), rng.normal(size=7)).astype(np.float32)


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
