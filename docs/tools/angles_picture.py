"""Draw docs/images/angles.png: alpha, beta and coverage on a schematic hip."""

import sys

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Arc, Circle, Ellipse

ALPHA_DEG, BETA_DEG = 62, 50
HEAD, RADIUS = np.array([1.32, 0.14]), 1.0  # the rim is the origin; y is depth
BONE, BASE, ROOF, CARTILAGE, COVER = "#56636b", "#1f6f8b", "#d1603d", "#b8860b", "#6a4c93"


def towards(angle_deg: float, length: float) -> np.ndarray:
    return length * np.array([np.cos(np.radians(angle_deg)), np.sin(np.radians(angle_deg))])


def hip(panel: Axes, title: str) -> None:
    along = np.linspace(0, 1, 30)[:, None]
    hollow = 0.16 * np.sin(np.pi * along) * towards(ALPHA_DEG + 90, 1)
    outline = np.vstack([[-2, 0], along * towards(ALPHA_DEG, 1.35) + hollow])
    panel.fill(*np.vstack([outline, [0.3, 1.45], [-2, 0.75]]).T, color="#dde3e6")
    panel.plot(*outline.T, color=BONE, linewidth=4, solid_capstyle="round")
    panel.add_patch(Circle(HEAD, RADIUS, facecolor="#eef5f8", edgecolor=BONE))
    panel.add_patch(Ellipse(towards(-BETA_DEG, 0.85), 0.34, 0.15, angle=-BETA_DEG, color="#ffd640"))
    panel.plot([-2.1, 2.9], [0, 0], color=BASE)
    panel.text(-2.05, -0.1, "base line", color=BASE)
    panel.set(xlim=(-2.2, 3.1), ylim=(1.95, -1.6), aspect="equal", title=title)
    panel.axis("off")


def draw(path: str) -> None:
    figure = Figure((10.5, 3.9), dpi=100, layout="constrained")
    angles, coverage = figure.subplots(1, 2)
    hip(angles, "Graf's angles")
    for name, angle, colour, label in (
        ("α", ALPHA_DEG, ROOF, "bony roof line"),
        ("β", -BETA_DEG, CARTILAGE, "cartilage roof line"),
    ):
        angles.plot(*np.array([towards(angle, -0.2), towards(angle, 1.85)]).T, color=colour)
        low, high = sorted((0, angle))
        angles.add_patch(Arc((0, 0), 1.1, 1.1, theta1=low, theta2=high, color=colour, linewidth=2))
        angles.text(
            *towards(angle / 2, 0.75), name, color=colour, size=15, ha="center", va="center"
        )
        angles.text(*towards(angle, 1.85) + np.array([0.08, 0.05]), label, color=colour)
    for name, point, place in (
        ("bony rim", (0, 0), (-1.0, -0.55)),
        ("labrum", towards(-BETA_DEG, 0.85), (-0.5, -1.15)),
        ("lower limb", towards(ALPHA_DEG, 1.35), (-0.9, 1.75)),
    ):
        angles.annotate(name, point, place, arrowprops={"arrowstyle": "-", "color": BONE})
    angles.text(-1.6, 0.5, "ilium")
    angles.text(1.15, 0.72, "femoral head")

    hip(coverage, "Coverage = d / D")
    top, bottom = HEAD[1] - RADIUS, HEAD[1] + RADIUS
    for name, x, start in (("d", 1.32, 0), ("D", 2.6, top)):
        style = {"arrowstyle": "<->", "color": COVER, "shrinkA": 0, "shrinkB": 0}
        coverage.annotate("", (x, start), (x, bottom), arrowprops=style)
        coverage.text(x + 0.08, 0.6, name, color=COVER, size=14)
    coverage.hlines([top, bottom], HEAD[0], 2.7, COVER, "dotted")
    coverage.text(-2.1, -1.3, "↑ lateral: the probe\n← cranial", color=BONE, va="top")
    figure.savefig(path)


if __name__ == "__main__":
    draw(sys.argv[1])
