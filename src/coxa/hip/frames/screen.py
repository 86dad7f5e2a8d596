"""The layout of a screen: where its echoes are, and whether it shows two pictures."""

import numpy as np

from coxa.core.arrays import Array, Floats, bounding_box
from coxa.core.echo_field import find_echo_field
from coxa.hip.frames.window import ORIENTATIONS, Place, oriented

_SURVEY_PIXELS = 400  # along the longer side, at least
_MIN_GREY_LEVELS = 32
_WIDE = 1.5  # a field this much longer than it is broad may be two
_SMALL_FIELD = 0.75  # of the screen's side
_SEAM_RANGE = (0.38, 0.62)  # of the fields' width
_SEAM_ROWS = 150
_MAX_SEAM_LIKENESS = 0.4  # the correlation of the columns on either side
_MIN_PANE_RADII = 3.2
_MIN_PANE_ECHO = 0.3  # of the other pane's
_SEAM_CLEARANCE = 0.7  # radii, from the rim and from the head's centre

Square = tuple[Floats, float]  # its centre and its side


class Screen:
    """A frame's grey levels, with the corners of what holds its echo fields."""

    def __init__(self, grey: Array, spacing: Floats) -> None:
        self.grey, self.spacing = np.ascontiguousarray(grey), spacing
        self.extent = spacing * grey.shape[::-1]
        self._box = _field_corners(self.grey)
        self.corners = (self._box - 0.5) * spacing

    @property
    def has_echoes(self) -> bool:
        """Whether it has the many grey levels of speckle, which a mask or a drawing lacks."""
        levels = np.count_nonzero(np.bincount(self.grey[::3, ::3].ravel()))
        return int(levels) >= _MIN_GREY_LEVELS

    def squares(self) -> list[Square]:
        """Return where to look for hips: the whole screen too, in case a dark field was missed."""
        centre, sides = self.corners.mean(axis=0), np.ptp(self.corners, axis=0)
        squares = [(centre, 1.04 * sides.max())]
        if sides.max() > _WIDE * sides.min():
            side = max(1.04 * sides.min(), 0.58 * sides.max())
            shift = np.maximum(sides - side, 0) / 2
            squares += [(centre - shift, side), (centre + shift, side)]
        if sides.max() < _SMALL_FIELD * self.extent.max():
            squares.append(((self.extent - self.spacing) / 2, self.extent.max()))
        return squares

    def tiles(self) -> list[Square]:
        """Return overlapping quarters, for a hip that is too small to be seen in `squares`."""
        centre, sides = self.corners.mean(axis=0), np.ptp(self.corners, axis=0)
        shifts = 0.22 * sides * [[0, 0], [-1, -1], [-1, 1], [1, -1], [1, 1]]
        return [(centre + shift, 0.56 * sides.max()) for shift in shifts]

    def pane_of(self, place: Place) -> int | None:
        """Return 0 or 1 if the hip lies on the left or the right of a seam between two pictures."""
        (left, top), (right, bottom) = self._box.tolist()
        radius = place.radius / self.spacing[0]
        if right - left < 2 * _MIN_PANE_RADII * radius:
            return None
        # Tissue is continuous between the probe and the bone. Deeper down, only captions may show.
        depth = int(np.clip(place.moved(0, 0.3).rim[1] / self.spacing[1], top + 2, bottom - 2))
        top, bottom = {1: (top, depth), -1: (depth, bottom), 0: (top, bottom)}[place.axes[1, 1]]
        rows = slice(top, bottom, max((bottom - top) // _SEAM_ROWS, 1))
        field = self.grey[rows, left:right].astype(np.float32)
        first, last = (round(share * (right - left)) for share in _SEAM_RANGE)
        columns = field[:, first:last] - field[:, first:last].mean(axis=0)
        # The added grey level makes a plain gap resemble nothing.
        columns /= np.linalg.norm(columns, axis=0) + len(columns) ** 0.5
        likeness = (columns[:, :-2] * columns[:, 2:]).sum(axis=0)
        hip = np.array([place.rim[0], place.moved(1.2, 0).rim[0]]) / self.spacing[0] - left
        for seam in first + 1 + np.flatnonzero(likeness < _MAX_SEAM_LIKENESS):
            is_clear = np.ptp(np.sign(hip - seam)) == 0
            is_clear &= np.abs(hip - seam).min() > _SEAM_CLEARANCE * radius
            if is_clear and min(seam, right - left - seam) > _MIN_PANE_RADII * radius:
                echoes = [np.abs(np.diff(half, axis=0)).sum() for half in np.hsplit(field, [seam])]
                return int(hip[0] > seam) if min(echoes) > _MIN_PANE_ECHO * max(echoes) else None
        return None


def _field_corners(grey: Array) -> Array:
    """Return the first (x, y) of the echo fields and that past their last; or else the picture's.

    The picture is first laid with its weight to the top left, so that its mirror images and its
    transposes all give the same answer.
    """
    size = np.array(grey.shape[::-1])
    sums = (grey.sum(axis=axis, dtype=np.uint32) for axis in (0, 1))
    moments = np.array([own @ np.arange(1 - len(own), len(own), 2) for own in sums])
    axes = min(ORIENTATIONS, key=lambda axes: (axes @ moments).tolist())
    stride = max(size.max() // _SURVEY_PIXELS, 1)
    survey = np.ascontiguousarray(oriented(grey, axes)[::stride, ::stride])
    box = bounding_box(find_echo_field(survey))
    if box is None:
        return np.array([[0, 0], size])
    laid = stride * np.array([[part.start for part in box], [part.stop for part in box]])[:, ::-1]
    corners = (laid - np.abs(axes) @ size / 2) @ axes + size / 2
    return np.sort(corners, axis=0).round().astype(int).clip(0, size)
