"""The page of one exam: one HTML file that needs no other, and prints on one sheet."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from coxa.anatomy.graf import NORMAL_TYPES, Age
from coxa.core.structures import SIDES
from coxa.errors import InputError
from coxa.inference.card import MeasurerCard
from coxa.io.files import write_text
from coxa.measurement.exam import ExaminedHip
from coxa.measurement.result import INTERVALS
from coxa.report.blocks import MEASURE_LABELS, Figure, cell, render
from coxa.report.overlay import draw_panel
from coxa.report.surfaces import draw_surfaces

_MARK = b'<meta name="generator" content="coxa exam">'


def write_exam(
    path: Path,
    title: str,
    hips: Mapping[str, ExaminedHip],
    age: Age,
    card: MeasurerCard,
) -> None:
    """Raises:
    InputError: The path holds something other than such a page.
    """
    if path.exists() and not (path.is_file() and _MARK in path.read_bytes()[:300]):
        raise InputError(f"{path}: exists, and is not an exam's page. Name another with --out.")
    sides = {side: _side(hips[side], card) if side in hips else None for side in SIDES}
    write_text(path, render("exam.html", title=title, sides=sides, age_days=age.days, card=card))


def _side(hip: ExaminedHip, card: MeasurerCard) -> dict[str, Any]:
    summary, best = hip.summary, hip.best
    plane = best.result.plane_slice
    overlay = draw_panel(best.image, best.grid, best.masks, "", best.sketch, plane=plane)
    figures = [Figure("The scan that scored best", overlay, is_photo=True)]
    if best.sketch.surface is not None and best.sketch.head is not None:
        surfaces = draw_surfaces(best.sketch.surface, best.sketch.head)
        figures.append(Figure("The fitted bone and femoral head, from two sides", surfaces))

    rows = [
        (MEASURE_LABELS[name], cell(getattr(summary, name), 1), cell(getattr(summary, interval), 1))
        for name, interval in INTERVALS.items()
    ]
    rows += [
        (f"{MEASURE_LABELS[name]}, in the standard plane", cell(value, 1), "")
        for name in INTERVALS
        if (value := getattr(summary, f"plane_{name}", None)) is not None
    ]
    unit = "sweep" if card.kind == "volume" else "frame"
    used = len(summary.frames) if summary.status == "ok" else 0
    verdict, tone = _verdict(hip)
    return {
        "verdict": verdict,
        "tone": tone,
        "rows": rows * (summary.status == "ok"),
        "basis": f"From {used} of {hip.views} {unit}{'s' * (hip.views > 1)}; "
        f"adequacy {cell(summary.adequacy)}.",
        "reasons": summary.reasons,
        "figures": figures,
    }


def _verdict(hip: ExaminedHip) -> tuple[str, str]:
    summary = hip.summary
    if summary.status != "ok":
        return "Not measured", "none"
    if summary.graf_type is None:
        return "Decentred: no Graf type", "abnormal"
    types = summary.borderline or (summary.graf_type,)
    are_normal = {name in NORMAL_TYPES for name in types}
    tone = "open" if len(are_normal) > 1 else "normal" if are_normal.pop() else "abnormal"
    return f"{'Borderline: ' * (len(types) > 1)}Graf {' or '.join(types)}", tone
