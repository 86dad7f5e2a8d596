"""A standing radiograph of one simulated patient's legs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage

from coxa.core.arrays import Array, Floats, Mask
from coxa.core.scan import Scan
from coxa.core.structures import SIDES
from coxa.io.nrrd import write_segmentation
from coxa.io.radiographs import write_radiograph
from coxa.legs.structures import LEG_BONES
from coxa.settings.cohort import Cohort
from coxa.simulate.legs import projection
from coxa.simulate.legs.anatomy import Leg, draw_legs

_ONE_LEG_SHARE = 0.15
_FLESH_LOSS, _BONE_LOSS = 0.018, 0.022  # a millimetre
_WHITE = 4095


@dataclass(frozen=True, eq=False)
class Radiograph:
    """A picture whose spacing is that in the patient, its labels, and a row for each leg."""

    scan: Scan
    magnification: float
    labels: dict[str, Mask]
    rows: list[dict[str, Any]]


def simulate_radiograph(cohort: Cohort, seed: int, number: int) -> Radiograph:
    """Return a patient's radiograph, which depends on the seed and their number alone."""
    rng = np.random.default_rng([seed, number])
    sway_deg = rng.normal(0, 1.2)
    legs = {
        side: leg.projected(rng.normal(0, 8), rng.uniform(-2, 4) + sign * sway_deg)
        for side, sign, leg in zip(SIDES, (-1, 1), draw_legs(rng), strict=True)
    }
    to_midline = legs["left"].size * rng.uniform(85, 100)
    if rng.random() < _ONE_LEG_SHARE:
        del legs[str(rng.choice(SIDES))]
    fault = str(rng.choice(["hip_cut", "ankle_cut"])) if rng.random() < cohort.inadequate else None
    x, y, pixel_mm = _draw_field(rng, legs, to_midline, fault, cohort.pixel_mm)

    floor = max(leg.points["ankle_centre"][1] for leg in legs.values())
    bone: Floats = np.zeros((len(y), len(x)), np.float32)
    soft, rows = bone.copy(), []
    labels = {f"{side}_{name}": bone > 0 for side in SIDES for name in LEG_BONES}
    for side, leg in legs.items():
        drop = float(floor - leg.points["ankle_centre"][1])  # both feet are on the floor
        rays = projection.Rays((x if side == "left" else -x) - np.float32(to_midline), y - drop)
        parts = projection.labelled_bones(leg, rays)
        labels |= {f"{side}_{name}": part > 0 for name, part in parts.items()}
        bone += sum(parts[name] for name in ("femur", "tibia", "talus"))
        bone += projection.other_bones(leg, rays, to_midline)
        soft = (soft**4 + projection.flesh(leg, rays) ** 4) ** 0.25
        row = {"patient_id": f"S{seed}-{number + 1:03}", "side": side}
        rows.append(row | {"adequacy": "no" if fault else "yes", "fault": fault, **leg.truth()})
    scan = Scan(
        _expose(rng, bone, soft, pixel_mm)[None], "frames", np.diag([pixel_mm] * 2 + [1, 1])
    )
    masks = {name: mask[None] for name, mask in labels.items()}
    return Radiograph(scan, round(rng.uniform(1.03, 1.15), 3), masks, rows)


def write_patient(folder: Path, cohort: Cohort, seed: int, number: int) -> list[dict[str, Any]]:
    """Write a radiograph and its labels, and return their rows of the study table."""
    picture = simulate_radiograph(cohort, seed, number)
    name = picture.rows[0]["patient_id"]
    files = {"scan": f"scans/{name}.dcm", "labels": f"labels/{name}.seg.nrrd"}
    stored = write_radiograph(folder / files["scan"], picture.scan, picture.magnification)
    write_segmentation(folder / files["labels"], picture.labels, stored)
    return [row | files for row in picture.rows]


def _draw_field(
    rng: np.random.Generator, legs: dict[str, Leg], to_midline: float, fault: str | None, mm: float
) -> tuple[Floats, Floats, float]:
    """Return each column's x from the body's midline, each row's y, and the pixels' size."""
    places = np.concatenate(
        [
            (np.array(list(leg.points.values())) + np.array([to_midline, 0]))
            * [1 if side == "left" else -1, 1]
            for side, leg in legs.items()
        ]
    )
    left, right = (
        places[:, 0].min() - rng.uniform(50, 100),
        places[:, 0].max() + rng.uniform(50, 100),
    )
    top, bottom = -rng.uniform(45, 190), places[:, 1].max() + rng.uniform(25, 110)
    if fault == "hip_cut":
        top = rng.uniform(60, 200)
    elif fault == "ankle_cut":
        bottom = places[:, 1].max() - rng.uniform(40, 200)
    pixel_mm = round(mm * rng.uniform(0.85, 1.15), 4)
    x, y = (
        np.arange(low, high, pixel_mm, dtype=np.float32)
        for low, high in ((left, right), (top, bottom))
    )
    return x, y, pixel_mm


def _expose(rng: np.random.Generator, bone: Floats, soft: Floats, pixel_mm: float) -> Array:
    """Return 12-bit grey values, with bone bright."""

    def blurred(values: Floats, mm: float) -> Floats:
        return ndimage.uniform_filter(values, 2 * round(mm / pixel_mm) + 1)

    def noise() -> Floats:
        return rng.standard_normal(bone.shape, np.float32)

    trabeculae = 1 + rng.uniform(0.05, 0.3) * blurred(noise(), 0.8)
    loss = _FLESH_LOSS * soft + _BONE_LOSS * rng.uniform(0.6, 1.4) * bone * trabeculae
    if rng.random() < 0.4:  # a ruler of metal marks
        column, step = rng.integers(bone.shape[1]), 10 / pixel_mm
        loss[
            np.arange(0, len(loss) - 1, step).round().astype(int), column : column + round(step)
        ] += 1.5
    passed = np.exp(-ndimage.gaussian_filter(loss, rng.uniform(0.3, 0.7) / pixel_mm))
    passed += np.float32(rng.uniform(0.002, 0.02)) + rng.uniform(0, 0.04) * blurred(passed, 30)
    passed += noise() * np.sqrt(passed / 10 ** rng.uniform(3.5, 5.3))

    shown = -np.log(np.maximum(passed, 1e-3))
    shown -= rng.uniform(0, 0.6) * blurred(shown, 25)  # as a console evens out thick and thin parts
    for seam in rng.integers(len(shown), size=2):  # where exposures were stitched
        shown[seam:] *= rng.uniform(0.93, 1.07)
    black, white = np.quantile(
        shown[::8, ::8], [rng.uniform(0, 0.25), rng.uniform(0.99, 1)]
    ).tolist()
    grey = np.clip((shown - black) / (white - black), 0, 1) ** rng.uniform(0.7, 1.7)
    return (_WHITE * grey).astype(np.uint16)
