"""Named points: 3D Slicer markups and labelme points."""

import csv
import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from coxa.core.arrays import Floats, transform
from coxa.core.errors import InputError
from coxa.core.scan import Scan
from coxa.io.files import write_json
from coxa.io.guards import read_text, reading
from coxa.io.labelme import read_labelme_points
from coxa.io.placement import placement_of
from coxa.io.vocabulary import LANDMARKS, canonical_name

_SIGNS = {"LPS": (1, 1, 1), "1": (1, 1, 1), "RAS": (-1, -1, 1), "0": (-1, -1, 1)}
_FCSV_COLUMNS = "id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label"
_PLACED = ("defined", "2")  # as .mrk.json and .fcsv spell it
_SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/Resources/"
    "Schema/markups-schema-v1.0.3.json#"
)


def holds_points(path: Path) -> bool:
    """Return whether a label file is of a format that can hold points."""
    return path.suffix.lower() in (".json", ".fcsv")


def is_markups(path: Path) -> bool:
    """Return whether a label file is 3D Slicer's, and so holds points and no masks."""
    with reading(path, "points"):
        return holds_points(path) and (
            path.suffix.lower() == ".fcsv" or "markups" in json.loads(read_text(path))
        )


def read_points(path: str | os.PathLike[str], scan: Scan | None = None) -> dict[str, Floats]:
    """Return {name: (3,) position in LPS mm}.

    labelme's points need the scan that they were drawn on; if it has no calibration, they come
    back in pixels. Points that share a name are numbered: `head`, `head-2`, `head-3`.

    Raises:
        InputError: The file is unreadable, or a landmark is unplaced or placed twice.
    """
    path = Path(path)
    with reading(path, "points"):
        if path.suffix.lower() == ".fcsv":
            found = list(_on_scan(_fcsv(path), scan))
        elif "markups" in (document := json.loads(read_text(path))):
            found = list(_on_scan(_markups(document), scan))
        elif scan is None:
            raise InputError(f"{path}: labelme's points are in pixels. Give their scan too.")
        else:
            affine = np.eye(4) if scan.affine is None else scan.affine
            found = [(name, transform(affine, at)) for name, at in read_labelme_points(path, scan)]

    points: dict[str, Floats] = {}
    counts: dict[str, int] = {}
    for name, position in found:
        is_placed = bool(np.isfinite(position).all())
        if name in LANDMARKS and (name in points or not is_placed):
            fault = "is placed twice" if is_placed else "is not placed"
            raise InputError(f"{path}: the landmark {name} {fault}. Place it once, or delete it.")
        if is_placed:
            counts[name] = counts.get(name, 0) + 1
            points[name if counts[name] == 1 else f"{name}-{counts[name]}"] = position
    return points


def write_points(path: Path, points_mm: Mapping[str, Floats]) -> None:
    """Write points as 3D Slicer markups."""
    control_points = [
        {"label": name, "position": position, "positionStatus": "defined"}
        for name, position in points_mm.items()
    ]
    markup = {"type": "Fiducial", "coordinateSystem": "LPS", "controlPoints": control_points}
    write_json(path, {"@schema": _SCHEMA, "markups": [markup]})


def _on_scan(
    points: Iterator[tuple[str, Floats]], scan: Scan | None
) -> Iterator[tuple[str, Floats]]:
    """Move points from the grid that they were placed on to the scan's calibrated one."""
    found, correction = list(points), np.eye(4)
    if scan is not None:
        placed = np.reshape([at for _, at in found if np.isfinite(at).all()], (-1, 3))
        affine = np.eye(4) if scan.affine is None else scan.affine
        correction = affine @ np.linalg.inv(placement_of(placed, scan))
    return ((canonical_name(name), transform(correction, at)) for name, at in found)


def _markups(document: dict) -> Iterator[tuple[str, Floats]]:
    for markup in document["markups"]:
        signs = _SIGNS[markup.get("coordinateSystem", "LPS").upper()]
        scale = 1e-3 if markup.get("coordinateUnits") == "um" else 1.0
        for point in markup.get("controlPoints", []):
            is_placed = point.get("positionStatus", "defined") in _PLACED
            position = point["position"] if is_placed else [np.nan] * 3
            yield point.get("label", ""), np.array(position, float) * signs * scale


def _fcsv(path: Path) -> Iterator[tuple[str, Floats]]:
    text = read_text(path)
    notes = dict(re.findall(r"^#\s*(\w+)\s*=\s*(.*?)\s*$", text, re.MULTILINE))
    signs = _SIGNS[notes.get("CoordinateSystem", "RAS").upper()]
    columns = notes.get("columns", _FCSV_COLUMNS).split(",")
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
    for cells in csv.reader(lines):
        row = dict(zip(columns, cells, strict=False))
        # Slicer 5 writes the point's status after the declared columns.
        is_placed = (cells[14:15] or ["2"])[0] in _PLACED
        position = [row["x"], row["y"], row["z"]] if is_placed else [np.nan] * 3
        yield row["label"], np.array(position, float) * signs
