"""A second echo model, to test on and never to train on. It shares no code with `echo`.

That one blurs a map of echo power and multiplies it by speckle. This one follows the signal itself:
scatterers reflect a pulse, a focused beam with side lobes gathers the echoes coherently, and their
envelope is detected and compressed as a scanner would.
"""

import numpy as np
from scipy import fft

from coxa.core.arrays import Array, Floats
from coxa.simulate.hip.probe import Field
from coxa.simulate.hip.tissue import Tissue

_SOUND_MM_PER_US = 1.54
_SAMPLE_MM = 0.11  # the signal is held at baseband, so a few samples a pulse are enough
_FOCAL_ZONES = 6


def render_pulses(rng: np.random.Generator, tissue: Tissue, field: Field) -> Array:
    """Return 8-bit B-mode intensities, (z, y, x), from a scanner drawn at random."""
    megahertz, focus_mm = rng.uniform(6, 11), rng.uniform(12, 22)
    fine = max(round(field.spacing[1] / _SAMPLE_MM), 1)
    sample_mm = field.spacing[1] / fine
    depth_mm = np.arange(field.size[1] * fine, dtype=np.float32)[:, None] * sample_mm

    def sampled(values: Floats) -> Floats:
        return np.repeat(values, fine, axis=1)

    # Bone passes a fixed share of the beam at its surface, and absorbs the rest within it.
    bone = sampled(tissue.bone)
    entered = np.maximum.accumulate(bone, axis=1)
    passed = (1 - rng.uniform(0.6, 0.85) * entered) * np.exp(-1.2 * sample_mm * bone.cumsum(axis=1))
    gain_error_db = rng.uniform(0.1, 0.3) * depth_mm * megahertz / 8
    passed *= 10 ** (-gain_error_db / 20)

    def noise() -> Array:
        return rng.standard_normal((*bone.shape, 2), np.float32).view(np.complex64)[..., 0]

    # Few scatterers in a cell make speckle coarser-tailed than Rayleigh's.
    crowding = np.sqrt(sampled(rng.standard_gamma(3, tissue.bone.shape, np.float32)) / 3)
    reflectivity = sampled(tissue.scatter) * crowding + rng.uniform(10, 24) * sampled(
        tissue.bone_echo
    )
    echoes = reflectivity * passed * noise()
    # The strongest echoes bounce off the probe and return from twice their depth.
    echoes[:, ::2] += 0.02 * echoes[:, : (echoes.shape[1] + 1) // 2]

    signal = _through_beam(echoes, field, sample_mm, _SOUND_MM_PER_US / megahertz, focus_mm)
    signal += rng.uniform(0.03, 0.08) * np.exp(depth_mm / 45) * noise()
    envelope = np.abs(signal).reshape(len(signal), -1, fine, signal.shape[2]).mean(axis=2)

    knee = np.quantile(envelope, 0.999) / rng.uniform(25, 70)
    grey = np.arcsinh(envelope / knee)
    return (255 * np.minimum(grey / np.quantile(grey, 0.999), 1)).astype(np.uint8)


def _through_beam(
    echoes: Array, field: Field, sample_mm: float, wavelength_mm: float, focus_mm: float
) -> Array:
    """Filter by the pulse and by a beam that widens away from its focus, keeping the power."""
    steps = (field.spacing[2], sample_mm, field.spacing[0])
    kz, ky, kx = np.meshgrid(*map(fft.fftfreq, echoes.shape, steps), indexing="ij", sparse=True)
    pulse = np.exp(-((ky * wavelength_mm * 2.2) ** 2) - (kz * 1.1) ** 2).astype(np.float32)
    spectrum = fft.fftn(echoes) * (pulse / np.sqrt(np.mean(pulse**2)))
    lines = fft.ifftn(spectrum, axes=(0, 1))
    zones = np.array_split(lines, _FOCAL_ZONES, axis=1)
    for number, zone in enumerate(zones):
        defocus = abs((number + 0.5) / _FOCAL_ZONES * field.extent[1] - focus_mm) / focus_mm
        beam_mm = wavelength_mm * (3 + 4 * defocus)
        aperture = np.maximum(1 - np.abs(kx) * beam_mm, 0)  # a sinc² beam, with its side lobes
        zone *= aperture / np.sqrt(np.mean(aperture**2))
    return fft.ifft(lines, axis=2)
