"""The femur: its cartilaginous head and trochanter, and the bone in them."""

import numpy as np

from coxa.core.arrays import Floats
from coxa.core.structures import FEMORAL_HEAD
from coxa.hip.structures import CHONDRO_OSSEOUS_BORDER
from coxa.simulate.hip.frames import curves
from coxa.simulate.hip.frames.painter import Painter


def paint_cartilage(painter: Painter, centre: Floats, radii: Floats, level: float) -> None:
    """Paint hyaline cartilage: black, or grey with the specks of its vessels."""
    rng = painter.rng
    shading = level + rng.uniform(0, 0.04) * painter.noise(0.6, 0.4)
    painter.fill(curves.arc(centre, radii, 0, 360), shading, rng.uniform(0.01, 0.05))
    if rng.random() < 0.8:
        count = int(rng.uniform(15, 220) * radii.prod())
        offsets = curves.direction(rng.uniform(0, 360, count)) * rng.random((count, 1)) ** 0.55
        levels = (level + rng.uniform(0.08, 0.3)) * rng.lognormal(-0.35, 0.28, count)
        length = rng.uniform(0.03, 0.11)
        painter.specks(centre + 0.9 * radii * offsets, levels, length, rng.uniform(8, 35))


def paint_head(painter: Painter, centre: Floats, level: float) -> None:
    rng = painter.rng
    paint_cartilage(painter, centre, rng.uniform(0.96, 1.04, 2), level)
    painter.label(FEMORAL_HEAD, curves.arc(centre, 1, 0, 360))
    if rng.random() < 0.3:  # the film of fluid in the joint
        start = rng.uniform(130, 260)
        surface = curves.arc(centre, 1, start, start + rng.uniform(25, 70))
        painter.sheet(surface, [0.1, rng.uniform(0.2, 0.5), 0.1], 0.03)


def paint_nucleus(painter: Painter, head: Floats, radius: float) -> None:
    """Paint the ossific nucleus, of which only the near side shows."""
    rng = painter.rng
    centre = head + rng.normal([0.08, 0], 0.09)
    crescent = curves.arc(centre, radius * rng.uniform(0.85, 1.15, 2), 185, 355)
    painter.shadow(crescent, rng.uniform(0, 0.5) + 0.4 * (radius < 0.2), rng.uniform(0, 0.35), 0.4)
    level = rng.uniform(0.5, 1) * np.array([0.6, 1, 1, 0.6])
    painter.sheet(crescent, level, min(rng.uniform(0.08, 0.25), radius), 0.4, 0.2)


def paint_border(painter: Painter, head: Floats, is_extended: bool) -> None:
    """Paint the chondro-osseous border: whole if the leg is extended, and else as a dome."""
    rng = painter.rng
    if is_extended:
        foot = head + rng.uniform([0.25, -0.25], [0.95, 0.85])
        crest = np.array([foot[0], head[1]]) + rng.uniform([0.45, -0.95], [1.1, -0.35])
        knee = np.array([foot[0], crest[1]]) + rng.uniform([-0.05, 0], [0.35, 0.3])
        shaft = crest + rng.uniform([0.5, -0.15], [1, 0.3])
        end = shaft + 3 * curves.direction(rng.uniform(-5, 50))
        border, seen = curves.rounded(foot, knee, crest, shaft), [shaft, end]
    else:
        centre, radius = head + rng.uniform([0.55, -0.1], [1.3, 0.5]), rng.uniform(0.35, 0.8)
        border = curves.arc(centre, radius, rng.uniform(160, 205), rng.uniform(290, 350))
        seen = [border[-1], border[-1] + [0.05, 0.1]]
    border = border + 0.012 * rng.standard_normal(2) * curves.wobble(rng, len(border), 9)[:, None]
    painter.shadow(np.vstack([border, *seen]), rng.uniform(0, 0.3), rng.uniform(0, 0.35), 0.6)
    level, thickness = rng.uniform(0.42, 1), rng.uniform(0.06, 0.28)
    painter.sheet(border, level * rng.uniform(0.7, 1.1, 4), thickness, 0.3, rng.uniform(0.05, 0.22))
    painter.sheet(np.array(seen), level * np.array([0.9, rng.random(), 0]), thickness, 0.3)
    painter.label(CHONDRO_OSSEOUS_BORDER, curves.ribbon(border, 0.17))


def paint_neck(painter: Painter, head: Floats) -> None:
    """Paint the ossified neck as a plane behind the head cuts it: a dome where the head was."""
    rng = painter.rng
    centre, radius = head + rng.uniform([-0.1, -0.2], [0.6, 0.35]), rng.uniform(0.55, 1)
    dome = curves.arc(centre, [radius, radius * rng.uniform(0.7, 1)], 185, 355)
    painter.shadow(dome, rng.uniform(0, 0.3), rng.uniform(0, 0.35), 0.5)
    level = rng.uniform(0.6, 1) * np.array([0.7, 1, 1, 0.7])
    painter.sheet(dome, level, rng.uniform(0.1, 0.3), 0.4, 0.15)
