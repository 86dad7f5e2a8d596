"""The ilium and the bony roof, fitted as two surfaces joined by a rounded rim."""

import math
from dataclasses import dataclass, replace

import numpy as np

from coxa.anatomy.islands import without_islands
from coxa.core.arrays import Floats, Mask, points_of
from coxa.core.errors import UnmeasurableError
from coxa.hip.geometry.bone_surface import BoneSurface
from coxa.hip.geometry.corner import find_corner

MIN_POINTS = 40
ALPHA_RANGE_DEG = (15.0, 100.0)

# Lengths below are in units of the bone's size: the points' RMS distance from their centre.
_CELL = 0.07
_MAX_ROUGHNESS = 0.06
_MAX_THICKNESS = 0.6
_MIN_FLAT = 0.1
_FIRST_RADIUS = 0.25
_MAX_FIT_POINTS = 60_000
_FIRST_FIT_POINTS = 1_500


@dataclass(frozen=True, eq=False)
class Bone:
    """A fitted pelvis. Lengths are in the affine's unit.

    Attributes:
        corner: Where the lines of the ilium and the roof meet, in the central section.
        axes: The unit vectors u, v (and w), as rows.
        surface: Points on the middle of the mask's ribbon, evenly spread.
        arc_length: For each of them, its distance along the section from the middle of the rim;
            negative on the ilium.
        area: Of the surface; in a frame, its length.
        roughness: The RMS distance of the surface from the fit, over the bone's size.
        stray_share: How much of the mask was left out as islands.
        mesh: In a volume, (along the rim, along the section, 3) points on the fitted surface.
    """

    corner: Floats
    axes: Floats
    alpha_deg: float
    rim_radius: float
    ilium_length: float
    roof_length: float
    surface: Floats
    arc_length: Floats
    area: float
    roughness: float
    stray_share: float
    mesh: Floats | None = None

    def at(self, u: float, v: float) -> Floats:
        """Return a point of the central section."""
        return self.corner + u * self.axes[0] + v * self.axes[1]

    def in_section(self, points: Floats) -> Floats:
        """Return the (u, v) of points."""
        return (points - self.corner) @ self.axes[:2].T

    @property
    def ilium_start(self) -> Floats:
        return self.at(-self.ilium_length, 0)

    @property
    def lower_limb(self) -> Floats:
        alpha = math.radians(self.alpha_deg)
        return self.at(self.roof_length * math.cos(alpha), self.roof_length * math.sin(alpha))

    @property
    def bony_rim(self) -> Floats:
        """The middle of the rounded rim."""
        half = math.radians(self.alpha_deg) / 2
        inset = self.rim_radius * (1 / math.cos(half) - 1)
        return self.at(-inset * math.sin(half), inset * math.cos(half))

    def depth_below_ilium(self, point: Floats) -> float:
        """Return how far medial a point is of the plane that best fits the ilium."""
        on_ilium = self.arc_length < -self.rim_radius * math.radians(self.alpha_deg) / 2
        return float((point - self.surface[on_ilium].mean(axis=0)) @ self.axes[1])

    @property
    def ilium_bend_deg(self) -> float:
        """How far the ilium turns from one end to the other, by a parabola through it."""
        flat = self.surface[self.arc_length < -self.rim_radius * math.radians(self.alpha_deg) / 2]
        u, v = self.in_section(flat).T
        powers = np.vander(u - u.mean(), 3)
        return math.degrees(math.atan(2 * abs(np.linalg.lstsq(powers, v)[0][0]) * np.ptp(u)))

    def swapped(self) -> Bone:
        """Return the same fit with the ilium and the roof taken for each other."""
        cos, sin = math.cos(math.radians(self.alpha_deg)), math.sin(math.radians(self.alpha_deg))
        axes = self.axes.copy()
        axes[:2] = np.array([[-cos, -sin], [-sin, cos]]) @ self.axes[:2]
        return replace(
            self,
            axes=axes,
            ilium_length=self.roof_length,
            roof_length=self.ilium_length,
            arc_length=-self.arc_length,
        )


def fit_bone(mask: Mask, affine: Floats) -> Bone:
    """Fit the middle of a pelvis mask, in 2D or 3D and in any orientation.

    The surface that lies flatter is taken for the ilium; `joint.orient` weighs other evidence.

    Raises:
        UnmeasurableError: The mask is too small, or is not two surfaces that meet at a rim.
    """
    voxels = points_of(mask)
    if len(voxels) < MIN_POINTS:
        raise UnmeasurableError(f"the pelvis mask has only {len(voxels)} pixels")
    points = without_islands(_sample(voxels, _MAX_FIT_POINTS) @ affine.T)
    if len(points) < MIN_POINTS:
        raise UnmeasurableError("the pelvis mask is only scattered specks")
    centre = points.mean(axis=0)
    size = float(np.sqrt(points.var(axis=0).sum()))
    points = (points - centre) / size

    few = _sample(points, _FIRST_FIT_POINTS)
    origin, axes, alpha = find_corner(few)
    model = BoneSurface(origin, axes)
    terms: Floats = np.zeros(12 if mask.ndim == 3 else 5)
    terms[:2] = alpha, _FIRST_RADIUS
    terms = model.fit(terms, few, np.ones(len(few)), scale=0.1)

    voxel_size = float(np.linalg.norm(affine, axis=0).min()) / size
    for _ in range(2):
        terms[1] = max(terms[1], _FIRST_RADIUS)  # a sharp corner has no gradient to round it
        surface, weights, is_inner = _middle_surface(model, terms, points, voxel_size)
        terms = model.fit(terms, surface[is_inner], weights[is_inner], scale=0.03)

    distance, arc_length, w = model.project(terms, surface)
    corner, axes = model.frame(terms)
    alpha, radius = terms[:2].tolist()
    central = arc_length[np.abs(w) <= np.quantile(np.abs(w), 0.5)]
    flats = np.array([-central.min(), central.max()]) + _CELL / 2 - radius * alpha / 2
    roughness = float(np.sqrt(np.average(distance[is_inner] ** 2, weights=weights[is_inner] ** 2)))
    if not ALPHA_RANGE_DEG[0] < math.degrees(alpha) < ALPHA_RANGE_DEG[1] or flats.min() < _MIN_FLAT:
        raise UnmeasurableError("the pelvis mask does not show both an ilium and a bony roof")
    if roughness > _MAX_ROUGHNESS:
        raise UnmeasurableError("the pelvis mask does not have the shape of an ilium and a roof")

    ilium_length, roof_length = ((flats + radius * math.tan(alpha / 2)) * size).tolist()
    step_along_rim = max(_CELL * size, float(np.linalg.norm(affine @ np.abs(axes[-1]))))
    return Bone(
        corner=corner * size + centre,
        axes=axes,
        alpha_deg=math.degrees(alpha),
        rim_radius=radius * size,
        ilium_length=ilium_length,
        roof_length=roof_length,
        surface=surface * size + centre,
        arc_length=arc_length * size,
        area=len(surface) * _CELL * size * (step_along_rim if mask.ndim == 3 else 1),
        roughness=roughness,
        stray_share=1 - len(points) / min(len(voxels), _MAX_FIT_POINTS),
        mesh=model.mesh(terms, central, w) * size + centre if mask.ndim == 3 else None,
    )


def _middle_surface(
    model: BoneSurface, terms: Floats, points: Floats, voxel_size: float
) -> tuple[Floats, Floats, Mask]:
    """Average the ribbon across its thickness, in small cells of the fitted surface.

    Returns:
        Each cell's mean point, its weight, and whether it is clear of the ribbon's two ends,
        where a slanted cut would pull the mean aside.
    """
    distance, arc_length, w = model.project(terms, points)
    thickness = max(4 * float(np.median(np.abs(distance))), voxel_size)
    if thickness > _MAX_THICKNESS:
        raise UnmeasurableError("the pelvis mask is a solid shape, not a bone surface")
    near = np.abs(distance) < 1.5 * thickness
    column, row = (np.floor(values[near] / _CELL).astype(int) for values in (arc_length, w))
    column, row = column - column.min(), row - row.min()
    shape = (row.max() + 1, column.max() + 1)
    cell = np.ravel_multi_index((row, column), shape)
    counts = np.bincount(cell, minlength=math.prod(shape))
    is_filled = counts > 0
    # A bent ribbon has more voxels on the outside of its bend, which would sharpen the rim.
    alpha, radius = terms[:2]
    on_rim = np.abs(arc_length[near]) < radius * alpha / 2
    shares = 1 / np.where(on_rim, 1 - distance[near] / max(radius, thickness), 1).clip(0.5)
    total, *sums = (
        np.bincount(cell, shares * values, len(counts))[is_filled]
        for values in (1, *points[near].T, arc_length[near])
    )

    first, last = np.full(shape[0], np.inf), np.full(shape[0], -np.inf)
    np.minimum.at(first, row, arc_length[near])
    np.maximum.at(last, row, arc_length[near])
    rows, arcs = np.flatnonzero(is_filled) // shape[1], sums.pop() / total
    from_end = np.minimum(arcs - first[rows], last[rows] - arcs)
    # Cells fade out towards the ends, so that alpha does not jump when one more comes in.
    fading = np.clip((from_end - max(0.6 * thickness, _CELL)) / _CELL + 1, 0, 1)
    is_inner = fading > 0
    if is_inner.sum() < 2 * len(terms):
        raise UnmeasurableError("the pelvis mask is too short to fit an ilium and a roof")
    counts = counts[is_filled]
    weights = np.sqrt(fading * np.minimum(counts / np.median(counts), 1))
    # Where a speck touches the ribbon, its voxels lie further out than the ribbon's own.
    strays = np.bincount(cell, np.abs(distance[near]) > thickness, len(is_filled))[is_filled]
    weights[strays > 0.1 * counts] *= 0.2
    return np.column_stack(sums) / total[:, None], weights, is_inner


def _sample(points: Floats, max_points: int) -> Floats:
    if len(points) <= max_points:
        return points
    return points[np.random.default_rng(0).choice(len(points), max_points, replace=False)]
