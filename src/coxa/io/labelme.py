"""Shapes drawn in labelme, on an upright still."""

import base64
import io
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from coxa.core.arrays import Floats, Mask
from coxa.core.errors import InputError
from coxa.core.scan import Scan
from coxa.io.guards import read_text, reading
from coxa.io.vocabulary import canonical_name

_POINT_KINDS = ("point", "points")
_LINE_WIDTH_PX = 3
_BACKGROUND = "_background_"


@dataclass(frozen=True, eq=False)
class _Shape:
    name: str
    kind: str
    points: Floats
    png: str | None  # in base64, of a shape of kind `mask`


def read_labelme_masks(path: Path, scan: Scan) -> dict[str, Mask]:
    """Return each named outline, filled, and each line as a thin contour.

    A shape called `_background_` erases what was drawn before it.
    """
    masks: dict[str, Mask] = {}
    with reading(path, "labelme JSON"):
        for shape in _shapes(path, scan):
            if shape.kind in _POINT_KINDS:
                continue
            canvas = Image.new("1", scan.array.shape[:0:-1])
            _draw(path, canvas, shape)
            drawn = np.array(canvas)[None]
            if shape.name == _BACKGROUND:
                masks = {name: mask & ~drawn for name, mask in masks.items()}
            else:
                masks[shape.name] = masks.get(shape.name, False) | drawn
    return masks


def read_labelme_points(path: Path, scan: Scan) -> list[tuple[str, Floats]]:
    """Return each named point as an (x, y, 0) index."""
    with reading(path, "labelme JSON"):
        return [
            (shape.name, np.append(point, 0.0))
            for shape in _shapes(path, scan)
            if shape.kind in _POINT_KINDS
            for point in shape.points
        ]


def _shapes(path: Path, scan: Scan) -> list[_Shape]:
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
        _Shape(
            canonical_name(shape["label"]),
            shape.get("shape_type") or "polygon",
            np.array(shape["points"], float).reshape(-1, 2),
            shape.get("mask"),
        )
        for shape in document["shapes"]
    ]
    if not all(np.abs(shape.points).max() < 10 * max(rows, columns) for shape in shapes):
        raise InputError(f"{path}: has a shape far outside its picture. Draw it again.")
    return shapes


def _draw(path: Path, canvas: Image.Image, shape: _Shape) -> None:
    pen, kind, points = ImageDraw.Draw(canvas), shape.kind, shape.points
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
        case "mask" if shape.png:
            patch = Image.open(io.BytesIO(base64.b64decode(shape.png)), formats=["PNG"])
            if np.abs(np.ptp(points, axis=0) + 1 - patch.size).max() > 2:
                raise InputError(f"{path}: has a mask that does not fill its box. Draw it again.")
            left, top = points.min(axis=0).astype(int).tolist()  # truncated, as labelme does
            canvas.paste(1, (left, top), Image.fromarray(np.asarray(patch.convert("L")) > 0))
        case _:
            raise InputError(f"{path}: has a shape of kind {kind!r}. Draw it as a polygon.")
