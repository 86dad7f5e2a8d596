"""A part of a frame, turned and scaled as a network sees it."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from coxa.core.arrays import Array, Floats, Mask

# Every way to lay a picture down. Each has two rows: the frame's caudal and medial directions.
ORIENTATIONS = tuple(
    np.diag([caudal, medial]) @ axes
    for axes in (np.eye(2), np.eye(2)[::-1])
    for medial in (1, -1)
    for caudal in (1, -1)
)
_CLOSE_UP_RADII = 4.8  # a close-up's width, in radii of the head
_CLOSE_UP_OFFSET = (0.5, -0.08)  # from the rim to its middle


@dataclass(frozen=True, eq=False)
class Window:
    """Lengths and positions are the frame's: millimetres, or pixels without a calibration.

    Attributes:
        axes: One of `ORIENTATIONS`.
        step: The length of one of the network's pixels.
        size: The network's (x, y) pixels.
    """

    centre: Floats
    axes: Floats
    step: float
    size: tuple[int, ...]

    def to_frame(self, pixels: Floats) -> Floats:
        return self.centre + self.step * (pixels - self._middle) @ self.axes

    def to_pixels(self, points: Floats) -> Floats:
        return (points - self.centre) @ self.axes.T / self.step + self._middle

    def crop(self, grey: Array, spacing: Floats) -> Array:
        """Return what it shows of a picture of bytes, averaging what falls in one pixel.

        Outside the picture is 0.
        """
        size = np.abs(self.axes.T @ self.size).astype(int)
        zoom, limits = self.step / spacing, np.array(grey.shape[::-1])
        corner = self.centre / spacing + 0.5 - zoom * size / 2
        start = np.ceil(-corner / zoom - 1e-6).clip(0, size).astype(int)
        stop = np.floor((limits - corner) / zoom + 1e-6).clip(0, size).astype(int)
        shown = np.zeros(size[::-1], np.uint8)
        if (start < stop).all():
            box = (corner + zoom * [start, stop]).clip(0, limits)
            part = Image.fromarray(grey).resize(
                (stop - start).tolist(), Image.Resampling.BILINEAR, box.ravel().tolist()
            )
            shown[start[1] : stop[1], start[0] : stop[0]] = part
        return oriented(shown, self.axes)

    def to_mask(self, probability: Floats, shape: tuple[int, ...], spacing: Floats) -> Mask:
        """Return where a probability of the network's exceeds a half, on the frame's own pixels."""
        laid = oriented((255 * probability).astype(np.uint8), self.axes.T)
        middle = (np.array(shape[::-1]) - 1) / 2
        centre = (middle * spacing - self.centre) / self.step + (np.array(laid.shape[::-1]) - 1) / 2
        whole = Window(centre * self.step / spacing, ORIENTATIONS[0], 1.0, shape[::-1])
        return whole.crop(laid, self.step / spacing) > 127

    @property
    def _middle(self) -> Floats:
        return (np.array(self.size) - 1) / 2


@dataclass(frozen=True, eq=False)
class Place:
    """Where a hip lies in a frame: its bony rim, its orientation, and its head's radius."""

    rim: Floats
    axes: Floats
    radius: float

    def close_up(self, size: tuple[int, ...]) -> Window:
        centre = self.moved(*_CLOSE_UP_OFFSET).rim
        return Window(centre, self.axes, _CLOSE_UP_RADII * self.radius / size[0], size)

    def moved(self, caudal: float, medial: float, zoom: float = 1.0) -> Place:
        """Return the place so many radii away, with a radius `zoom` times its own."""
        rim = self.rim + self.radius * np.array([caudal, medial]) @ self.axes
        return replace(self, rim=rim, radius=zoom * self.radius)


def oriented(picture: Array, axes: Floats) -> Array:
    """Return a view of a picture's last two axes, in which `axes` run right and down."""
    turned = picture if axes[0, 0] else picture.swapaxes(-1, -2)
    right, down = axes.sum(axis=1).astype(int).tolist()
    return turned[..., ::down, ::right]
