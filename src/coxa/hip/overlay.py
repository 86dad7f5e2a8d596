"""A hip's masks, lines and verdict, drawn on its echo field."""

from functools import partial

import numpy as np
from PIL.Image import Image

from coxa.core.scan import Scan
from coxa.hip.result import Result
from coxa.overlay.panel import draw_redacted, sheet
from coxa.overlay.redaction import redact_ultrasound
from coxa.subject.reading import Reading

_MAX_PANELS = 24

draw_panel = partial(draw_redacted, redact_ultrasound)


def draw(scan: Scan, reading: Reading[Result]) -> Image:
    """Draw a volume's standard plane, or a sheet of frames spread over a cine."""
    count, affine, panels = len(reading.results), scan.probe_affine, []
    for number in np.linspace(0, count - 1, min(count, _MAX_PANELS)).round().astype(int).tolist():
        index = ... if scan.kind == "volume" else number
        masks = {name: mask[index] for name, mask in reading.masks.items()}
        result, sketch = reading.results[number], reading.sketches[number]
        caption, plane = _caption(result), result.plane_slice
        panels.append(draw_panel(scan.array[index], affine, masks, caption, sketch, plane=plane))
    return sheet(panels)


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
