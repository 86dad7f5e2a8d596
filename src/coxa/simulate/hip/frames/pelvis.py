"""The echoes of the ilium, the bony roof and the socket's floor."""

import numpy as np

from coxa.core.arrays import Floats
from coxa.hip.structures import PELVIS
from coxa.simulate.hip.frames import curves
from coxa.simulate.hip.frames.painter import Painter
from coxa.simulate.hip.frames.silhouette import Silhouette

_LABEL_THICKNESS = 0.17


def paint_ilium(painter: Painter, bone: Silhouette, roof_shown: float) -> None:
    """Paint the bone and its shadow. Where under all of the roof shows, the lower limb is lost."""
    rng = painter.rng
    roof = bone.roof[: max(round(roof_shown * len(bone.roof)), 4)]
    haze = rng.uniform(0, 0.42) * (rng.random() < 0.8)
    painter.shadow(bone.path, rng.uniform(0, 0.3), haze, rng.uniform(0.3, 2.5))

    level, thickness = rng.uniform(0.72, 1.12), rng.uniform(0.05, 0.17)
    inset, ragged = rng.uniform(0.25, 0.5), rng.uniform(0.02, 0.12)
    levels = level * np.append(rng.uniform(0.75, 1.05, 7), rng.uniform([0.9, 0.75], 1.05))
    widths = thickness * np.append(rng.uniform(0.85, 1.4, 8), rng.uniform(0.7, 1.1))
    painter.sheet(bone.ilium, levels, widths, inset, ragged)
    if rng.random() < 0.5:  # the echo's tail
        painter.sheet(bone.ilium, levels * rng.uniform(0.3, 0.6), rng.uniform(0.1, 0.3), 0.7, 0.2)
    if rng.random() < 0.15:  # a reverberation
        echo = bone.ilium[: -rng.integers(1, 40)] + np.array([0, rng.uniform(0.3, 1.8)])
        painter.sheet(echo, rng.uniform(0.15, 0.4), rng.uniform(0.05, 0.2), ragged=0.3)

    # The roof is steep to the beam: it may be faint, broken, and smeared by the slice's thickness.
    faint = level * rng.uniform(0.3, 1)
    levels = np.array([levels[-1], *(faint * rng.uniform([0.8, 0.55, 0.6, 0.8, 0.8], 1.15))])
    width = rng.uniform(0.06, 0.2)
    widths = np.array([widths[-1], *(width * rng.uniform(0.75, 1.3, 3))])
    if roof_shown < 1:
        levels *= np.linspace(1, 0.35, len(levels))
    insets = [inset, inset, inset, 0.4 * inset]
    painter.sheet(roof, levels, widths, insets, rng.uniform(0.04, 0.2), is_specular=False)
    if rng.random() < 0.55:
        smear = levels * rng.uniform(0.4, 0.75)
        widths = rng.uniform([0.08, 0.14, 0.14], [0.2, 0.34, 0.34])
        painter.sheet(roof, smear, widths, rng.uniform(0, 0.5), 0.25, is_specular=False)
    if roof_shown == 1 and rng.random() < 0.7:  # the lower limb faces the beam, and is brighter
        spot = min(faint * rng.uniform(0.8, 1.3), level) * np.array([0.5, 1, 0.8])
        limb = roof[-rng.integers(5, 13) :]
        painter.sheet(limb, spot, rng.uniform(0.08, 0.2), 0.2, is_specular=False)
    shown = np.vstack([bone.ilium[:-1], roof])[::-2][::-1]
    painter.label(PELVIS, _beneath(shown))


def _beneath(path: Floats) -> Floats:
    """Return the outline of the bone's label. Its deep side is smoothed, not to fold at the rim."""
    corners = curves.resampled(path, max(len(path) // 5, 3))
    smooth = curves.resampled(curves.rounded(corners), len(path))
    deep = smooth + _LABEL_THICKNESS * curves.normals(smooth)
    return np.vstack([path, deep[::-1]])


def paint_floor(painter: Painter, limb: Floats, socket: Floats) -> None:
    """Paint what lies beyond the lower limb, and is so often taken for it.

    Args:
        socket: The centre of a head that is seated.
    """
    rng = painter.rng
    start_deg = curves.bearing_deg(limb - socket)
    if rng.random() < 0.9:  # the ligament of the head, and the fat of the fossa
        first, last = start_deg - rng.uniform(2, 28), rng.uniform(40, 85)
        widths = rng.uniform([0.04, 0.1, 0.12, 0.05], [0.16, 0.36, 0.5, 0.3])
        levels = rng.uniform(0.28, 0.8) * rng.uniform([0.5, 0.7, 0.85, 0.5], 1.1)
        ligament = curves.arc(socket, rng.uniform(1, 1.1), first, min(last, first - 25))
        ligament[:, 1] = np.minimum(ligament[:, 1], socket[1] + rng.uniform(0.88, 1.1))
        painter.sheet(ligament, levels, widths, 0.5, 0.16, is_specular=False)
    if rng.random() < 0.45:  # fat and vessels, on the lower limb's joint side
        centre = limb + rng.uniform([0.08, -0.3], [0.28, 0.05])
        outline = curves.blob(rng, centre, rng.uniform(0.06, 0.2, 2), rng.uniform(0, 180))
        mottle = rng.uniform(0.2, 0.6) + 0.08 * painter.noise(0.1, 0.06)
        painter.fill(outline, mottle, rng.uniform(0.02, 0.06))
    for _ in range(rng.integers(3)):  # what shows through the triradiate cartilage
        centre = limb + rng.uniform([0.05, 0.55], [0.7, 1.5])
        outline = curves.blob(rng, centre, rng.uniform([0.12, 0.06], [0.45, 0.3]))
        painter.fill(outline, rng.uniform(0.15, 0.5) + 0.06 * painter.noise(0.2, 0.06), 0.06)
    if rng.random() < 0.8:
        paint_dome(painter, socket + rng.uniform([-0.25, 1.2], [0.3, 1.65]))


def paint_dome(painter: Painter, top: Floats) -> None:
    """Paint the ischium or the pubis, cut across."""
    rng = painter.rng
    radii = rng.uniform([0.28, 0.12], [0.55, 0.36])
    dome = curves.arc(
        top + np.array([0, radii[1]]), radii, rng.uniform(185, 225), rng.uniform(315, 355)
    )
    painter.shadow(dome, rng.uniform(0, 0.5), rng.uniform(0, 0.4), 0.35)
    level = rng.uniform(0.3, 0.9) * np.array([0.6, 1, 1, 0.6])
    painter.sheet(dome, level, rng.uniform(0.1, 0.36) * np.array([0.7, 1, 1, 0.7]), 0.45)
