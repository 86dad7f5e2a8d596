"""The echo field: the part of a scanner's screen that shows tissue."""

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull

from coxa.core.arrays import Array, Mask, bounding_box, dilated

_CELLS = 128  # along the longer side
_MIN_CELL = 3  # pixels
_MIN_PANEL_SHARE = 0.01  # of the screen, for a plain grey level to be a background
_NOISE = 2  # grey levels, as compression leaves them on a plain background
_MAX_BACKGROUND_SHARE = 0.3  # of a cell of tissue
_MIN_FIELD_RADIUS = 3  # cells; a line of text, a ruler and a grey scale are thinner
_MIN_FIELD_SHARE = 0.25  # of the largest field, for another one on a dual screen
_MIN_ECHO_CELLS = 4
_MAX_SPARSE_BACKGROUND_SHARE = 0.9  # of a cell with a thin echo
_MAX_ECHO_GAP = 2  # cells, on each side of an echo in a swarm
_MIN_SOLID_SHARE = 0.5
_MAX_ECHO_STEP = 30  # grey levels; so that text and borders weigh little
_OUTLIER_SPREADS = 2


def to_grey_levels(image: Array) -> Array:
    """Stretch a picture over 0 to 255. Ink far outside the range of deeper data is clipped."""
    if image.dtype.kind == "f":
        image = np.nan_to_num(image, posinf=0, neginf=0)
    low, high = float(image.min()), float(image.max())
    sample = image[::3, ::3]
    if image.itemsize > 1 and (inner := sample[(sample > low) & (sample < high)]).size:
        dark, bright = np.percentile(inner, [10, 90])
        if reach := _OUTLIER_SPREADS * (bright - dark):
            low, high = max(low, dark - reach), min(high, bright + reach)
    if image.dtype == np.uint8 and high - low > 250:
        return image
    levels = (image.astype(np.float32) - np.float32(low)) * np.float32(255 / (high - low or 1))
    return levels.clip(0, 255).round().astype(np.uint8)


def find_echo_field(image: Array, ignored: Mask | None = None) -> Mask:
    """Return the convex outline, filled, of each echo field in a frame; empty if it has none.

    Tissue is told from banners, panels and margins by its speckle, so the field may have any
    shape and tint. A shadow at the field's edge is left out where it is as black as the margin.

    Args:
        image: (y, x), of any type and range.
        ignored: Pixels that are known not to be tissue.
    """
    cell = max(round(max(image.shape) / _CELLS), _MIN_CELL)
    if min(image.shape) < cell:
        return np.zeros(image.shape, bool)
    grey = to_grey_levels(image)
    background = _background_share(grey, cell)
    if ignored is not None:
        background[per_cell(np.logical_or, ignored, cell)] = 1
    echoes = background < _MAX_BACKGROUND_SHARE
    cores = _large_pieces(_opened(echoes, _MIN_FIELD_RADIUS))

    # A hard preset turns most tissue black, and leaves a swarm of thin echoes.
    faint = background < _MAX_SPARSE_BACKGROUND_SHARE
    swarms = _large_pieces(_opened(~_opened(~faint, _MAX_ECHO_GAP), _MIN_FIELD_RADIUS))
    if np.sum(cores) < _MIN_SOLID_SHARE * np.sum(swarms):
        cores, echoes = [np.any(swarms, axis=0)], faint

    field, is_upright = np.zeros(echoes.shape, bool), has_upright_layers(grey)
    for core in cores:
        corners = echoes & dilated(core, (_MIN_FIELD_RADIUS, _MIN_FIELD_RADIUS))
        field |= _convex_hull(core | corners | _echoes_in_beam(core, echoes, is_upright))
    field = dilated(field, (1, 1)).repeat(cell, axis=1).repeat(cell, axis=0)
    return np.pad(field, [(0, length % cell) for length in image.shape], "edge")


def has_upright_layers(grey: Array) -> bool:
    """Return whether grey changes faster along rows than down them, as with the probe at a side."""
    here, right, below = grey[:-1:5, :-1:5].astype(np.int16), grey[:-1:5, 1::5], grey[1::5, :-1:5]
    across, down = (np.abs(here - other).clip(0, _MAX_ECHO_STEP).sum() for other in (right, below))
    return bool(across > down)


def _background_share(grey: Array, cell: int) -> Array:
    """Return the share of each cell that has a background's grey level; 1 without speckle."""
    darkest, brightest = per_cell(np.minimum, grey, cell), per_cell(np.maximum, grey, cell)
    plain = np.bincount(darkest[brightest == darkest], minlength=256)
    is_background = np.zeros(grey.shape, bool)
    for level in np.flatnonzero(plain > _MIN_PANEL_SHARE * darkest.size).tolist():
        is_background |= (grey >= max(level - _NOISE, 0)) & (grey <= min(level + _NOISE, 255))
    share = per_cell(np.add, is_background.astype(np.uint16), cell) / cell**2
    for axis in (0, 1):  # a grey scale or a shaded banner changes along only one
        changes = (grey != np.roll(grey, 1, axis)).astype(np.uint16)
        share[per_cell(np.add, changes, cell) <= cell] = 1
    return share


def _large_pieces(mask: Mask) -> list[Mask]:
    pieces = ndimage.label(mask)[0]
    areas = np.bincount(pieces.ravel())[1:]
    large = np.flatnonzero(areas >= _MIN_FIELD_SHARE * areas.max(initial=0))
    return [pieces == number + 1 for number in large]


def _echoes_in_beam(core: Mask, echoes: Mask, is_upright: bool) -> Mask:
    """Return the echoes on a core's scan lines, though black tissue or a shadow lies between."""
    rows, columns = bounding_box(core) or ()
    beam = np.zeros(core.shape, bool)
    beam[rows if is_upright else (slice(rows.start, None), columns)] = True
    pieces = ndimage.label(echoes & dilated(beam, (1, 1)), np.ones((3, 3)))[0]
    return (pieces > 0) & (np.bincount(pieces.ravel()) >= _MIN_ECHO_CELLS)[pieces]


def per_cell(operation: np.ufunc, values: Array, cell: int) -> Array:
    """Reduce each whole cell to one value."""
    rows, columns = (length // cell for length in values.shape)
    for count in (rows, columns):
        lines = values[: count * cell].reshape(count, cell, -1)
        values = np.ascontiguousarray(operation.reduce(lines, axis=1, dtype=values.dtype).T)
    return values


def _opened(mask: Mask, radius: int) -> Mask:
    eroded = ~dilated(~np.pad(mask, 1), (radius, radius))[1:-1, 1:-1]
    return dilated(eroded, (radius, radius))


def _convex_hull(mask: Mask) -> Mask:
    rows = np.flatnonzero(mask.any(axis=1))
    first, last = mask[rows].argmax(axis=1), mask.shape[1] - 1 - mask[rows, ::-1].argmax(axis=1)
    faces = ConvexHull(np.column_stack([np.tile(rows, 2), np.r_[first, last]])).equations
    y, x = np.ogrid[: mask.shape[0], : mask.shape[1]]
    return np.all([down * y + offset <= 1e-6 - across * x for down, across, offset in faces], 0)
