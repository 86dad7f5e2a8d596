"""A scan with its masks, lines and verdict drawn on it, and its burned-in text blanked."""

import math
import textwrap
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from coxa.core.arrays import Array, Floats, Mask
from coxa.core.scan import Scan
from coxa.core.structures import BOXES, COLOURS, FEMORAL_HEAD, LEG_BONES, SIDES
from coxa.measurement.result import LegResult, Reading, Result, Sketch
from coxa.metrics.distance import boundary
from coxa.report.redaction import redact_radiograph, redact_ultrasound

_WIDTH = 640
_OTHER_COLOURS = (255, 140, 60), (255, 255, 255)  # of a target, and of a reference
_MAX_PANELS = 24
_CAPTION_HEIGHT = 66
_LINE_COLOUR, _NOTE_COLOUR = (120, 255, 120), (255, 240, 130)
_LEG_MASKS = {*BOXES, *LEG_BONES, *(f"{side}_{bone}" for side in SIDES for bone in LEG_BONES)} - {
    FEMORAL_HEAD
}


def draw_reading(scan: Scan, reading: Reading) -> Image.Image:
    """Draw a volume's central slice, or a sheet of frames spread over a cine."""
    if isinstance(reading.results[0], LegResult):
        return _draw_legs(scan, reading)
    count = len(reading.results)
    chosen = np.unique(np.linspace(0, count - 1, min(count, _MAX_PANELS)).round().astype(int))
    panels = []
    for number in chosen.tolist():
        index = ... if scan.kind == "volume" else number
        masks = {name: mask[index] for name, mask in reading.masks.items()}
        result, sketch = reading.results[number], reading.sketches[number]
        caption, plane = _caption(result), result.plane_slice
        panels.append(draw_panel(scan.array[index], scan.grid, masks, caption, sketch, plane=plane))
    return sheet(panels)


def _draw_legs(scan: Scan, reading: Reading[LegResult]) -> Image.Image:
    captions = [
        f"{leg.side.capitalize()}: "
        + (
            leg.reasons[0]
            if leg.hka_deg is None
            else f"HKA {leg.hka_deg:.1f}°, CPAK {leg.cpak or '-'}"
        )
        for leg in reading.results
    ]
    masks = {name: mask[0] for name, mask in reading.masks.items()}
    caption = ". ".join(captions)
    return draw_panel(
        scan.array[0],
        scan.grid,
        masks,
        caption,
        *reading.sketches,
        side=2 * _WIDTH,
        is_radiograph=True,
    )


def draw_panel(
    image: Array,
    grid: Floats,
    masks: Mapping[str, Mask],
    caption: str,
    *sketches: Sketch,
    side: int = _WIDTH,
    plane: float | None = None,
    is_radiograph: bool = False,
) -> Image.Image:
    """Draw one frame, or one slice of a volume, unstretched.

    Only the echo field shows, or a radiograph's bones with their surroundings, and no text in them.

    Args:
        side: The most pixels that its longer side gets.
        plane: The slice; by default the one that shows most of the masks.
        is_radiograph: Whether it is one even though no mask is that of a leg's bone.
    """
    if image.ndim == 3:
        areas = sum((mask.sum(axis=(1, 2)) for mask in masks.values()), np.zeros(len(image)))
        z = round(np.average(np.arange(len(image)), weights=areas**4 + 1e-9))
        z = z if plane is None else int(np.clip(round(plane), 0, len(image) - 1))
        image, masks = image[z], {name: mask[z] for name, mask in masks.items()}
    extent = image.shape[::-1] * np.linalg.norm(grid, axis=0)[:2]
    scale = min(side / extent.max(), _WIDTH / extent[0])
    width, height = np.maximum(np.round(extent * scale), 1).astype(int).tolist()

    def resized(values: Array) -> Array:
        picture = Image.fromarray(values.astype(np.float32))
        return np.asarray(picture.resize((width, height), Image.Resampling.BILINEAR))

    def on_screen(point: Floats) -> tuple[float, float]:
        x, y = (np.linalg.solve(grid, point)[:2] + 0.5) / image.shape[::-1] * (width, height)
        return x, y

    grey = resized(image)
    masks = {name: resized(mask) > 0.5 for name, mask in masks.items()}
    lines = [(on_screen(start), on_screen(end)) for own in sketches for start, end in own.lines]
    if is_radiograph or any(name.removeprefix("true ") in _LEG_MASKS for name in masks):
        redaction = redact_radiograph(image, (width, height), masks.values(), lines)
    else:
        redaction = redact_ultrasound(image, (width, height))

    pixels = np.zeros((height + _CAPTION_HEIGHT * bool(caption), _WIDTH, 3), np.uint8)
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
            place = min(max(x, 55), _WIDTH - 55), y
            pen.text(place, text, _NOTE_COLOUR, font, "mm", stroke_width=2, stroke_fill="black")
    pen.rectangle((0, height, _WIDTH, height + _CAPTION_HEIGHT), "black")
    text = "\n".join(textwrap.wrap(caption, 84, max_lines=3))
    pen.text((8, height + 4), text, "white", font)
    return panel


def sheet(panels: list[Image.Image], columns: int | None = None) -> Image.Image:
    """Lay panels out in rows."""
    columns = columns or min(math.ceil(math.sqrt(len(panels))), 4)
    height = max(panel.height for panel in panels)
    page = Image.new("RGB", (columns * _WIDTH, math.ceil(len(panels) / columns) * height))
    for index, panel in enumerate(panels):
        page.paste(panel, (index % columns * _WIDTH, index // columns * height))
    return page


def _caption(result: Result) -> str:
    parts = [
        template.format(value)
        for template, value in (
            ("alpha {:.1f}°", result.alpha_deg),
            ("beta {:.1f}°", result.beta_deg),
            ("coverage {:.0f}%", result.fhc_percent),
            ("rim {:.1f} mm", result.ocr_mm),
            ("Graf {}", result.graf_type),
        )
        if value is not None
    ]
    if result.borderline:
        parts.append(f"borderline: {' or '.join(result.borderline)}")
    if result.status != "ok":
        parts.insert(0, f"{result.status.upper()}: {result.reasons[0]}")
    return ("" if result.frame is None else f"Frame {result.frame}: ") + ", ".join(parts)
