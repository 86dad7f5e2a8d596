"""The skin, the fat and the gluteal muscles that drape over whatever lies below."""

import numpy as np
from scipy import ndimage

from coxa.core.arrays import Floats
from coxa.simulate.hip.frames import curves
from coxa.simulate.hip.frames.painter import Painter


def paint_muscles(painter: Painter, floor: Floats) -> None:
    """Fill the picture: layers from the skin down to the points of `floor`, and mottle below."""
    rng, view = painter.rng, painter.view
    bottom = _envelope(painter, floor)
    fat = min(rng.uniform(0.15, 0.55) * float(bottom.min()), 0.9 * view.scale)
    slope = rng.normal(0, 0.04) * (painter.x - painter.x.mean())
    fascia = fat + slope + rng.uniform(0, 0.3) * (_smoothed(bottom, view.scale) - bottom.min())
    fascia = np.clip(fascia, 2, bottom - 2)
    depth = ((painter.y - fascia) / (bottom - fascia)).astype(np.float32)
    layer = np.where(depth < 0, painter.y / fascia - 1, depth)

    # From -1 at the skin, through 0 at the fascia, to 1 at the floor; each septum starts a muscle.
    septa = np.sort(rng.uniform(0.12, 0.9, rng.integers(2, 6)))
    muscle = rng.uniform(0.1, 0.36)
    levels = [rng.uniform(0.1, 0.55), *(muscle + rng.normal(0, 0.07, len(septa) + 1))]
    levels[-1] -= rng.uniform(0, 0.12)
    edges = np.array([0, *septa, 1.0])
    steps = np.linspace(-1, 3, 400)
    by_step = np.array([*levels, rng.uniform(0.08, 0.42)], np.float32)[
        np.searchsorted(edges, steps)
    ]
    grey = by_step[((layer + 1) * 100).astype(int).clip(0, 399)]

    rows = np.abs((layer + 1) * bottom.mean() * 0.6 + rng.normal(0, 0.06) * painter.x)
    rows = rows.astype(int) % view.shape[0]
    fibres = painter.noise(rng.uniform(0.25, 1.1), rng.uniform(0.025, 0.065))
    fibres = np.take_along_axis(fibres, rows, axis=0)
    fibres = np.maximum(fibres, 0.4 * fibres) * rng.uniform(0.04, 0.15)
    mottle = painter.noise(rng.uniform(0.12, 0.3), rng.uniform(0.05, 0.14)) * rng.uniform(
        0.02, 0.09
    )
    patches = painter.noise(rng.uniform(0.6, 1.4), rng.uniform(0.35, 0.8))
    deep = ((layer - 0.9) * 4).clip(0, 1)
    texture = fibres * (1 - 0.8 * deep) * (1 + 0.4 * patches) + mottle * (0.4 + deep)
    grey += texture + patches * (0.035 + rng.uniform(0.02, 0.1) * deep)
    under = ((painter.y - bottom) / view.scale).clip(0, None)
    painter.wash(grey * np.exp(-rng.uniform(0, 0.9) * under))

    bright = rng.uniform(0.4, 0.8)
    for share in (0.0, *septa, *rng.uniform(0.1, 0.95, rng.integers(0, 5))):
        _paint_septum(painter, fascia, bottom, share, bright * rng.uniform(0.65, 1.15))
    for share in rng.uniform(0.15, 1, rng.integers(1, 7)):
        ripple = 0.03 * view.scale * curves.wobble(rng, len(fascia), rng.uniform(4, 16))
        _paint_along(painter, share * fascia + ripple, bright * rng.uniform(0.6, 1.1), 0.04, 0.3)
    skin = rng.uniform(0.03, 0.18)
    level = np.full(len(fascia), skin * view.scale / 2)
    _paint_along(painter, level, rng.uniform(0.3, 0.9), skin, 0.03)


def _envelope(painter: Painter, floor: Floats) -> Floats:
    """Return, for each column, the row of the highest of these points; it sags where none is."""
    rng, (rows, columns), scale = painter.rng, painter.view.shape, painter.view.scale
    x, y = painter.view.place(floor).T
    sag = rng.uniform(0.3, 1.3) * np.abs(np.arange(columns)[:, None] - x)
    highest = (y + np.minimum(sag**2 / (0.3 * scale), sag)).min(axis=1)
    return _smoothed(highest.clip(0.2 * scale, rows), 0.12 * scale).astype(np.float32)


def _smoothed(values: Floats, sigma: float) -> Floats:
    return ndimage.gaussian_filter1d(values, sigma, mode="nearest")


def _paint_septum(
    painter: Painter, fascia: Floats, bottom: Floats, share: float, level: float
) -> None:
    """Septa fan out, and some run straight and bright enough to pass for an ilium."""
    rng, scale = painter.rng, painter.view.scale
    drift = rng.normal(0, 0.16) * np.linspace(-1, 1, len(fascia)) * (share > 0)
    shares = (share + drift + 0.025 * curves.wobble(rng, len(fascia), 5)).clip(0, 0.97)
    floor = np.minimum(_smoothed(bottom, scale * rng.uniform(0.1, 0.7)), bottom)
    rows = _smoothed(fascia + shares * (floor - fascia), 0.15 * scale)
    levels = level * rng.uniform(0.55, 1.15, 5)
    _paint_along(painter, rows, levels, rng.uniform(0.02, 0.065) * rng.choice([1, 1, 1, 1.8]), 0.15)


def _paint_along(
    painter: Painter, rows: Floats, level: float | Floats, thickness: float, ragged: float
) -> None:
    view = painter.view
    pixels = np.column_stack([painter.x, rows])[::3]
    axes = curves.direction([view.tilt_deg, view.tilt_deg + 90])
    painter.sheet((pixels - view.origin) @ axes.T / view.scale, level, thickness, ragged=ragged)
