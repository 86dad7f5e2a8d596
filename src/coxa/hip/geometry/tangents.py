"""Graf's base line and bony roof line, laid as tangents on the outer edge of a 2D pelvis mask."""

import math

import numpy as np
from scipy import ndimage

from coxa.core.arrays import Floats, Mask, bounding_box
from coxa.core.errors import UnmeasurableError
from coxa.hip.geometry.bone import Bone

# Lengths are in lengths of the roof, which is about the head's radius.
_STEP = 0.01
_SMOOTHING = 0.03
_BASE_PIVOT = 0.9  # radii of the head above the rim, where the cartilage roof has ended
_END = 0.4  # of the edge, whose trend places a pivot; a shorter one follows a label's burrs
_CONTACT_PIXELS, _MIN_CONTACT = 0.7, 0.008  # the edge touches a line from this near
_STRAIGHT = 0.009  # an edge is straight if it keeps this near a line
_MIN_REACH = 0.4  # of the way from a pivot to the rim, before a line may touch
_CAP_DEG = 30  # where the edge turns further from the roof's direction, the label is ending
_MIN_POINTS = 12
_SPUR = 0.5  # of the ribbon's mean thickness; what is thinner is no part of the bone
_MIN_SPUR_PIXELS, _MAX_SPUR_SHARE = 2, 0.06


def lay_tangents(mask: Mask, affine: Floats, bone: Bone, radius: float) -> dict[str, Floats]:
    """Return Graf's points on the bone, by their landmarks' names.

    The roof line pivots on the lower limb, and the base line on the ilium above the cartilage roof.
    Each is swung in from the soft tissue until it touches the bone.

    Args:
        bone: The wedge fitted to the mask, which says only where the ilium and the roof are.
        radius: The head's, or a guess at it.

    Raises:
        UnmeasurableError: Too little of the edge can be followed.
    """
    half = math.radians(bone.alpha_deg) / 2
    cos, sin = math.cos(half), math.sin(half)
    # Seen along the rim's bisector, the ilium and the roof are one graph of depth over distance.
    axes = bone.roof_length * np.array([[cos, sin], [-sin, cos]]) @ bone.axes[:2]
    above = _BASE_PIVOT * radius / bone.roof_length
    reach = min(bone.ilium_length / bone.roof_length, 2 * above)
    edge = _outer_edge(mask, affine, bone, axes, np.arange(-reach * cos, 1.4 * cos, _STEP))
    edge = _without_caps(edge, half)
    if min(np.sum(edge[:, 0] < 0), np.sum(edge[:, 0] > 0)) < _MIN_POINTS:
        raise UnmeasurableError("the pelvis mask's outer edge is too broken to lay lines on")
    pivot = _on_trend(edge, max(-above * cos, edge[0, 0]))
    limb = _on_trend(edge, edge[-1, 0])
    edge = _smoothed(edge)

    pixel = float(np.linalg.norm(affine, axis=0).max()) / bone.roof_length
    tolerance = max(_CONTACT_PIXELS * pixel, _MIN_CONTACT)
    pivot, base = _tangent(edge, pivot, tolerance)
    limb, roof = _tangent(edge, limb, tolerance)
    rim = limb + roof
    apex = pivot + base * np.linalg.solve(np.column_stack([base, roof]), limb - pivot)[0]
    points = {"ilium_start": pivot, "ilium_end": apex, "bony_rim": rim, "lower_limb": limb}
    # A rounded rim comes within the tolerance of its tangent this far before it stops turning.
    lead = math.sqrt(2 * tolerance * np.linalg.norm(rim - apex) / math.tan(half))
    points["turning_point"] = rim - lead * roof / np.linalg.norm(roof)
    return {name: bone.corner + point @ axes for name, point in points.items()}


def _tangent(edge: Floats, pivot: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """Return a tangent's pivot, and the vector from there to its furthest point of contact.

    It passes through the mean of its contacts, so as not to ride on the tips of the pixels. Along
    a straight edge it touches everywhere, and is fitted to all of that.
    """
    offsets = edge - pivot
    reach = offsets[:, 0] * -np.sign(pivot[0])
    is_far = reach > _MIN_REACH * abs(pivot[0])
    slope = (offsets[is_far, 1] / reach[is_far]).min()
    touches = is_far & (offsets[:, 1] - reach * slope < tolerance)
    furthest = np.quantile(reach[touches], 0.9)
    slope, shift = offsets[touches, 1].mean() / reach[touches].mean(), 0.0
    for start in (_SMOOTHING, reach.min() + 2 * _SMOOTHING):  # and on past the pivot, if it can
        between = (reach > start) & (reach < furthest - 2 * _SMOOTHING)
        if between.sum() > _MIN_POINTS:
            straight = np.polyfit(reach[between], offsets[between, 1], 1)
            if np.abs(np.polyval(straight, reach[between]) - offsets[between, 1]).max() < _STRAIGHT:
                slope, shift = straight
    return pivot + np.array([0, shift]), furthest * np.array([-np.sign(pivot[0]), slope])


def _outer_edge(mask: Mask, affine: Floats, bone: Bone, axes: Floats, along: Floats) -> Floats:
    """Return the (distance, depth) at which each ray first meets the bone, to under a pixel."""
    box = bounding_box(mask, margin=3)
    assert box is not None
    to_index, corner = np.linalg.inv(affine).T, [part.start for part in box[::-1]]
    pieces = ndimage.label(mask[box], np.ones((3, 3)))[0]
    on_fit = (bone.surface @ to_index - corner)[:, ::-1].T
    hits = np.bincount(ndimage.map_coordinates(pieces, on_fit, order=0))
    is_bone = np.isin(pieces, np.flatnonzero(hits[1:] > 1) + 1)
    is_bone = _without_spurs(is_bone, np.linalg.norm(affine, axis=0)[::-1], bone.area)
    soft = ndimage.gaussian_filter(is_bone.astype(np.float32), 0.7)

    depths = np.arange(-0.7, 1.6, _STEP)
    rays = bone.corner + along[:, None, None] * axes[0] + depths[:, None] * axes[1]
    indices = np.moveaxis(rays @ to_index - corner, -1, 0)[::-1]
    values = ndimage.map_coordinates(soft, indices, order=1)
    level = np.median(soft[is_bone]) / 2 if is_bone.any() else 1
    first = (values > level).argmax(axis=1)
    hit = np.flatnonzero(first > 0)
    before, after = values[hit, first[hit] - 1], values[hit, first[hit]]
    depth = depths[first[hit]] - _STEP * (after - level) / (after - before)
    return np.column_stack([along[hit], depth])


def _without_spurs(mask: Mask, spacing: Floats, length: float) -> Mask:
    """Open a ribbon, so that a line does not pivot on the tip of a stray stroke."""
    radius = _SPUR * mask.sum() * spacing.prod() / length / 2
    if radius < _MIN_SPUR_PIXELS * spacing.max():
        return mask
    core = ndimage.distance_transform_edt(mask, spacing) > radius
    opened = mask & (ndimage.distance_transform_edt(~core, spacing) < radius + spacing.max() / 2)
    return opened if opened.sum() > (1 - _MAX_SPUR_SHARE) * mask.sum() else mask


def _without_caps(edge: Floats, half: float) -> Floats:
    """Cut off where the edge curls round the label's two ends."""
    if not len(edge):
        return edge
    turn = half + math.radians(_CAP_DEG)
    first, last = ((edge @ [side * math.sin(turn), -math.cos(turn)]).argmax() for side in (-1, 1))
    return edge[first : last + 1]


def _on_trend(edge: Floats, distance: float) -> Floats:
    near = edge[np.abs(edge[:, 0] - distance).argsort()[: round(_END / _STEP)]]
    _, depth = np.polyfit(near[:, 0] - distance, near[:, 1], 1)
    return np.array([distance, depth])


def _smoothed(edge: Floats) -> Floats:
    """Smooth the depths, leaving a straight edge straight up to its ends."""
    margin = _MIN_POINTS
    padded = np.pad(edge, [(margin, margin), (0, 0)], "reflect", reflect_type="odd")
    return ndimage.gaussian_filter1d(padded, _SMOOTHING / _STEP, axis=0)[margin:-margin]
