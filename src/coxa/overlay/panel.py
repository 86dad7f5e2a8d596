"""A scan with its masks, lines and caption drawn on it, and its burned-in text blanked."""

import itertools
import math
import textwrap
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from PIL import Image, ImageDraw

from coxa.core.arrays import Array, Floats, Mask
from coxa.io.vocabulary import COLOURS
from coxa.metrics.distance import boundary
from coxa.overlay.pen import Colour, Pen, font_of
from coxa.overlay.redaction import Redaction
from coxa.subject.reading import Sketch

WIDTH = 640
_MAX_SIDE = 2048  # of a picture at its own resolution
_OTHER_COLOURS = (255, 140, 60), (255, 255, 255)  # of a target, and of a reference
_TEXT_SIZE, _LINE_HEIGHT, _LETTER_WIDTH, _MAX_CAPTION_LINES = 15, 20, 7.5, 4
FIT_COLOUR, _NOTE_COLOUR = (120, 255, 120), (255, 240, 130)
_CHECK_WIDTH, _TICK_COLOUR, _CROSS_COLOUR = 205, (120, 255, 120), (255, 110, 100)


def draw_sketch(pen: Pen, sketch: Sketch, colours: Sequence[Colour] = (FIT_COLOUR,)) -> None:
    for (start, end), colour in zip(sketch.lines, itertools.cycle(colours), strict=False):
        pen.line(start, end, colour)
    if sketch.head is not None:
        pen.circle(sketch.head.centre, sketch.head.radius, FIT_COLOUR)
    for text, point in sketch.notes:
        pen.text(text, point, _NOTE_COLOUR)


def draw_redacted(
    redact: Callable[..., Redaction],
    annotate: Callable[[Pen, Sketch], None],
    image: Array,
    affine: Floats,
    masks: Mapping[str, Mask],
    caption: str,
    *sketches: Sketch,
    side: int | None = WIDTH,
    plane: float | None = None,
) -> Image.Image:
    """Draw one frame, or one slice of a volume, unstretched.

    Args:
        redact: Says which of its pixels may be shown.
        side: The most pixels that its longer side gets; None keeps its own, or enlarges them.
        plane: The slice; by default the one that shows most of the masks.
    """
    if image.ndim == 3:
        areas = sum((mask.sum(axis=(1, 2)) for mask in masks.values()), np.zeros(len(image)))
        z = round(np.average(np.arange(len(image)), weights=areas**4 + 1e-9))
        z = z if plane is None else int(np.clip(round(plane), 0, len(image) - 1))
        image, masks = image[z], {name: mask[z] for name, mask in masks.items()}
    spacing = np.linalg.norm(affine, axis=0)[:2]
    extent = image.shape[::-1] * spacing
    scale = min((side or WIDTH) / extent.max(), WIDTH / extent[0])
    if side is None:
        scale = min(max(scale, 1 / spacing.min()), _MAX_SIDE / extent.max())
    width, height = (max(round(length * scale), 1) for length in extent)

    def resized(values: Array) -> Array:
        if values.shape == (height, width):
            return values
        picture = Image.fromarray(values.astype(np.float32))
        return np.asarray(picture.resize((width, height), Image.Resampling.BILINEAR))

    zoom = np.array([width, height]) / image.shape[::-1]
    to_pixels, origin = zoom[:, None] * np.linalg.inv(affine)[:2], zoom / 2
    lines = [
        [tuple(to_pixels @ end + origin) for end in line] for own in sketches for line in own.lines
    ]
    grey = resized(image).astype(np.float32)
    masks = {name: resized(mask) > 0.5 for name, mask in masks.items()}
    redaction = redact(image, (width, height), masks.values(), lines)

    pixels = np.zeros((height, max(width, WIDTH), 3), np.uint8)
    view = pixels[:, :width]
    if (sample := grey[::2, ::2][redaction.shown[::2, ::2]]).size:
        low, high = np.percentile(sample, [0, 99.8])
        levels = np.clip((grey - low) / max(high - low, 1e-9), 0, 1) * 255
        view[:] = (levels * redaction.shown).astype(np.uint8)[..., None]
    for name, mask in masks.items():
        # A network can take letters for bone, and then its outline spells them.
        colour = COLOURS.get(name, _OTHER_COLOURS[name.startswith("true ")])
        view[boundary(mask) & ~redaction.text] = colour

    panel = Image.fromarray(pixels)
    for sketch in sketches:
        annotate(Pen(panel, to_pixels, origin), sketch)
    return with_caption(panel, caption) if caption else panel


def with_caption(panel: Image.Image, caption: str, checks: Mapping[str, bool] = {}) -> Image.Image:
    """Return a panel with text under it, and under that a tick or a cross for each check."""
    lines = textwrap.wrap(caption, int(panel.width / _LETTER_WIDTH), max_lines=_MAX_CAPTION_LINES)
    columns = panel.width // _CHECK_WIDTH
    rows = len(lines) + math.ceil(len(checks) / columns)
    taller = Image.new("RGB", (panel.width, panel.height + rows * _LINE_HEIGHT + 12))
    taller.paste(panel)
    pen, font, top = ImageDraw.Draw(taller), font_of(_TEXT_SIZE), panel.height + 5
    for row, line in enumerate(lines):
        pen.text((8, top + row * _LINE_HEIGHT), line, "white", font)
    for number, (name, is_met) in enumerate(checks.items()):
        row, column = divmod(number, columns)
        x, y = 8 + column * _CHECK_WIDTH, top + (len(lines) + row) * _LINE_HEIGHT + 4
        if is_met:
            pen.line([x, y + 6, x + 4, y + 11, x + 11, y], _TICK_COLOUR, 2)
        else:
            pen.line([x, y, x + 10, y + 10, x + 5, y + 5, x + 10, y, x, y + 10], _CROSS_COLOUR, 2)
        pen.text((x + 18, y - 4), name, "lightgrey", font)
    return taller


def sheet(panels: list[Image.Image]) -> Image.Image:
    """Lay panels out in rows."""
    width, height = (max(sizes) for sizes in zip(*(own.size for own in panels), strict=True))
    is_tall = height > 1.5 * width
    columns = min(len(panels) if is_tall else math.ceil(math.sqrt(len(panels))), 4)
    page = Image.new("RGB", (columns * width, math.ceil(len(panels) / columns) * height))
    for index, panel in enumerate(panels):
        page.paste(panel, (index % columns * width, index // columns * height))
    return page
