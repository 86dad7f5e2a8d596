"""The legs' masks, axes and angles, drawn on the surroundings of their bones."""

from functools import partial

from PIL.Image import Image

from coxa.core.scan import Scan
from coxa.legs.result import LegResult
from coxa.overlay.panel import WIDTH, draw_redacted, draw_sketch
from coxa.overlay.redaction import redact_radiograph
from coxa.subject.reading import Reading

draw_panel = partial(draw_redacted, redact_radiograph, draw_sketch)


def draw(scan: Scan, reading: Reading[LegResult], caption: str = "") -> Image:
    caption = caption or ". ".join(
        f"{leg.side.capitalize()}: {_caption(leg)}" for leg in reading.results
    )
    masks = {name: mask[0] for name, mask in reading.masks.items()}
    return draw_panel(
        scan.array[0], scan.probe_affine, masks, caption, *reading.sketches, side=2 * WIDTH
    )


def _caption(leg: LegResult) -> str:
    return (
        leg.reasons[0] if leg.hka_deg is None else f"HKA {leg.hka_deg:.1f}°, CPAK {leg.cpak or '-'}"
    )
