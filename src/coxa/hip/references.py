"""Training references from sparse labels: ribbons from contours, a head from key points."""

import contextlib
from dataclasses import replace

import numpy as np
from scipy import ndimage

from coxa.anatomy.head import Sphere, fit_head, sphere_through
from coxa.core.arrays import Floats, Mask, bounding_box, middle_depths
from coxa.core.errors import UnmeasurableError
from coxa.core.structures import FEMORAL_HEAD
from coxa.hip.structures import PELVIS
from coxa.subject.case import Case


def labelled_cases(
    case: Case, side: str | None, head_points: Floats, ribbon_mm: float
) -> list[Case]:
    """Return the case with its bone as a ribbon, and its head as a mask and a sphere.

    Raises:
        UnmeasurableError: No sphere fits the head's points.
    """
    masks, sphere = dict(case.masks), None
    if PELVIS in masks:
        masks[PELVIS] = ribbon(masks[PELVIS], case.affine, case.scaled_length(ribbon_mm))
    if len(head_points):
        sphere, cut = head_from_points(head_points, case.image.shape, case.affine)
        masks.setdefault(FEMORAL_HEAD, cut)
    elif FEMORAL_HEAD in masks:
        with contextlib.suppress(UnmeasurableError):
            sphere = fit_head(masks[FEMORAL_HEAD], case.affine)
    return [replace(case, masks=masks, sphere=sphere)]


def ribbon(contour: Mask, affine: Floats, thickness: float) -> Mask:
    """Thicken a thin contour evenly on both sides. A label that is already a ribbon is kept."""
    spacing = np.linalg.norm(affine, axis=0)[::-1]
    box = bounding_box(contour, margin=int(thickness / spacing.min()) + 1)
    if box is None:
        return contour
    scan_lines = np.isfinite(middle_depths(contour[box])).sum()
    if contour[box].sum() / scan_lines * spacing[-2] >= 0.6 * thickness:
        return contour
    thick = np.zeros_like(contour)
    thick[box] = ndimage.distance_transform_edt(~contour[box], spacing) <= thickness / 2
    return thick


def head_from_points(points: Floats, shape: tuple[int, ...], affine: Floats) -> tuple[Sphere, Mask]:
    """Return the sphere through key points, and its mask cut to their bounding box."""
    sphere = sphere_through(points)
    indices = points @ np.linalg.inv(affine).T
    start = np.maximum(np.ceil(indices.min(axis=0) - 1e-6), 0).astype(int)
    stop = np.maximum(np.floor(indices.max(axis=0) + 1e-6) + 1, 0).astype(int)
    box = tuple(map(slice, start[::-1], stop[::-1], strict=True))
    cut = np.zeros(shape, bool)
    cut[box] = sphere.mask(shape, affine)[box]
    return sphere, cut
