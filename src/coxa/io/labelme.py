"""Shapes drawn in labelme, on an upright still."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from coxa.core.arrays import Floats, Mask
from coxa.core.scan import Scan
from coxa.core.structures import canonical_name
from coxa.errors import InputError
from coxa.io.guards import read_text, reading

_POINT_KINDS = ("point", "points")
_LINE_WIDTH_PX = 3


def read_labelme_masks(path: Path, scan: Scan) -> dict[str, Mask]:
    """Return each named outline, filled, and each line as a thin contour."""
    canvases: dict[str, Image.Image] = {}
    with reading(path, "labelme JSON"):
        for name, kind, points in _shapes(path, scan):
            if kind not in _POINT_KINDS:
                canvas = canvases.setdefault(name, Image.new("1", scan.array.shape[:0:-1]))
                _draw(path, ImageDraw.Draw(canvas), kind, points)
    return {name: np.array(canvas)[None] for name, canvas in canvases.items()}


def read_labelme_points(path: Path, scan: Scan) -> list[tuple[str, Floats]]:
    """Return each named point as an (x, y, 0) index."""
    with reading(path, "labelme JSON"):
        return [
            (name, np.append(point, 0.0))
            for name, kind, points in _shapes(path, scan)
            if kind in _POINT_KINDS
            for point in points
        ]


def _shapes(path: Path, scan: Scan) -> list[tuple[str, str, Floats]]:
    document: dict[str, Any] = json.loads(read_text(path))
    if "shapes" not in document:
        raise InputError(f"{path}: holds no labelme shapes. Give a mask or a labelme file.")
    frames, rows, columns = scan.array.shape
    drawn_on = (document.get("imageWidth", columns), document.get("imageHeight", rows), 1)
    if drawn_on != (columns, rows, frames):
        raise InputError(
            f"{path}: was drawn on a picture of size {drawn_on}, but {scan.name} has size "
            f"{(columns, rows, frames)} (columns, rows, frames). Give this scan's own labels."
        )
    shapes = [
        (
            canonical_name(shape["label"]),
            shape.get("shape_type") or "polygon",
            np.array(shape["points"], float).reshape(-1, 2),
        )
        for shape in document["shapes"]
    ]
    if not all(np.abs(points).max() < 10 * max(rows, columns) for *_, points in shapes):
        raise InputError(f"{path}: has a shape far outside its picture. Draw it again.")
    return shapes


def _draw(path: Path, pen: ImageDraw.ImageDraw, kind: str, points: Floats) -> None:
    corners = [(round(x), round(y)) for x, y in points.tolist()]
    match kind:
        case "polygon":
            pen.polygon(corners, fill=1)
        case "rectangle":
            pen.rectangle([*np.min(corners, axis=0), *np.max(corners, axis=0)], fill=1)
        case "circle":
            pen.circle(corners[0], math.dist(*points), fill=1)
        case "line" | "linestrip":
            pen.line(corners, fill=1, width=_LINE_WIDTH_PX)
        case _:
            raise InputError(f"{path}: has a shape of kind {kind!r}. Draw it as a polygon.")
