"""Simulated studies, shaped as in the thesis: infant, hip, exam, sweep."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from coxa.core.arrays import Floats, Mask
from coxa.core.scan import Scan
from coxa.core.structures import FEMORAL_HEAD
from coxa.io.files import new_folder
from coxa.io.nrrd import write_segmentation, write_volume
from coxa.io.pictures import write_picture
from coxa.io.points import write_points
from coxa.io.tables import write_csv
from coxa.progress import track
from coxa.settings.cohort import Cohort
from coxa.simulate.echo import draw_scanner, render
from coxa.simulate.hip import Hip, draw_hip
from coxa.simulate.probe import FAULTS, Field, Pose, leave_plane, place_probe, settle, spoil
from coxa.simulate.tissue import Body

_VOLUME_EXTENT_MM = (42.0, 35.0, 28.0)
_FRAME_SIZE = (512, 384, 1)
_SEVERITY = {"maybe": (0.0, 0.25), "no": (0.45, 1.0)}


@dataclass(frozen=True, eq=False)
class Sweep:
    """One simulated scan, with its labels and its row of the study table."""

    scan: Scan
    labels: dict[str, Mask]
    head_points: Floats
    row: dict[str, Any]


def simulate_infant(cohort: Cohort, seed: int, number: int) -> Iterator[Sweep]:
    """Yield every sweep of one infant, which depends on the seed and its number alone."""
    rng = np.random.default_rng([seed, number])
    age_days = int(rng.integers(2, 180))
    usual_alpha = rng.normal(64, 4.5) if rng.random() < 0.55 else rng.uniform(38, 60)
    scanner = draw_scanner(rng)
    field = _draw_field(rng, cohort)
    is_volume = cohort.kind == "volumes"
    for side in ("left", "right"):
        hip = draw_hip(rng, age_days, float(np.clip(usual_alpha + rng.normal(0, 3.5), 35, 76)))
        body = Body(hip)
        for exam in range(1, cohort.exams + 1):
            held = place_probe(rng, hip, field)
            for sweep in range(1, cohort.sweeps + 1):
                pose, adequacy, fault = _draw_sweep(rng, cohort, held, hip, field)
                tissue = body.seen_from(pose, field)
                scan = Scan(
                    render(rng, tissue, scanner, field),
                    "volume" if is_volume else "frames",
                    np.diag([*field.spacing, 1.0]),
                )
                row = {
                    "patient_id": f"S{seed}-{number + 1:03}",
                    "side": side,
                    "exam": exam,
                    "sweep": sweep,
                    "age_days": age_days,
                    "adequacy": adequacy,
                    "fault": fault,
                    **hip.truth(3 if is_volume else 2),
                }
                yield Sweep(scan, tissue.labels, _head_points(rng, hip, pose, field), row)


def write_cohort(folder: Path, cohort: Cohort, seed: int) -> int:
    """Write scans, labels and `study.csv` into a new folder, and return the number of scans."""
    with new_folder(folder) as staging, ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        infants = pool.map(partial(_write_infant, staging, cohort, seed), range(cohort.patients))
        try:
            rows = [
                row for infant in track(infants, "Simulating", cohort.patients) for row in infant
            ]
        finally:
            pool.shutdown(cancel_futures=True)
        write_csv(staging / "study.csv", list(rows[0]), rows)
    return len(rows)


def _write_infant(folder: Path, cohort: Cohort, seed: int, number: int) -> list[dict[str, Any]]:
    rows = []
    for sweep in simulate_infant(cohort, seed, number):
        name = "{patient_id}_{side}_e{exam}_s{sweep}".format(**sweep.row)
        files = {"scan": f"scans/{name}.nrrd", "labels": f"labels/{name}.seg.nrrd"}
        labels = dict(sweep.labels)
        if cohort.kind == "volumes":
            write_volume(folder / files["scan"], sweep.scan)
        else:
            files |= {"scan": f"scans/{name}.png", "spacing_mm": f"{sweep.scan.grid[0, 0]:.4f}"}
            write_picture(folder / files["scan"], Image.fromarray(sweep.scan.array[0]))
        if cohort.head_labels == "points":
            del labels[FEMORAL_HEAD]
            files["points"] = f"labels/{name}.mrk.json"
            # A PNG has no header, so other programs place its points in pixels.
            points = sweep.head_points / (1 if cohort.kind == "volumes" else sweep.scan.grid[0, 0])
            named = {f"{FEMORAL_HEAD}-{index + 1}": point for index, point in enumerate(points)}
            write_points(folder / files["points"], named)
        write_segmentation(folder / files["labels"], labels, sweep.scan)
        rows.append(sweep.row | files)
    return rows


def _draw_field(rng: np.random.Generator, cohort: Cohort) -> Field:
    if cohort.kind == "frames":
        pixel_mm = round(rng.uniform(0.088, 0.115), 4)
        return Field(_FRAME_SIZE, (pixel_mm, pixel_mm, 1.0))
    x, y, z = (round(extent / cohort.voxel_mm) for extent in _VOLUME_EXTENT_MM)
    return Field((x, y, z), (cohort.voxel_mm,) * 3)


def _draw_sweep(
    rng: np.random.Generator, cohort: Cohort, held: Pose, hip: Hip, field: Field
) -> tuple[Pose, str, str | None]:
    """Return a sweep's pose, its adequacy and its fault."""
    shares = [1 - cohort.doubtful - cohort.inadequate, cohort.doubtful, cohort.inadequate]
    adequacy = str(rng.choice(["yes", "maybe", "no"], p=shares))
    pose = settle(rng, held) if cohort.kind == "volumes" else place_probe(rng, hip, field)
    if adequacy == "yes":
        return pose, adequacy, None
    severity = rng.uniform(*_SEVERITY[adequacy])
    fault = str(rng.choice(FAULTS if cohort.kind == "volumes" else ["ilium_cut", "off_plane"]))
    if fault == "off_plane":
        return leave_plane(rng, pose, hip, severity), adequacy, fault
    return spoil(rng, pose, hip, field, fault, severity), adequacy, fault


def _head_points(rng: np.random.Generator, hip: Hip, pose: Pose, field: Field) -> Floats:
    """Return points on the head's edge, in a coronal and a transverse slice through its centre.

    As in a real scan, none is out of view, or on the deep side, where the edge does not show.
    """
    turn = np.radians(np.linspace(-50, 230, 15) + rng.normal(0, 2, 15))
    across, up, zero = np.cos(turn), -np.sin(turn), np.zeros_like(turn)
    centre = pose.to_field(hip.head_centre)
    # If the head's centre is out of the sweep, the nearest slice is used.
    offset = np.clip(centre[2], 0, field.extent[2]) - centre[2]
    section = np.sqrt(max(hip.head_radius**2 - offset**2, 1))
    rings = [np.column_stack([section * across, section * up, zero + offset])]
    if field.size[2] > 1:
        rings.append(hip.head_radius * np.column_stack([zero, up, across]))
    points = centre + np.concatenate(rings)
    return points[np.all((points > -1e-6) & (points < field.extent + 1e-6), axis=1)]
