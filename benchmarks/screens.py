"""The ways in which other clinics would have saved the same frame."""

from collections.abc import Callable, Mapping

import numpy as np
from PIL import Image, ImageDraw

from coxa.core.arrays import Array, bounding_box
from coxa.core.echo_field import find_echo_field

Points = Mapping[str, tuple[float, float]]


def dark(frame: Array) -> Array:
    return (255 * np.clip((frame - 70.0) / 160, 0, 1) ** 1.3).astype(np.uint8)


def shrunk(frame: Array) -> Array:
    """Return the frame 430 pixels wide, on a black screen of 1024 x 1072."""
    size = (430, round(430 * frame.shape[0] / frame.shape[1]))
    screen = Image.new("L", (1024, 1072))
    screen.paste(Image.fromarray(frame).resize(size, Image.Resampling.LANCZOS), (280, 220))
    return np.asarray(screen)


def turned(degrees: float) -> Callable[[Array], Array]:
    return lambda frame: np.asarray(
        Image.fromarray(frame).rotate(degrees, Image.Resampling.BICUBIC)
    )


def with_lines(frame: Array, points: Points, roof_deg: float) -> Array:
    """Return the frame with three white lines through the rim, the roof's at a given angle."""
    start, rim = (complex(*points[name]) for name in ("ilium_start", "ilium_end"))
    picture = Image.fromarray(frame.copy())
    for bearing in np.radians([0, roof_deg, -55]):
        along = (rim - start) * np.exp(1j * bearing)
        ends = [(end.real, end.imag) for end in (rim - along, rim + 2 * along)]
        ImageDraw.Draw(picture).line(ends, 255, 2)
    return np.asarray(picture)


def side_by_side(left: Array, right: Array, are_touching: bool) -> Array:
    """Return a dual screen, of two whole screens or of their echo fields with no gap."""
    halves = [
        own[bounding_box(find_echo_field(own)) or ...] if are_touching else own
        for own in (left, right)
    ]
    height = max(len(own) for own in halves)
    return np.hstack([np.pad(own, [(0, height - len(own)), (0, 0)]) for own in halves])


VARIANTS: dict[str, Callable[[Array], Array]] = {
    "dark": dark,
    "shrunk on a large screen": shrunk,
    "upright, probe on the left": np.transpose,
    "upright, probe on the right": lambda frame: np.rot90(frame, -1),
    "mirrored": np.fliplr,
    "upside down": np.flipud,
    "turned by +5°": turned(5),
    "turned by -5°": turned(-5),
}
