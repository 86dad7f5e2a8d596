"""A picture of echoes, built up from regions, reflecting sheets and shadows."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw
from scipy import ndimage

from coxa.core.arrays import Box, Floats, Mask
from coxa.simulate.hip.frames import curves

POWER = 2.5  # grey levels add and blur at this power, so that bright echoes bloom
_SUPERSAMPLING = 4
_SPLAT_STEP = 0.7  # pixels


@dataclass(frozen=True, eq=False)
class View:
    """Where the anatomy lies in the echo field.

    Attributes:
        shape: (rows, columns), with the probe above the first row.
        origin: The pixel (x, y) of the anatomy's origin.
        scale: Pixels in one radius of the head.
        fan: By what share the beams spread with each row; 0 under a linear probe.
    """

    shape: tuple[int, int]
    origin: Floats
    scale: float
    tilt_deg: float
    fan: float

    def place(self, points: Floats) -> Floats:
        axes = curves.direction([self.tilt_deg, self.tilt_deg + 90])
        return self.origin + self.scale * points @ axes

    def beam(self, x: Floats, y: Floats) -> Floats:
        """Return the column at which the beam through a pixel leaves the probe."""
        middle = self.shape[1] / 2
        return middle + (x - middle) / (1 + self.fan * y)


class Painter:
    """Takes anatomy in radii of the head, and levels as greys from 0 to 1."""

    def __init__(self, rng: Generator, view: View) -> None:
        self.rng, self.view = rng, view
        rows, columns = (np.arange(length, dtype=np.float32) for length in view.shape)
        self.y, self.x = rows[:, None], columns
        self.labels: dict[str, Mask] = {}
        self._energy = np.zeros(view.shape, np.float32)
        self._splats: list[Floats] = []
        self._beams = view.beam(self.x, self.y).round().astype(int).clip(0, view.shape[1] - 1)
        self._directivity = rng.uniform(0.1, 0.6)  # compounding shows steep sheets better

    @property
    def energy(self) -> Floats:
        if self._splats:
            self._energy += _splatted(np.concatenate(self._splats), self.view.shape)
            self._splats.clear()
        return self._energy

    def noise(self, across: float, down: float) -> Floats:
        """Return smooth noise of about unit spread, with grains of this size."""
        rows, columns = self.view.shape
        cells = [
            2 + int(n / (size * self.view.scale)) for n, size in ((rows, down), (columns, across))
        ]
        coarse = Image.fromarray(self.rng.standard_normal(cells, np.float32))
        return np.asarray(coarse.resize((columns, rows), Image.Resampling.BICUBIC))

    def wash(self, level: Floats) -> None:
        """Start with this level at each pixel."""
        self._energy = level.clip(0, None).astype(np.float32) ** POWER

    def fill(self, outline: Floats, level: float | Floats, softness: float = 0.0) -> None:
        """Replace a region by one level, or by those of a whole picture."""
        box, cover = self._cover(outline, softness)
        if cover.size:
            own = np.broadcast_to(level, self.view.shape)[box].clip(0, None)
            grey = self.energy[box] ** (1 / POWER)
            self.energy[box] = (grey + cover * (own - grey)).clip(0, None) ** POWER

    def label(self, name: str, outline: Floats) -> None:
        box, cover = self._cover(outline, 0.0)
        self.labels.setdefault(name, np.zeros(self.view.shape, bool))[box] |= cover > 0.55

    def sheet(
        self,
        path: Floats,
        level: ArrayLike,
        thickness: ArrayLike,
        inset: ArrayLike = 0.0,
        ragged: float = 0.12,
        is_specular: bool = True,
    ) -> None:
        """Add a reflecting sheet. Several levels, thicknesses or insets are spread along it.

        Args:
            inset: How far its middle lies to the path's deep side, in thicknesses.
            ragged: By what share its level and its thickness vary along it.
            is_specular: Whether it fades where it is steep to the beam.
        """
        placed, scale = self.view.place(path), self.view.scale
        length = curves.stations(placed)[-1]
        count = 3 + int(length / _SPLAT_STEP)
        placed = curves.resampled(placed, count)
        normal, knots = curves.normals(placed), self.rng.uniform(2, 8) * length / scale
        levels = curves.stretched(level, count) * (
            1 + ragged * curves.wobble(self.rng, count, knots)
        )
        if is_specular:
            levels *= 1 - self._directivity * normal[:, 0] ** 2
        widths = scale * curves.stretched(thickness, count)
        widths *= np.exp(ragged * curves.wobble(self.rng, count, knots))
        layers = 2 + int(1.5 * widths.max() / _SPLAT_STEP)
        across = 1.5 * ((np.arange(layers) + 0.5) / layers - 0.5)[:, None]
        offsets = (across + curves.stretched(inset, count)) * widths
        profile = np.exp(-((across / 0.45) ** 2) * 1.5) * 1.9 / layers
        weights = profile * levels.clip(0, None) ** POWER * widths * length / count
        points = placed + offsets[..., None] * normal
        self._splats.append(np.column_stack([points.reshape(-1, 2), weights.ravel()]))

    def specks(self, centres: Floats, levels: Floats, length: float, spread_deg: float) -> None:
        """Add short dashes, such as the vessels in cartilage."""
        count, scale = len(centres), self.view.scale
        lengths = scale * length * self.rng.lognormal(0, 0.55, (count, 1))
        spans = lengths * curves.direction(self.rng.normal(0, spread_deg, count))
        along = np.linspace(-0.5, 0.5, 7)[:, None, None]
        points = self.view.place(centres) + along * spans
        weights = np.tile(levels**POWER * (1 + lengths[:, 0]) * scale / 220, 7)
        self._splats.append(np.column_stack([points.reshape(-1, 2), weights]))

    def shadow(self, path: Floats, leak: float, haze: float = 0.0, reach: float = 1.0) -> None:
        """Darken what lies under a bone to a share, and leave a haze that fades over `reach`."""
        scale, columns = self.view.scale, self.view.shape[1]
        placed = self.view.place(path)
        x, y = curves.resampled(placed, 3 + int(2 * curves.stations(placed)[-1])).T
        top = np.full(columns + 2, 1e4, np.float32)
        beams = self.view.beam(x, y.clip(0, None)).round().astype(int)
        np.minimum.at(top, beams.clip(-1, columns) + 1, y)
        below = self.y - top[1:-1][self._beams]
        covered = (below / 2).clip(0, 1)
        width = 1 + 2 * round(scale * self.rng.uniform(0.02, 0.14))
        # The edge is sharp at the bone, and spreads with depth.
        spread = ndimage.uniform_filter1d(covered, width, axis=1)
        covered += (spread - covered) * (below / (0.4 * scale)).clip(0, 1)
        glow = haze**POWER * np.exp(
            below.clip(0, 20 * scale) * np.float32(-POWER / (reach * scale))
        )
        energy = self.energy
        energy *= (1 - (1 - leak) * covered) ** 2
        # Haze is a reverberation, so it needs a surface that faces the probe.
        slope = np.abs(np.gradient(top[1:-1]))
        facing = ndimage.uniform_filter1d(1 / (1 + slope**2), 1 + 2 * round(0.2 * scale))
        energy += covered * glow * facing[self._beams] ** self.rng.uniform(0.3, 2)

    def _cover(self, outline: Floats, softness: float) -> tuple[Box, Floats]:
        """Return a box of the picture, and the share of each of its pixels inside an outline."""
        placed, blur = self.view.place(outline), softness * self.view.scale
        margin, limits = 2 + math.ceil(2 * blur), self.view.shape[::-1]
        left, top = np.clip(placed.min(axis=0).astype(int) - margin, 0, limits).tolist()
        right, bottom = np.clip(placed.max(axis=0).astype(int) + margin, 0, limits).tolist()
        box = (slice(top, bottom), slice(left, right))
        if right == left or bottom == top:
            return box, np.zeros((bottom - top, right - left), np.float32)
        fine = 1 if blur > 1 else _SUPERSAMPLING
        picture = Image.new("L", (fine * (right - left), fine * (bottom - top)))
        corners = (placed - [left, top] + 0.5) * fine
        ImageDraw.Draw(picture).polygon(corners.ravel().tolist(), 255)
        cover = np.asarray(picture.reduce(fine), np.float32) / 255
        return box, ndimage.gaussian_filter(cover, blur, truncate=2) if blur else cover


def _splatted(splats: Floats, shape: tuple[int, int]) -> Floats:
    """Return a picture of weighted points, each shared among its four pixels."""
    rows, columns = shape
    x, y, weights = splats.T
    inside = (x > -1) & (x < columns) & (y > -1) & (y < rows)
    x, y, weights = x[inside] + 1, y[inside] + 1, weights[inside]
    column, row, stride = x.astype(int), y.astype(int), columns + 2
    right, lower, first = x - column, (y - row) * weights, row * stride + column
    upper = weights - lower
    indices = np.concatenate([first, first + 1, first + stride, first + stride + 1])
    shares = np.concatenate(
        [upper * (1 - right), upper * right, lower * (1 - right), lower * right]
    )
    picture = np.bincount(indices, shares, (rows + 2) * stride).reshape(-1, stride)
    return picture[1:-1, 1:-1].astype(np.float32)
