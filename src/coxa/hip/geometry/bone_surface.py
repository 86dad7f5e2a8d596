"""The shape that a pelvis is fitted with.

The bone's own frame has its origin where the two surfaces would meet. Its axis u runs caudally
along the ilium, v runs medially, and w runs along the rim. A section at constant w is a line, an
arc and a line. Along w the rim may cup around the head, the ilium may be convex and the roof may
twist. A frame is the case w = 0.
"""

from dataclasses import dataclass

import numpy as np

from coxa.anatomy.least_squares import robust_least_squares
from coxa.core.arrays import Floats

_TURNS = ((1, 0), (2, 1), (0, 2))  # the two axes that each turn mixes
# How strongly each term along the rim is held to 0: cup, quartic cup, convexity, twist, flare.
_STIFFNESS = np.array([0.0, 0.01, 0.0, 0.01, 0.01])


@dataclass(frozen=True, eq=False)
class BoneSurface:
    """The surface as a function of its terms, around a first guess at its frame.

    The terms are alpha, the rim's radius, the corner's u and v and a turn in the section; then,
    in 3D, two more turns and the five terms of `_STIFFNESS`.
    """

    origin: Floats
    axes: Floats

    def frame(self, terms: Floats) -> tuple[Floats, Floats]:
        """Return the corner and the axes, of one set of terms or of each of a stack."""
        dims = len(self.origin)
        spin = np.zeros((*terms.shape[:-1], dims, dims))
        for term, (row, column) in enumerate(_TURNS if dims == 3 else _TURNS[:1], 4):
            spin[..., row, column] = terms[..., term] / 2
        spin -= spin.mT
        axes = np.linalg.solve(np.eye(dims) - spin, np.eye(dims) + spin) @ self.axes  # by Cayley
        return self.origin + (terms[..., 2:4, None] * axes[..., :2, :]).sum(axis=-2), axes

    def project(self, terms: Floats, points: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each point's signed distance from the surface, its arc length and its w."""
        corner, axes = self.frame(terms)
        u, v, *rest = (axes @ (points.T - corner[..., None])).swapaxes(0, -2)
        alpha, radius, *others = terms.T[..., None]
        w = np.zeros_like(u)
        if rest:
            w = rest[0]
            cup, quartic, convexity, twist, flare = others[5:]
            square = w * w
            u = u - square * (cup + quartic * square)
            v = v - convexity * square
            alpha = alpha + twist * w + flare * square

        # The section is symmetric about the rim's bisector: fold the roof onto the ilium.
        cos, sin = np.cos(alpha / 2), np.sin(alpha / 2)
        side, inward = u * cos + v * sin, v * cos - u * sin
        along = -np.abs(side) * cos - inward * sin + radius * sin / cos
        below = -np.abs(side) * sin + inward * cos
        is_flat = along < 0
        distance = np.where(is_flat, below, radius - np.hypot(along, radius - below))
        passed = np.where(is_flat, along, radius * np.arctan2(along, radius - below))
        return distance, np.sign(side) * np.abs(radius * alpha / 2 - passed), w

    def mesh(self, terms: Floats, arc_lengths: Floats, ws: Floats) -> Floats:
        """Return the inverse of `project`, on a grid that spans these arc lengths and ws."""
        w, arc = np.meshgrid(
            *(np.linspace(a.min(), a.max(), 40) for a in (ws, arc_lengths)), indexing="ij"
        )
        cup, quartic, convexity, twist, flare = terms[7:]
        alpha, radius = terms[0] + twist * w + flare * w**2, max(terms[1], 1e-6)
        turned = np.clip(arc / radius + alpha / 2, 0, alpha)
        flat = arc - radius * (turned - alpha / 2)
        u = radius * (np.sin(turned) - np.tan(alpha / 2)) + flat * np.cos(turned)
        v = radius * (1 - np.cos(turned)) + flat * np.sin(turned)
        corner, axes = self.frame(terms)
        return (
            corner
            + np.stack([u + w**2 * (cup + quartic * w**2), v + convexity * w**2, w], 2) @ axes
        )

    def fit(self, terms: Floats, points: Floats, weights: Floats, scale: float) -> Floats:
        stiffness = _STIFFNESS[: max(len(terms) - 7, 0)] * np.sqrt(weights @ weights)

        def residuals(trial: Floats) -> Floats:
            distances = weights * self.project(trial, points)[0]
            return np.concatenate([distances, stiffness * trial[..., 7:]], axis=-1)

        bounds = np.outer([-np.inf, np.inf], np.ones(len(terms)))
        bounds[:, :2] = (0.02, 0.0), (2.4, 4.0)  # alpha and the radius
        return robust_least_squares(residuals, terms, bounds, scale)
