"""A frame as it is saved: the field's shape, margins, text, a reader's lines, and compression."""

import io
import string
from functools import cache

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from coxa.core.arrays import Array, Floats, Mask
from coxa.simulate.hip.frames.curves import direction
from coxa.simulate.hip.frames.painter import View

_LETTERS = list(string.ascii_letters + string.digits + "     ")
_FINE = 3  # ink is drawn this much finer than the frame, as a screen's pixels are


def field_shape(rng: Generator, view: View) -> Mask:
    """Return the pixels that the beams reach: a rectangle, a trapezoid or a sector."""
    rows, columns = view.shape
    if not view.fan:
        return np.ones(view.shape, bool)
    y, x = np.ogrid[:rows, :columns]
    from_apex, across = y + 1 / view.fan, np.abs(x - columns / 2)
    full_at = rng.uniform(0.35, 0.7) * rows + 1 / view.fan
    inside = across < columns / 2 * from_apex / full_at
    if rng.random() < 0.5:
        radius = np.hypot(across, from_apex) - 1 / view.fan
        inside &= (radius > 0.04 * rows) & (radius < rows)
    return inside


def on_screen(
    rng: Generator, grey: Floats, field: Mask, view: View, rim: Floats, alpha_deg: float
) -> tuple[Array, list[list[int]]]:
    """Return the screen's bytes, and the margins before and after the field on each axis.

    Args:
        rim: The pixel (x, y) about which a reader would draw.
    """
    shares = rng.uniform(0, [[0.15, 0.1], [0.25, 0.2]]) * (rng.random() < 0.6)
    margins = (shares * np.array(view.shape)[:, None]).astype(int).tolist()
    ground = rng.choice([0, rng.uniform(0, 0.25), 1], p=[0.8, 0.16, 0.04])
    screen = np.pad(np.where(field, grey, ground), margins, constant_values=ground)
    if rng.random() < 0.25:
        _add_neighbours(rng, screen, grey, margins)

    ink = Image.new("L", (_FINE * screen.shape[1], _FINE * screen.shape[0]))
    pen = ImageDraw.Draw(ink)
    if rng.random() < 0.6:
        _furnish(rng, pen, ink.size)
    if rng.random() < 0.35:
        centre = _FINE * (rim + np.array([margins[1][0], margins[0][0]]))
        _measure(rng, pen, centre, _FINE * view.scale, view.tilt_deg, alpha_deg)
    cover = np.asarray(ink.reduce(_FINE), np.float32) / 255
    screen += cover * (rng.choice([1, rng.uniform(0.55, 1), 0], p=[0.6, 0.37, 0.03]) - screen)
    return _compressed(rng, (255 * screen.clip(0, 1)).round().astype(np.uint8)), margins


def _add_neighbours(rng: Generator, screen: Floats, grey: Floats, margins: list[list[int]]) -> None:
    """Fill the side margins as the other half of a dual screen would, or a smeared edge."""
    (top, _), (left, right) = margins
    rows, gap = slice(top, top + len(grey)), int(rng.choice([0, 0, 2, 6]))
    other = np.roll(grey[:, :: rng.choice([1, -1])], rng.integers(-12, 12), axis=0)
    if rng.random() < 0.2:
        screen[rows, :left] = grey[:, :1]
    elif left > gap:
        screen[rows, : left - gap] = other[:, gap - left :]
    if right > gap:
        screen[rows, gap - right :] = other[:, : right - gap]


def _furnish(rng: Generator, pen: ImageDraw.ImageDraw, size: tuple[int, int]) -> None:
    """Write settings and captions, and draw a ruler and a grey scale."""
    width, height = size
    font = _font(round(height * rng.uniform(0.025, 0.05)))

    def write(x: float, y: float, letters: int) -> None:
        pen.text((x * width, y * height), "".join(rng.choice(_LETTERS, letters)), 255, font)

    for line in range(rng.integers(5)):
        write(0.005, 0.01 + 0.05 * line, int(rng.integers(3, 8)))
    for _ in range(rng.integers(3)):
        write(rng.uniform(0.05, 0.8), rng.uniform(0, 0.95), int(rng.integers(2, 16)))
    x = width * rng.uniform(0.85, 0.98)
    if rng.random() < 0.6:
        pen.line([(x, 0.15 * height), (x, 0.9 * height)], 255, 2)
    for y in np.arange(0.05 * height, height, height * rng.uniform(0.05, 0.12)):
        pen.line([(x, y), (x + 0.012 * width, y)], 255, 3)
    x, top = width * rng.choice([0.005, 0.965]), height * rng.uniform(0.1, 0.4)
    for shade in range(0, round(0.25 * height), 4):
        pen.rectangle(
            [x, top + shade, x + 0.025 * width, top + shade + 4], 255 - 1000 * shade // height
        )


def _measure(
    rng: Generator,
    pen: ImageDraw.ImageDraw,
    rim: Floats,
    radius: float,
    tilt_deg: float,
    alpha_deg: float,
) -> None:
    """Draw a reader's lines and calipers. Most are set wrongly, so that none can be leant on."""
    width = max(round(radius * rng.uniform(0.008, 0.05)), 1)
    period = radius * rng.uniform(0.04, 0.2)
    duty = rng.choice([1, rng.uniform(0.2, 0.6)])
    errors = rng.normal(0, [4, 11, 12]) * rng.choice([0.35, 1, 1.6])
    for bearing_deg in np.array([0, alpha_deg, -55]) + tilt_deg + errors:
        if rng.random() < 0.1:
            continue
        along, through = direction(bearing_deg), rim + rng.normal(0, 0.09 * radius, 2)
        first, last = -radius * rng.uniform(0.3, 3), radius * rng.uniform(1, 3.5)
        for start in np.arange(first, last, period):
            dash = through + np.outer([start, start + duty * period], along)
            pen.line(dash.ravel().tolist(), 255, width)
        arm = radius * rng.uniform(0, 0.1)
        for x, y in through + np.outer([first, last], along):
            pen.line([(x - arm, y), (x + arm, y), (x, y), (x, y - arm), (x, y + arm)], 255, width)
    if rng.random() < 0.15:  # the circle of a measurement of coverage
        centre = rim + radius * rng.normal([1.25, 0.1], 0.15)
        pen.circle(centre.tolist(), radius * rng.uniform(0.85, 1.15), outline=255, width=width)
    for _ in range(rng.integers(3)):
        place = rim + radius * rng.normal([0.6, 0.2], 0.8)
        pen.text(place.tolist(), f"{rng.uniform(40, 80):.0f}°", 255, _font(round(0.2 * radius)))


def _compressed(rng: Generator, screen: Array) -> Array:
    picture = Image.fromarray(screen)
    if rng.random() < 0.1:  # saved small
        small = [
            round(length * share) for share in [rng.uniform(0.5, 0.85)] for length in picture.size
        ]
        shrunk = picture.resize((small[0], small[1]), Image.Resampling.BILINEAR)
        picture = shrunk.resize(picture.size, Image.Resampling.BICUBIC)
    if rng.random() < 0.25:
        stream = io.BytesIO()
        picture.save(stream, "JPEG", quality=int(rng.integers(40, 92)))
        return np.asarray(Image.open(stream))
    return np.asarray(picture)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
