"""Pictures that must get no angle: the transverse view of a hip, and what is no hip at all."""

import numpy as np

from coxa.core.arrays import Floats
from coxa.simulate.hip.frames import curves, femur, pelvis
from coxa.simulate.hip.frames.muscles import paint_muscles
from coxa.simulate.hip.frames.painter import POWER, Painter
from coxa.simulate.hip.frames.silhouette import draw_silhouette


def paint_transverse(painter: Painter, head: Floats, nucleus: float) -> None:
    """Paint the head between the femur's metaphysis and the ischium.

    The shaft ends against the head much as an ilium does. But it cuts into the head, it has no
    cartilage roof, and the ischium cups the head from the other side.
    """
    rng = painter.rng
    corner = head + rng.uniform([-1.1, -0.65], [-0.55, 0.15])
    foot = head + rng.uniform([-0.7, 0.45], [-0.1, 0.95])
    foot[0] = max(foot[0], corner[0] + 0.05)
    near = corner - rng.uniform(0.2, 0.6) * curves.direction(rng.uniform(-30, 10))
    shaft = curves.rounded(near - 4 * curves.direction(rng.uniform(-42, 2)), near, corner)
    plate = curves.rounded(corner, (corner + foot) / 2 + [rng.uniform(-0.05, 0.22), -0.08], foot)
    plate[:, 0] += rng.uniform(0, 0.04) * curves.wobble(rng, len(plate), 7)
    capsule = curves.arc(
        head, rng.uniform(1.03, 1.12), rng.uniform(215, 250), rng.uniform(320, 365)
    )
    cover = curves.rounded(
        near + np.array([-0.5, rng.uniform(-0.5, 0)]), corner - [0.2, 0.4], capsule[0]
    )
    wall = head + rng.uniform([1, 0.05], [1.4, 0.65])
    paint_muscles(
        painter, np.vstack([shaft - [0, 0.1], cover, capsule - [0, 0.12], wall + np.array([1, 0])])
    )

    cartilage = rng.uniform(0, 0.27)
    painter.fill(np.vstack([cover, head, corner, near]), cartilage, 0.05)
    painter.fill(curves.blob(rng, wall - [0.15, 0.25], [0.3, 0.4]), cartilage, 0.06)
    femur.paint_head(painter, head, cartilage)
    for path in (cover, capsule):
        painter.sheet(path, rng.uniform(0.3, 0.75, 3), rng.uniform(0.05, 0.2), -0.4)
    if rng.random() < 0.7:
        pelvis.paint_dome(painter, head + rng.uniform([-0.6, 1.25], [0.1, 1.7]))

    floor = head + rng.uniform([-0.45, 0.95], [0.1, 1.2])
    bend = head + rng.uniform([0.35, 1], [0.7, 1.3])
    cup = curves.rounded(
        floor, bend, wall + np.array([-0.15, 0.05]), wall, wall + rng.uniform([0.1, -0.05], 0.6)
    )
    painter.shadow(cup[len(cup) // 4 :], rng.uniform(0, 0.5), rng.uniform(0, 0.35))
    levels = rng.uniform(0.45, 0.95) * rng.uniform([0.6, 0.8, 0.7, 0.7, 0.3], 1.1)
    painter.sheet(cup, levels, rng.uniform(0.08, 0.24, 3), 0.4, 0.15)

    painter.shadow(np.vstack([shaft, plate]), rng.uniform(0, 0.35), rng.uniform(0, 0.4), 1.2)
    level, thickness = rng.uniform(0.55, 1.05), rng.uniform(0.06, 0.2)
    shown = rng.uniform(0.2, 1, 6) if rng.random() < 0.5 else np.ones(1)
    painter.sheet(shaft, level * shown, thickness, 0.4)
    painter.sheet(plate, level * rng.uniform(0.6, 1, 4), thickness, 0.3, 0.2, is_specular=False)
    if nucleus:
        femur.paint_nucleus(painter, head + np.array([0.15, 0]), nucleus)


def paint_no_hip(painter: Painter) -> None:
    """Paint tissue or a water bath, with any of: organs, cysts, vessels and bare bones."""
    rng = painter.rng
    bones = [_draw_bone(painter) for _ in range(rng.choice(4, p=[0.3, 0.45, 0.15, 0.1]))]
    level = np.array([[-5, rng.uniform(-1.2, 2)], [5, rng.uniform(-1.2, 2)]])
    if rng.random() < 0.8:
        paint_muscles(painter, np.vstack([curves.resampled(level, 40), *bones]))
    else:
        grain = painter.noise(*rng.uniform(0.04, 0.8, 2))
        painter.wash(rng.uniform(0, 0.45) + rng.uniform(0, 0.2) * grain)
    for _ in range(rng.integers(5)):
        radii = rng.uniform(0.2, 2) * rng.uniform(0.5, 1, 2)
        outline = curves.blob(rng, rng.uniform([-1.5, -1], [3, 2.5]), radii, rng.uniform(0, 180))
        grain = rng.uniform(0, 0.1) * painter.noise(*rng.uniform(0.06, 0.4, 2))
        painter.fill(outline, rng.uniform(0, 0.6) * (rng.random() < 0.6) + grain, 0.04)
        if rng.random() < 0.6:
            painter.sheet(outline, rng.uniform(0.2, 0.9, 6), rng.uniform(0.04, 0.25), ragged=0.25)
    for bone in bones:
        painter.shadow(bone, rng.uniform(0, 0.5), rng.uniform(0, 0.4))
        painter.sheet(bone, rng.uniform(0.6, 1.1, 5), rng.uniform(0.05, 0.22), 0.4)


def paint_drawing(painter: Painter) -> Floats:
    """Return the greys of what is no ultrasound at all, such as a CT slice or a label map."""
    rng = painter.rng
    painter.wash(np.full(painter.view.shape, rng.uniform(0, 0.7) * (rng.random() < 0.4)))
    for _ in range(rng.integers(2, 12)):
        centre, radii = rng.normal([0.5, 0], 1.3), rng.uniform(0.2, 2.2) * rng.uniform(0.15, 1, 2)
        outline = curves.blob(rng, centre, radii, rng.normal(0, 40))
        if rng.random() < 0.3:
            outline = curves.ribbon(
                _draw_bone(painter), rng.choice([-1, 1]) * rng.uniform(0.1, 1.5)
            )
        painter.fill(outline, rng.choice([0, 1, rng.random(), rng.random()]), rng.uniform(0, 0.03))
    grain = rng.uniform(0, 0.06) * (rng.random() < 0.5) * painter.noise(0.04, 0.04)
    return (painter.energy ** (1 / POWER) + grain).clip(0, 1)


def _draw_bone(painter: Painter) -> Floats:
    rng = painter.rng
    centre = rng.normal(0, [0.9, 0.5])
    match rng.integers(4):
        case 0:  # an edge like a rim, with no joint beside it
            return draw_silhouette(rng, rng.uniform(30, 85)).path[::4] + 0.3 * centre
        case 1:
            return curves.arc(centre + np.array([1, 1]), rng.uniform(0.3, 2, 2), 190, 350)
        case 2:
            x = np.linspace(-rng.uniform(1, 5), rng.uniform(1, 5), 40)
            return centre + np.column_stack([x, rng.uniform(0, 0.5) * curves.wobble(rng, 40, 5)])
        case _:
            steps = rng.uniform([0.3, -0.9], [1.5, 0.9], (4, 2))
            return curves.rounded(centre - [2, 0] + steps.cumsum(axis=0))
