"""A scan with its masks, lines and verdict drawn on it, and its burned-in text blanked."""

import math
import textwrap
from collections.abc import Callable, Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from coxa.core.arrays import Array, Floats, Mask
from coxa.io.vocabulary import COLOURS
from coxa.metrics.distance import boundary
from coxa.overlay.redaction import Redaction
from coxa.subject.reading import Sketch

WIDTH = 640
_OTHER_COLOURS = (255, 140, 60), (255, 255, 255)  # of a target, and of a reference
_CAPTION_HEIGHT = 66
_LINE_COLOUR, _NOTE_COLOUR = (120, 255, 120), (255, 240, 130)


def draw_redacted(
    redact: Callable[..., Redaction],
    image: Array,
    affine: Floats,
    masks: Mapping[str, Mask],
    caption: str,
    *sketches: Sketch,
    side: int = WIDTH,
    plane: float | None = None,
) -> Image.Image:
    """Draw one frame, or one slice of a volume, unstretched.

    Args:
        redact: Says which of its pixels may be shown.
        side: The most pixels that its longer side gets.
        plane: The slice; by default the one that shows most of the masks.
    """
    if image.ndim == 3:
        areas = sum((mask.sum(axis=(1, 2)) for mask in masks.values()), np.zeros(len(image)))
        z = round(np.average(np.arange(len(image)), weights=areas**4 + 1e-9))
        z = z if plane is None else int(np.clip(round(plane), 0, len(image) - 1))
        image, masks = image[z], {name: mask[z] for name, mask in masks.items()}
    extent = image.shape[::-1] * np.linalg.norm(affine, axis=0)[:2]
    scale = min(side / extent.max(), WIDTH / extent[0])
    width, height = np.maximum(np.round(extent * scale), 1).astype(int).tolist()

    def resized(values: Array) -> Array:
        picture = Image.fromarray(values.astype(np.float32))
        return np.asarray(picture.resize((width, height), Image.Resampling.BILINEAR))

    def on_screen(point: Floats) -> tuple[float, float]:
        x, y = (np.linalg.solve(affine, point)[:2] + 0.5) / image.shape[::-1] * (width, height)
        return x, y

    grey = resized(image)
    masks = {name: resized(mask) > 0.5 for name, mask in masks.items()}
    lines = [(on_screen(start), on_screen(end)) for own in sketches for start, end in own.lines]
    redaction = redact(image, (width, height), masks.values(), lines)

    pixels = np.zeros((height + _CAPTION_HEIGHT * bool(caption), WIDTH, 3), np.uint8)
    view = pixels[:height, :width]
    if (sample := grey[::2, ::2][redaction.shown[::2, ::2]]).size:
        low, high = np.percentile(sample, [0, 99.8])
        levels = np.clip((grey - low) / max(high - low, 1e-9), 0, 1) * 255
        view[:] = (levels * redaction.shown).astype(np.uint8)[..., None]
    for name, mask in masks.items():
        # A network can take letters for bone, and then its outline spells them.
        view[boundary(mask) & ~redaction.text] = COLOURS.get(
            name, _OTHER_COLOURS[name.startswith("true ")]
        )

    panel = Image.fromarray(pixels)
    pen = ImageDraw.Draw(panel)
    font = ImageFont.load_default(15)
    for line in lines:
        pen.line(line, _LINE_COLOUR, width=2)
    for sketch in sketches:
        if (head := sketch.head) is not None:
            pen.circle(on_screen(head.centre), head.radius * scale, outline=_LINE_COLOUR)
        for text, point in sketch.notes:
            x, y = on_screen(point)
            place = min(max(x, 55), WIDTH - 55), y
            pen.text(place, text, _NOTE_COLOUR, font, "mm", stroke_width=2, stroke_fill="black")
    pen.rectangle((0, height, WIDTH, height + _CAPTION_HEIGHT), "black")
    text = "\n".join(textwrap.wrap(caption, 84, max_lines=3))
    pen.text((8, height + 4), text, "white", font)
    return panel


def sheet(panels: list[Image.Image], columns: int | None = None) -> Image.Image:
    """Lay panels out in rows."""
    columns = columns or min(math.ceil(math.sqrt(len(panels))), 4)
    height = max(panel.height for panel in panels)
    page = Image.new("RGB", (columns * WIDTH, math.ceil(len(panels) / columns) * height))
    for index, panel in enumerate(panels):
        page.paste(panel, (index % columns * WIDTH, index // columns * height))
    return page
