"""The recipe of El-Hariri's thesis, section 4.3.2, kept for comparison.

It finds the rim as the point of greatest Gaussian curvature of a polynomial surface, which a
straight rim does not have. `bone.fit_bone` is the default for that reason.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import polynomial

from coxa.anatomy.islands import largest_component
from coxa.core.arrays import Floats, Mask, middle_depths, points_of
from coxa.core.errors import UnmeasurableError
from coxa.hip.geometry.joint import angle_deg

_DEGREES = (3, 2)  # along x and along z
_MIN_POINTS = 20


@dataclass(frozen=True)
class ThesisMeasures:
    alpha_deg: float
    fhc_percent: float
    rim_radius: float


def measure_by_thesis(pelvis: Mask, head: Mask, affine: Floats) -> ThesisMeasures:
    """Measure a volume in the probe's axes.

    Raises:
        UnmeasurableError: A mask is too small, or the split leaves one surface empty.
    """
    depths = middle_depths(largest_component(pelvis))
    z, x = np.nonzero(np.isfinite(depths))
    surface = np.column_stack([x, depths[z, x], z]) @ affine.T
    head_points = points_of(head) @ affine.T
    if min(len(surface), len(head_points)) < _MIN_POINTS:
        raise UnmeasurableError("the thesis's recipe needs both a pelvis and a femoral head")

    rim, rim_radius = _most_curved_point(surface)
    centre = head_points.mean(axis=0)
    in_socket = np.linalg.norm(surface - centre, axis=1) < np.linalg.norm(rim - centre)
    if min(in_socket.sum(), (~in_socket).sum()) < _MIN_POINTS:
        raise UnmeasurableError("the thesis's recipe put the rim at the edge of the bone")
    ilium, roof = surface[~in_socket], surface[in_socket]
    normal = _normal_to_probe(ilium)
    is_covered = (head_points - ilium.mean(axis=0)) @ normal < 0
    alpha_deg = angle_deg(normal, _normal_to_probe(roof))
    return ThesisMeasures(alpha_deg, 100 * float(is_covered.mean()), rim_radius)


def _most_curved_point(surface: Floats) -> tuple[Floats, float]:
    """Return where the polynomial's Gaussian curvature peaks, and its least radius there."""
    middle = surface.mean(axis=0)
    x, y, z = (surface - middle).T
    fit = np.linalg.lstsq(polynomial.polyvander2d(x, z, _DEGREES), y)[0].reshape(4, 3)

    def derivative(by_x: int, by_z: int) -> Floats:
        terms = polynomial.polyder(polynomial.polyder(fit, by_x, axis=0), by_z, axis=1)
        return polynomial.polyval2d(x, z, terms)

    yx, yz, yxx, yxz, yzz = (derivative(*by) for by in ((1, 0), (0, 1), (2, 0), (1, 1), (0, 2)))
    stretch = 1 + yx**2 + yz**2
    gaussian = (yxx * yzz - yxz**2) / stretch**2
    mean = ((1 + yz**2) * yxx - 2 * yx * yz * yxz + (1 + yx**2) * yzz) / (2 * stretch**1.5)
    peak = np.abs(gaussian).argmax()
    principal = abs(mean[peak]) + np.sqrt(max(mean[peak] ** 2 - gaussian[peak], 0))
    if principal < 1e-9:
        raise UnmeasurableError("the thesis's recipe found no curvature")
    return middle + np.array([x[peak], derivative(0, 0)[peak], z[peak]]), float(1 / principal)


def _normal_to_probe(points: Floats) -> Floats:
    normal = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2][-1]
    return normal if normal[1] < 0 else -normal
