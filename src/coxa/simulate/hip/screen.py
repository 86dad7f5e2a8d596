"""A frame as a scanner's screen shows it: with borders, text, a ruler and a reader's lines."""

import string
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from coxa.core.arrays import Array, Floats, Mask

_LETTERS = list(string.ascii_letters + string.digits + "     ")


def on_screen(
    rng: np.random.Generator, frame: Array, labels: dict[str, Mask], rim: Floats, radius: float
) -> tuple[Array, dict[str, Mask], Floats]:
    """Return the screen, the labels on it, and the (x, y) of the frame's corner there.

    Args:
        frame, labels: (1, y, x).
        rim, radius: The bony rim's (x, y) and the head's radius, in pixels.
    """
    _, height, width = frame.shape
    margins = rng.uniform(0, [[0.12, 0.12], [0.38, 0.25]]) * [[height], [width]]
    margins = (margins * (rng.random() < 0.7)).astype(int)
    padding = [(0, 0), *margins.tolist()]
    origin = margins[::-1, 0]

    picture = Image.fromarray(np.pad(frame, padding)[0])
    pen = ImageDraw.Draw(picture)
    if rng.random() < 0.75:
        _furnish(rng, pen, picture.size, origin[0] + width)
    if rng.random() < 0.3:
        _measure(rng, pen, rim + origin, radius)
    padded = {name: np.pad(mask, padding) for name, mask in labels.items()}
    return np.asarray(picture)[None], padded, origin


def _furnish(
    rng: np.random.Generator, pen: ImageDraw.ImageDraw, size: tuple[int, int], right: float
) -> None:
    """Write settings and a caption around the edges, and draw a ruler and a grey scale."""
    width, height = size
    font, ink = _font(round(height * rng.uniform(0.025, 0.05))), int(rng.integers(170, 256))

    def write(x: float, y: float, letters: int) -> None:
        pen.text((x * width, y * height), "".join(rng.choice(_LETTERS, letters)), ink, font)

    for line in range(rng.integers(9)):
        write(0.005, 0.01 + 0.04 * line, int(rng.integers(3, 9)))
    for _ in range(rng.integers(4)):
        row = rng.uniform(0, 0.15) if rng.random() < 0.5 else rng.uniform(0.7, 0.95)
        write(rng.uniform(0.05, 0.8), row, int(rng.integers(5, 24)))
    x = right + width * rng.uniform(-0.04, 0.05)
    if rng.random() < 0.6:
        pen.line([(x, 0.15 * height), (x, 0.9 * height)], ink)
    for y in np.arange(0.05 * height, height, height * rng.uniform(0.05, 0.12)):
        pen.line([(x, y), (x + 0.012 * width, y)], ink, 2)
    x, top = width * rng.choice([0.005, 0.965]), height * rng.uniform(0.1, 0.4)
    for shade in range(round(0.25 * height)):
        pen.line([(x, top + shade), (x + 0.025 * width, top + shade)], 255 - 1000 * shade // height)


def _measure(
    rng: np.random.Generator, pen: ImageDraw.ImageDraw, rim: Floats, radius: float
) -> None:
    """Draw a reader's lines and calipers. They are set wrongly, so that none can be leant on."""
    ink = int(rng.integers(90, 256))
    for bearing in np.radians(rng.normal([0, 58, -55], [6, 12, 12])):
        along = radius * np.array([np.cos(bearing), np.sin(bearing)])
        through = rim + rng.normal(0, 0.1 * radius, 2)
        ends = through - along * rng.uniform(0.5, 2.5), through + along * rng.uniform(1, 3)
        dots = np.linspace(*ends, rng.integers(20, 500))
        pen.point([(x, y) for x, y in dots], ink)
        for x, y in ends:
            pen.line([(x - 4, y), (x + 4, y), (x, y), (x, y - 4), (x, y + 4)], ink)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
