"""A network's input, made by the same code for training and for measuring."""

from collections.abc import Mapping, Sequence

import numpy as np

from coxa.core.arrays import Array, Floats, Mask
from coxa.inference.resampler import Resampler

_WHITE_PERCENTILE = 99.5
_NEIGHBOURS = {"echo_before": -1, "echo_after": 1}


def resampled_echo(resampler: Resampler, image: Array) -> Floats:
    """Return an image as (samples, *the network's size), in [0, 1] whatever its own scale."""
    darkest = image.min()
    echo = resampler.to_network(np.subtract(image, darkest, dtype=np.float32))
    return normalised(echo.reshape(-1, *resampler.size))


def normalised(echo: Floats) -> Floats:
    """Return samples whose black is 0, scaled so that their brightest echoes are 1."""
    white = np.percentile(echo.reshape(len(echo), -1)[:, ::3], _WHITE_PERCENTILE, axis=1)
    white = np.maximum(white, 1e-20).astype(np.float32).reshape(-1, *[1] * (echo.ndim - 1))
    return np.minimum(echo, white) / white


def network_input(
    resampler: Resampler, channels: Sequence[str], image: Array, masks: Mapping[str, Mask]
) -> Floats:
    """Return (samples, channels, *size): a volume is one sample in 3D, and its slices in 2D.

    Args:
        masks: Predicted masks, for the channels that are named after a structure.
    """
    echo = resampled_echo(resampler, image)

    def channel(name: str) -> Floats:
        if name == "echo":
            return echo
        if name == "clahe":
            return np.stack([_equalised(sample) for sample in echo])
        if name in _NEIGHBOURS:
            return echo.take(np.arange(len(echo)) + _NEIGHBOURS[name], axis=0, mode="clip")
        if name in ("phase_symmetry", "shadow"):
            from coxa.inference import bone_filters  # loads SciPy's FFT, which few models need

            return getattr(bone_filters, name)(echo)
        return resampler.to_network(masks[name]).reshape(echo.shape)

    return np.stack([channel(name) for name in channels], axis=1)


def _equalised(picture: Floats) -> Floats:
    """Return CLAHE with 8 x 8 tiles, clipped at twice a flat histogram."""
    from skimage.exposure import equalize_adapthist

    return equalize_adapthist(picture.clip(0, 1), clip_limit=2 / 256).astype(np.float32)
