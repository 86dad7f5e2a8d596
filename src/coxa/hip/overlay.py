"""A hip's masks, Graf's lines, checklist and verdict, drawn on its echo field."""

from collections import defaultdict
from functools import partial

import numpy as np
from PIL.Image import Image

from coxa.core.arrays import Floats
from coxa.core.parallel import in_threads
from coxa.core.scan import Scan
from coxa.hip.geometry.joint import angle_deg
from coxa.hip.result import MEASURES, Result
from coxa.overlay.panel import draw_redacted, draw_sketch, sheet, with_caption
from coxa.overlay.pen import Pen
from coxa.overlay.redaction import redact_ultrasound
from coxa.subject.reading import Reading, Sketch

_MAX_PANELS = 24
# A sketch's lines come in this order. Each after the first makes an angle with the first.
LINES = {
    "base line": (120, 255, 120),
    "bony roof line": (255, 150, 90),
    "cartilage roof line": (255, 230, 110),
}
# Where each point's name stands: so far caudal and medial of it, in lengths of the bony roof.
_POINTS = {
    "bony_rim": (-0.45, 0.3),
    "turning_point": (-0.5, -0.3),
    "lower_limb": (-0.3, 0.12),
    "labrum": (-0.25, -0.3),
}
_ARC_RADIUS = 0.55
_POINT_COLOUR = (255, 255, 255)


def draw(scan: Scan, reading: Reading[Result]) -> Image:
    """Draw a volume's standard plane, or up to 24 frames of a stack, at their own resolution."""
    by_frame: dict[int | None, list[tuple[Result, Sketch]]] = defaultdict(list)
    for result, sketch in zip(reading.results, reading.sketches, strict=True):
        by_frame[result.frame].append((result, sketch))
    frames = list(by_frame)
    spread = np.linspace(0, len(frames) - 1, min(len(frames), _MAX_PANELS)).round().astype(int)

    def panel(frame: int | None) -> Image:
        index = ... if frame is None else frame
        masks = {name: mask[index] for name, mask in reading.masks.items()}
        results, sketches = zip(*by_frame[frame], strict=True)
        plane = results[0].plane_slice
        picture = draw_panel(
            scan.array[index], scan.probe_affine, masks, "", *sketches, side=None, plane=plane
        )
        for result in results:
            checks = {_words(item): own for item, own in (result.checklist or {}).items()}
            picture = with_caption(picture, _caption(result), checks)
        return picture

    return sheet(list(in_threads(panel, [frames[number] for number in spread])))


def _annotate(pen: Pen, sketch: Sketch) -> None:
    """Draw Graf's lines with their names, the angles as arcs, and the points that they rest on."""
    draw_sketch(pen, sketch, list(LINES.values()))
    if len(sketch.lines) < 2:
        return
    base, roof = sketch.lines[:2]
    caudal, size = _direction(base), float(np.linalg.norm(roof[1] - roof[0]))
    if {"bony_rim", "lower_limb"} <= sketch.points.keys():
        size = float(np.linalg.norm(sketch.points["lower_limb"] - sketch.points["bony_rim"]))
    medial = _direction((caudal * (caudal @ _direction(roof)), _direction(roof)))
    for line, name, colour in zip(
        sketch.lines[1:], ("alpha", "beta"), list(LINES.values())[1:], strict=False
    ):
        along = _direction(line)
        steps = np.linalg.lstsq(np.column_stack([caudal, -along]), line[0] - base[0])[0]
        vertex, radius = base[0] + steps[0] * caudal, _ARC_RADIUS * size
        pen.arc(vertex, radius * caudal, radius * along, colour)
        middle = _direction((-caudal, along))
        pen.text(
            f"{name} {angle_deg(caudal, along):.0f}°",
            vertex + 1.05 * radius * middle,
            colour,
            away=middle,
        )
    for line, (name, colour) in zip(sketch.lines, LINES.items(), strict=False):
        pen.text(name, line[1], colour, away=_direction(line))
    for name in filter(sketch.points.__contains__, _POINTS):
        point, offset = sketch.points[name], size * np.array(_POINTS[name]) @ [caudal, medial]
        pen.text(_words(name), point + offset, _POINT_COLOUR, offset, pointing_at=point)
        pen.dot(point, _POINT_COLOUR)


draw_panel = partial(draw_redacted, redact_ultrasound, _annotate)


def _words(name: str) -> str:
    return name.replace("chondro_", "chondro-").replace("_", " ")


def _direction(line: tuple[Floats, Floats]) -> Floats:
    return (line[1] - line[0]) / max(float(np.linalg.norm(line[1] - line[0])), 1e-9)


def _caption(result: Result) -> str:
    parts = [] if result.status == "ok" else [f"{result.status.upper()}: {result.reasons[0]}"]
    for name, measure in MEASURES.items():
        if (value := getattr(result, name)) is not None:
            interval = getattr(result, str(measure.interval))
            limits = " ({:.0f} to {:.0f})".format(*interval) if interval else ""
            parts.append(f"{measure.title.lower()} {value:.1f}{measure.unit}{limits}")
    if result.graf_type:
        parts.append(f"Graf {result.graf_type}")
    if result.borderline:
        parts.append(f"borderline: {' or '.join(result.borderline)}")
    if result.decentred:
        parts.append("decentred")
    place = "" if result.frame is None else f"Frame {result.frame}"
    if result.pane is not None:
        place += f", pane {result.pane}"
    return f"{place}: " * bool(place) + ", ".join(parts)
