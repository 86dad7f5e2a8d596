"""One frame of a hip: in Graf's standard plane, or in one of the ways of missing it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from coxa.core.arrays import Array, Floats, Mask
from coxa.core.structures import FEMORAL_HEAD
from coxa.hip import structures as names
from coxa.simulate.hip.frames import curves
from coxa.simulate.hip.frames.coronal import Showing, paint_coronal
from coxa.simulate.hip.frames.hip import Hip
from coxa.simulate.hip.frames.other_views import paint_drawing, paint_no_hip, paint_transverse
from coxa.simulate.hip.frames.painter import Painter, View
from coxa.simulate.hip.frames.scanner import scan
from coxa.simulate.hip.frames.screen import field_shape, on_screen
from coxa.simulate.hip.frames.silhouette import off_centre

MILD_FAULTS = ("no_labrum", "no_labrum", "no_labrum", "tilted_ilium")
FAULTS = (
    *("ilium_cut", "tilted_ilium"),
    *("no_lower_limb", "off_plane", "transverse") * 3,
    *("no_hip",) * 4,
)
# Where labels overlap, the earlier one wins.
_LABELS = (
    names.PELVIS, names.LABRUM, names.CHONDRO_OSSEOUS_BORDER, FEMORAL_HEAD,
    names.SYNOVIAL_FOLD, names.JOINT_CAPSULE, names.CARTILAGE_ROOF,
)  # fmt: skip
_MIRRORED_SHARE = 0.2  # of frames have the cranial end on the right
_MIN_VISIBLE_GREY = 0.05
_MAX_RESCANS = 5
_DRAWN_SHARE = 0.35  # of the pictures of no hip are no ultrasound either
_SEATED_HEAD = np.array([1.1, 0.2])


@dataclass(frozen=True, eq=False)
class Frame:
    """A simulated screen, with its truth.

    Attributes:
        landmarks: The pixels (x, y) of those of Graf's points that the plane has.
        head_points: Pixels on the head's outline; none if there is no hip.
    """

    image: Array
    pixel_mm: float
    labels: dict[str, Mask]
    landmarks: dict[str, Floats]
    head_points: Floats


def draw_frame(rng: Generator, hip: Hip, fault: str | None = None, severity: float = 0.0) -> Frame:
    """Return a frame with one of `FAULTS`, if any, at a severity from 0 (barely) to 1."""
    is_coronal = fault not in ("transverse", "no_hip")
    hip, showing = _section(
        rng, hip if is_coronal else replace(hip, head=_SEATED_HEAD), fault, severity
    )
    view = _draw_view(rng, hip, fault, severity)
    painter, points = Painter(rng, view), {}
    if is_coronal:
        paint_coronal(painter, hip, showing)
        points = hip.bone.landmarks() | {"labrum": hip.labrum}
    elif fault == "transverse":
        paint_transverse(painter, hip.head, hip.nucleus)
    else:
        paint_no_hip(painter)

    grey, field = scan(painter), field_shape(rng, view)
    if fault == "no_hip" and rng.random() < _DRAWN_SHARE:
        grey = paint_drawing(painter)
    if is_coronal:
        # A dark preset can hide what was painted. Labels must not ask for what does not show.
        for _ in range(_MAX_RESCANS):
            if showing.roof < 1 or _shows(grey, view, hip.bone.roof[-15:]):
                break
            grey = scan(painter)
        if showing.roof < 1:
            del points["lower_limb"], points["bony_rim"], points["turning_point"]
        if not (showing.labrum and _shows(grey, view, hip.labrum[None])):
            del points["labrum"]
            painter.labels.pop(names.LABRUM, None)
    image, margins = on_screen(rng, grey, field, view, view.origin, hip.bone.alpha_deg)
    labels, free = {}, field
    for name in _LABELS:
        own = painter.labels.get(name, False) & free
        labels[name], free = np.pad(own, margins), free & ~own

    is_mirrored = rng.random() < _MIRRORED_SHARE

    def on_picture(anatomy: Floats) -> Floats:
        pixels = view.place(anatomy) + np.array([margins[1][0], margins[0][0]])
        return pixels * [-1, 1] + [image.shape[1] - 1, 0] if is_mirrored else pixels

    columns = slice(None, None, -1 if is_mirrored else 1)
    outline = on_picture(curves.arc(hip.head, 1, 150, 330)[::4])
    return Frame(
        image[:, columns],
        hip.radius_mm / view.scale,
        {name: mask[:, columns] for name, mask in labels.items()},
        {name: on_picture(point) for name, point in points.items()},
        outline[: 0 if fault == "no_hip" else None],
    )


def _shows(grey: Floats, view: View, points: Floats) -> bool:
    columns, rows = view.place(points).round().astype(int).clip(0, np.array(view.shape[::-1]) - 1).T
    return bool(grey[rows, columns].mean() > _MIN_VISIBLE_GREY)


def _section(rng: Generator, hip: Hip, fault: str | None, severity: float) -> tuple[Hip, Showing]:
    match fault:
        case "no_labrum":
            return hip, Showing(labrum=False)
        case "no_lower_limb":
            return hip, Showing(0.62 - 0.45 * severity, rng.random() < 0.6, rng.random() < 0.3)
        case "off_plane":
            roof = 1.0 if rng.random() < 0.5 else rng.uniform(0.1, 0.6)
            showing = Showing(roof, rng.random() < 0.6, roof < 1 and rng.random() < 0.5)
            return replace(hip, bone=off_centre(rng, hip.bone, severity)), showing
    return hip, Showing()


def _draw_view(rng: Generator, hip: Hip, fault: str | None, severity: float) -> View:
    tilt_deg = float(np.clip(rng.normal(0, 4), -12, 12))
    if fault == "tilted_ilium":
        tilt_deg = rng.choice([-1, 1]) * (13 + 22 * severity)
    cranial = 0.65 - 0.45 * severity if fault == "ilium_cut" else rng.uniform(0.75, 3.1)
    fan = rng.uniform(0.03, 0.16) if rng.random() < 0.25 else 0.0
    cranial += (3 * fan + 0.6 * max(1 - hip.head[0], 0)) * (fault != "ilium_cut")

    x, y = hip.head @ curves.direction([tilt_deg, tilt_deg + 90])
    above = max(1 - y, 0.6) + rng.uniform(0.5, 2)
    extent = np.array([above + rng.uniform(1.6, 3.6), cranial + max(x, 0.8) + rng.uniform(0.8, 3)])
    # A whole number of tenths of a micrometre in a pixel, so that the table holds it exactly.
    scale = hip.radius_mm / round(hip.radius_mm / rng.uniform(35, 50), 4)
    rows, columns = (scale * extent).astype(int).tolist()
    return View((rows, columns), scale * np.array([cranial, above]), scale, tilt_deg, fan / scale)
