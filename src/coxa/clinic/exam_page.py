"""The page of one exam: one HTML file that needs no other, and prints on one sheet."""

import hashlib
import mimetypes
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from coxa.clinic.exam import ExaminedHip
from coxa.core.errors import InputError
from coxa.core.structures import SIDES
from coxa.hip.graf import NORMAL_TYPES
from coxa.hip.overlay import LINES, draw_panel
from coxa.hip.result import INTERVALS, MEASURES
from coxa.hip.structures import STRUCTURES
from coxa.hip.surfaces import draw_surfaces
from coxa.io.exams import Exam
from coxa.io.files import write_text
from coxa.overlay.panel import FIT_COLOUR
from coxa.overlay.pen import Colour
from coxa.report.blocks import Figure, cell, render
from coxa.subject.age import Age
from coxa.subject.card import MeasurerCard

_MARK = b'<meta name="generator" content="coxa exam">'


def page_name(exam: Exam) -> str:
    """Return the name of an exam's page. Where that cannot spell its identifiers, a hash does."""
    parts = str(exam.patient_id), exam.name
    plain = [re.sub(r"[^\w-]+|_exam_", "_", part)[:28] for part in parts]
    is_spelt = plain == list(parts) and exam.name == exam.name.lower()
    mark = "" if is_spelt else "-" + hashlib.sha256(ascii(parts).encode()).hexdigest()[:8]
    return f"{plain[0]}_exam_{plain[1]}{mark}.html"


def check_is_html(path: Path) -> None:
    """Refuse a name that promises another format."""
    if mimetypes.guess_file_type(path)[0] not in (None, "text/html") and not path.is_dir():
        raise InputError(f"{path}: pages are HTML. Name one NAME.html, and print it for a PDF.")


def write_exam(
    path: Path,
    title: str,
    hips: Mapping[str, ExaminedHip],
    age: Age,
    card: MeasurerCard | None,
) -> None:
    """Write an exam's page. Without a card, all of it was measured from labels.

    Raises:
        InputError: The path holds something other than such a page.
    """
    if path.exists() and not (path.is_file() and _MARK in path.read_bytes()[:300]):
        raise InputError(f"{path}: exists, and is not an exam's page. Name another with --out.")
    sides = {side: _side(hips[side]) if side in hips else None for side in SIDES}
    write_text(
        path,
        render(
            "coxa.clinic",
            "exam.html",
            title=title,
            sides=sides,
            age_days=age.days,
            card=card,
            written=time.strftime("%Y-%m-%d"),
            key=_key(hips),
        ),
    )


def _key(hips: Mapping[str, ExaminedHip]) -> dict[str, Colour]:
    """Return the colour of each outline and line that the pictures show."""
    shown = [hip.shown for hip in hips.values()]
    outlined = {name for view in shown for name, mask in view.masks.items() if mask.any()}
    key = {
        name.replace("_", " "): own.colour for name, own in STRUCTURES.items() if name in outlined
    }
    key |= dict(list(LINES.items())[: max((len(view.sketch.lines) for view in shown), default=0)])
    return key | ({"fitted head": FIT_COLOUR} if any(view.sketch.head for view in shown) else {})


def _side(hip: ExaminedHip) -> dict[str, Any]:
    summary, best = hip.summary, hip.shown
    plane = best.result.plane_slice
    overlay = draw_panel(best.image, best.affine, best.masks, "", best.sketch, plane=plane)
    figures = [Figure("The scan that is nearest to the verdict", overlay, is_photo=True)]
    if best.sketch.surface is not None and best.sketch.head is not None:
        surfaces = draw_surfaces(best.sketch.surface, best.sketch.head)
        figures.append(Figure("The fitted bone and femoral head, from two sides", surfaces))

    rows = [
        (MEASURES[name].label, cell(getattr(summary, name), 1), cell(getattr(summary, interval), 1))
        for name, interval in INTERVALS.items()
    ]
    rows += [
        (f"{MEASURES[name].label}, in the standard plane", cell(value, 1), "")
        for name in INTERVALS
        if (value := getattr(summary, f"plane_{name}", None)) is not None
    ]
    unit = "sweep" if best.image.ndim == 3 else "frame"
    used = len(summary.frames) if summary.status == "ok" else 0
    verdict, tone = _verdict(hip)
    return {
        "verdict": verdict,
        "tone": tone,
        "rows": rows * (summary.status == "ok"),
        "basis": f"From {used} of {hip.views} {unit}{'s' * (hip.views > 1)}"
        f"{f', {hip.labelled} of them measured from labels' * bool(hip.labelled)}; "
        f"adequacy {cell(summary.adequacy)}.",
        "reasons": summary.reasons,
        "figures": figures,
    }


def _verdict(hip: ExaminedHip) -> tuple[str, str]:
    summary = hip.summary
    if summary.status != "ok":
        return "Not measured", "none"
    if summary.graf_type is None:
        if summary.decentred:
            return "Decentred: no Graf type", "abnormal"
        return "Possibly decentred: no Graf type", "open"
    types = summary.borderline or (summary.graf_type,)
    are_normal = {name in NORMAL_TYPES for name in types}
    tone = "open" if len(are_normal) > 1 else "normal" if are_normal.pop() else "abnormal"
    return f"{'Borderline: ' * (len(types) > 1)}Graf {' or '.join(types)}", tone
