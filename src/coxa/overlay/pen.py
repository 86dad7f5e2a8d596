"""Drawing on a picture of a scan, in the probe's coordinates."""

import math
from functools import cache
from itertools import product

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from coxa.core.arrays import Floats

Colour = tuple[int, int, int]

_EDGE = (20, 20, 20)  # black is for what is blanked

# In heights of the text, the nearest first.
_NUDGES = np.array(
    sorted(product(np.arange(-4, 4.5, 0.5), repeat=2), key=lambda by: math.hypot(*by))
)


@cache
def font_of(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


class Pen:
    """Draws lines and text whose weight suits the picture's size.

    Args:
        to_pixels: The (2, dims) matrix from probe coordinates to the picture's pixels.
        origin: Where the probe's origin lies in the picture.
    """

    def __init__(self, picture: Image.Image, to_pixels: Floats, origin: Floats) -> None:
        self._draw, self._size = ImageDraw.Draw(picture), np.array(picture.size)
        self._to_pixels, self._origin = to_pixels, origin
        self._scale = float(np.linalg.norm(to_pixels[0]))
        self._text_size = round(float(np.clip(min(picture.size) / 42, 14, 24)))
        self._written: list[tuple[Floats, Floats]] = []  # each text's centre and half size

    def at(self, point: Floats) -> tuple[float, float]:
        x, y = self._to_pixels @ point + self._origin
        return x, y

    def line(self, start: Floats, end: Floats, colour: Colour, width: int = 2) -> None:
        """Draw a line with a dark edge, which shows it on white bone and in a grey print."""
        for ink, breadth in ((_EDGE, width + 2), (colour, width)):
            self._draw.line([self.at(start), self.at(end)], ink, breadth)

    def circle(self, centre: Floats, radius: float, colour: Colour) -> None:
        self._draw.circle(self.at(centre), radius * self._scale, outline=colour)

    def dot(self, centre: Floats, colour: Colour) -> None:
        self._draw.circle(self.at(centre), 3.5, colour, "black")

    def arc(self, vertex: Floats, first: Floats, second: Floats, colour: Colour) -> None:
        """Draw the arc between two vectors of one length."""
        turn = math.acos(np.clip(first @ second / (first @ first), -1, 1))
        shares = np.linspace(0, 1, 24)[:, None]
        along = np.sin((1 - shares) * turn) * first + np.sin(shares * turn) * second
        points = vertex + along / max(math.sin(turn), 1e-9)
        self._draw.line([self.at(point) for point in points], colour, 2, "curve")

    def text(
        self,
        text: str,
        point: Floats,
        colour: Colour,
        away: Floats | None = None,
        pointing_at: Floats | None = None,
    ) -> None:
        """Write text around a point, or beside it in a direction, clear of other text."""
        font = font_of(self._text_size)
        half = np.array([font.getlength(text), self._text_size]) / 2 + 2
        place = np.array(self.at(point))
        if away is not None:
            place += _to_edge(self._to_pixels @ away, half)
        place = self._nearest_free(place, half)
        self._written.append((place, half))
        if pointing_at is not None:
            tip = self.at(pointing_at)
            self._draw.line([tip, tuple(place + _to_edge(tip - place, half))], colour)
        x, y = place.tolist()
        self._draw.text((x, y), text, colour, font, "mm", stroke_width=2, stroke_fill="black")

    def _nearest_free(self, place: Floats, half: Floats) -> Floats:
        """Return the nearest place for a text that is in the picture, and on no other text."""
        places = np.minimum(np.maximum(place + self._text_size * _NUDGES, half), self._size - half)
        is_taken = np.zeros(len(places), bool)
        for centre, other in self._written:
            is_taken |= (np.abs(places - centre) < half + other).all(axis=1)
        return places[is_taken.argmin()]


def _to_edge(direction: Floats, half: Floats) -> Floats:
    """Return the vector from a box's centre to its edge, in a direction."""
    return direction / max(float(np.abs(direction / half).max()), 1e-9)
