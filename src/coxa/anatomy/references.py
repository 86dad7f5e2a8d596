"""Training references from sparse labels: ribbons from contours, a head from key points."""

import numpy as np
from scipy import ndimage

from coxa.anatomy.head import Sphere, sphere_through
from coxa.core.arrays import Floats, Mask, bounding_box, middle_depths


def ribbon(contour: Mask, grid: Floats, thickness: float) -> Mask:
    """Thicken a thin contour evenly on both sides. A label that is already a ribbon is kept."""
    spacing = np.linalg.norm(grid, axis=0)[::-1]
    box = bounding_box(contour, margin=int(thickness / spacing.min()) + 1)
    if box is None:
        return contour
    scan_lines = np.isfinite(middle_depths(contour[box])).sum()
    if contour[box].sum() / scan_lines * spacing[-2] >= 0.6 * thickness:
        return contour
    thick = np.zeros_like(contour)
    thick[box] = ndimage.distance_transform_edt(~contour[box], spacing) <= thickness / 2
    return thick


def head_from_points(points: Floats, shape: tuple[int, ...], grid: Floats) -> tuple[Sphere, Mask]:
    """Return the sphere through key points, and its mask cut to their bounding box."""
    sphere = sphere_through(points)
    indices = points @ np.linalg.inv(grid).T
    start = np.maximum(np.ceil(indices.min(axis=0) - 1e-6), 0).astype(int)
    stop = np.maximum(np.floor(indices.max(axis=0) + 1e-6) + 1, 0).astype(int)
    box = tuple(map(slice, start[::-1], stop[::-1], strict=True))
    cut = np.zeros(shape, bool)
    cut[box] = sphere.mask(shape, grid)[box]
    return sphere, cut
