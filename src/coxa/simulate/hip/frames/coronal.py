"""The coronal section of a hip."""

from dataclasses import dataclass

import numpy as np

from coxa.core.arrays import Floats
from coxa.hip.structures import CARTILAGE_ROOF, JOINT_CAPSULE, LABRUM, SYNOVIAL_FOLD
from coxa.simulate.hip.frames import curves, femur, pelvis
from coxa.simulate.hip.frames.hip import Hip
from coxa.simulate.hip.frames.muscles import paint_muscles
from coxa.simulate.hip.frames.painter import Painter


@dataclass(frozen=True)
class Showing:
    """What a plane shows.

    Attributes:
        roof: The share of the bony roof's length.
        neck: Whether the ossified neck takes the head's place.
    """

    roof: float = 1.0
    labrum: bool = True
    neck: bool = False


def paint_coronal(painter: Painter, hip: Hip, showing: Showing) -> None:
    rng, head, bone = painter.rng, hip.head, hip.bone
    is_extended = rng.random() < 0.55
    fold_deg = rng.uniform(285, 315) if is_extended else rng.uniform(295, 350)
    perichondrium, capsule = _cover(painter, hip, fold_deg)
    thickness = rng.uniform(0.06, 0.22)
    trochanter = head + rng.uniform([1.05, -0.85], [1.6, -0.35])
    radii = rng.uniform([0.55, 0.4], [1, 0.65])

    floor = [bone.ilium[::4], np.vstack([perichondrium[::3], capsule]) - [0, thickness]]
    if is_extended:
        floor.append(curves.arc(trochanter, radii + 0.05, 200, 330))
    paint_muscles(painter, np.vstack(floor))

    cartilage = rng.uniform(0, 0.27)
    limb = bone.path[-1]
    socket = head if hip.seating in ("centred", "D") else limb + np.array([0.7, -0.75])
    triradiate = curves.blob(
        rng, limb + np.array([0.5, 0.25]), rng.uniform([0.6, 0.4], [1, 0.7]), 25
    )
    painter.fill(triradiate, cartilage * rng.uniform(0.3, 1), 0.1)
    roof = np.vstack([perichondrium, hip.labrum, head, limb, bone.roof[::-3]])
    is_echogenic = hip.seating in ("III", "IV") and rng.random() < 0.4
    painter.fill(roof, rng.uniform(0.2, 0.4) if is_echogenic else cartilage * rng.uniform(0.4, 1.2))
    painter.label(CARTILAGE_ROOF, roof)
    if is_extended or rng.random() < 0.3:
        femur.paint_cartilage(painter, trochanter, radii, cartilage * rng.uniform(0.5, 1.2))
        neck = curves.blob(rng, head + np.array([0.9, -0.1]), [0.65, 0.6])
        painter.fill(neck, cartilage, 0.06)
        tendon = curves.arc(trochanter, radii + 0.04, rng.uniform(215, 260), 335)
        painter.sheet(tendon, rng.uniform(0.2, 0.7, 3), rng.uniform(0.04, 0.14))
    else:
        _paint_flexed_side(painter, head)
    pelvis.paint_floor(painter, limb, socket)
    femur.paint_head(painter, head, cartilage)

    _paint_cover(painter, hip, perichondrium, capsule, thickness, showing)
    if is_extended and rng.random() < 0.8:
        fold = curves.blob(
            rng, capsule[-1], rng.uniform([0.12, 0.07], [0.28, 0.16]), rng.normal(0, 25)
        )
        painter.fill(fold, rng.uniform(0.4, 0.8) + 0.07 * painter.noise(0.15, 0.05), 0.03)
        painter.label(SYNOVIAL_FOLD, fold)
    pelvis.paint_ilium(painter, bone, showing.roof)
    if showing.neck:
        femur.paint_neck(painter, head)
        return
    if hip.nucleus and head[0] - hip.nucleus > limb[0] + 0.15:
        femur.paint_nucleus(painter, head, hip.nucleus)
    if rng.random() < (0.88 if is_extended else 0.15):
        femur.paint_border(painter, head, is_extended)


def _cover(painter: Painter, hip: Hip, fold_deg: float) -> tuple[Floats, Floats]:
    """Return the perichondrium, from the ilium to the labrum, and the capsule from there on."""
    rng, head = painter.rng, hip.head
    meets_deg = max(hip.labrum_deg, rng.uniform(175, 200))
    meets = head + rng.uniform(1.17, 1.27) * curves.direction(meets_deg)
    above = rng.uniform(0.2, 0.85) + max(-meets[0], 0) * rng.uniform(1, 1.5)
    origin = hip.bone.on_ilium(min(above, 3.5))
    sag = rng.uniform(0.5, 1) if hip.seating == "IV" else rng.uniform(-0.05, 0.55)
    middle = (origin + meets) / 2
    middle[1] += sag * (origin[1] - middle[1])
    capsule = curves.arc(head, 1, meets_deg, max(fold_deg, meets_deg + 30))
    clearance = curves.stretched([np.linalg.norm(meets - head), 1.07, 1.03, 1.05], len(capsule))
    capsule = head + (capsule - head) * clearance[:, None]
    return curves.rounded(origin, middle, meets), capsule


def _paint_cover(
    painter: Painter,
    hip: Hip,
    perichondrium: Floats,
    capsule: Floats,
    thickness: float,
    showing: Showing,
) -> None:
    rng = painter.rng
    level = rng.uniform(0.3, 0.75) * (1 if showing.labrum else rng.uniform(0.3, 1))
    gap = rng.uniform(0.35, 1)  # the perichondrium thins just before the labrum
    levels = level * np.array([rng.uniform(0.9, 1.3), rng.uniform(0.8, 1.2), gap, 0.9])
    widths = rng.uniform([0.04, 0.06, 0.05], [0.14, 0.24, 0.2])
    painter.sheet(perichondrium, levels, widths, -0.3, is_specular=False)
    painter.sheet(
        capsule, level * rng.uniform(0.7, 1.2, 4), thickness * rng.uniform(0.7, 1.2, 3), -0.45
    )
    is_merged = showing.labrum and hip.seating != "IV" and rng.random() < 0.55
    if is_merged:  # the perichondrium, the labrum and the capsule often show as one spindle
        spindle = curves.rounded(perichondrium[len(perichondrium) // 4], hip.labrum, capsule[2:6])
        widths = rng.uniform([0.05, 0.14, 0.18, 0.06], [0.14, 0.3, 0.36, 0.2])
        painter.sheet(spindle, level * rng.uniform(0.6, 1, 4), widths, -0.1, is_specular=False)
    if level > 0.3:
        painter.label(JOINT_CAPSULE, curves.ribbon(capsule, -max(thickness, 0.13)))

    # The rectus tendon and the septa leave the ilium at a shallow angle, and blur its outline.
    for _ in range(rng.choice(4, p=[0.15, 0.4, 0.3, 0.15])):
        origin = hip.bone.on_ilium(rng.uniform(0.6, 2.8)) - [0, rng.uniform(0.02, 0.12)]
        lift = np.array([-0.4, -1]) * rng.uniform(0.05, 0.45)
        middle, end = perichondrium[len(perichondrium) // 3], capsule[rng.integers(3)]
        origin[0] = min(origin[0], middle[0] - 0.4)
        tendon = curves.rounded(origin, middle + lift * rng.uniform(0.2, 1), end + lift)
        levels = rng.uniform(0.45, 0.95) * rng.uniform([0.7, 0.8, 0.4, 0.2], 1.05)
        painter.sheet(tendon, levels, rng.uniform(0.03, 0.14, 3), -0.2)
    if rng.random() < 0.4:  # fat and fibres, heaped on the bone just above the rim
        first = rng.integers(30, 110)
        heap = hip.bone.ilium[-first : -rng.integers(1, 15)]
        widths = rng.uniform([0.02, 0.06, 0.1], [0.08, 0.2, 0.34])
        painter.sheet(heap, rng.uniform(0.35, 0.75, 3), widths, -0.55, 0.18)
    if showing.labrum:
        _paint_labrum(painter, hip, max(level * rng.uniform(0.85, 1.1 if is_merged else 1.3), 0.36))


def _paint_labrum(painter: Painter, hip: Hip, level: float) -> None:
    """Paint a triangle that rests on the head, with its tip pointing round it."""
    rng = painter.rng
    length, width = rng.uniform(0.26, 0.5), rng.uniform(0.16, 0.28)
    corners = np.array([[-length / 3, -width / 2], [-length / 3, width / 2], [2 * length / 3, 0]])
    turn_deg = hip.labrum_deg + 90 + rng.normal(5, 10)
    outline = hip.labrum + corners @ curves.direction([turn_deg, turn_deg + 90])
    painter.fill(outline, level + 0.05 * painter.noise(0.1, 0.06), rng.uniform(0.01, 0.06))
    painter.label(LABRUM, outline)


def _paint_flexed_side(painter: Painter, head: Floats) -> None:
    """With the hip flexed the femur is out of the plane: tendons and fat lie caudal of the head."""
    rng = painter.rng
    for _ in range(rng.integers(4)):
        centre = head + rng.uniform(1.2, 2.1) * curves.direction(rng.uniform(-55, 25))
        outline = curves.blob(rng, centre, rng.uniform(0.12, 0.55, 2), rng.uniform(0, 180))
        painter.fill(outline, rng.uniform(0.05, 0.7) + 0.08 * painter.noise(0.15, 0.06), 0.07)
    if rng.random() < 0.6:  # the shadow of the head's edge
        edge = head + rng.uniform([0.7, -0.7], [1, -0.1])
        painter.shadow(
            np.array([edge, edge + np.array([rng.uniform(0.2, 0.9), 0.4])]), rng.uniform(0.2, 0.7)
        )
