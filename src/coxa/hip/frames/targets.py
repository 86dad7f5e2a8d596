"""What the finder and the close-up network are shown of a labelled frame, and learn there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from coxa.anatomy.head import Sphere
from coxa.core.arrays import Array, Floats, Mask
from coxa.hip import structures as names
from coxa.hip.frames.maps import DISC_RADIUS
from coxa.hip.frames.window import ORIENTATIONS, Place, Window

Picture = tuple[Window, Array, dict[str, Floats]]  # what it shows, and the maps that are known

_LINE_SIGMA, _SPOT_SIGMA = 0.05, 0.09  # radii of the head
_RIM_FROM_HEAD = (-1.1, -0.2)  # radii: where a view without a rim seems to have one
_ROOF_RADII = 1.0  # a roof's usual length
_FINDER_RADII = (0.06, 0.28)  # the head's, as shares of the finder's width
_MISLAID_SHARE = 0.12  # of frames also give a close-up in a wrong orientation
_SPOTS = {
    names.RIM_SPOT: "bony_rim",
    names.LIMB_SPOT: "lower_limb",
    names.TURNING_SPOT: "turning_point",
}


@dataclass(frozen=True, eq=False)
class LabelledFrame:
    """A frame with the probe at its top.

    Attributes:
        landmarks: Those of Graf's points that show.
        view: `coronal`, `off_plane`, `transverse`, `no_hip`, or `other` if it is only known to
            show no ilium; None if nothing is known.
    """

    grey: Array
    spacing: Floats
    masks: Mapping[str, Mask]
    landmarks: Mapping[str, Floats]
    head: Sphere | None
    view: str | None

    @property
    def place(self) -> Place:
        points, head = self.landmarks, self.head
        if "ilium_end" in points:
            rim, start = points["ilium_end"], points["ilium_start"]
            roof = np.linalg.norm(points.get("lower_limb", start) - rim)
            radius = head.radius if head else float(roof) / _ROOF_RADII
            return Place(rim, ORIENTATIONS[int(start[0] > rim[0])], radius)
        if head:
            return Place(head.centre, ORIENTATIONS[0], head.radius).moved(*_RIM_FROM_HEAD)
        extent = self.spacing * self.grey.shape[::-1]
        return Place(0.45 * extent, ORIENTATIONS[0], float(extent.min()) / 5)

    def picture(self, window: Window, place: Place, structures: Sequence[str]) -> Picture:
        """Return what a window shows, and its maps. A hip that lies the wrong way has none."""
        shown = window.crop(self.grey, self.spacing)
        blank: Floats = np.zeros(shown.shape, np.float32)
        is_coronal = "ilium_end" in self.landmarks
        is_mirrored = window.axes[0, 0] != self.place.axes[0, 0]
        if window.axes[1, 1] != 1 or (is_coronal and is_mirrored):
            return window, shown, dict.fromkeys([*self.masks, *names.DERIVED], blank)
        maps = dict.fromkeys(names.VIEWS + names.LINES + tuple(_SPOTS), blank) if self.view else {}
        for name in self.masks.keys() & set(structures):
            levels = window.crop(self.masks[name] * np.uint8(255), self.spacing)
            maps[name] = levels / np.float32(255)

        radius = place.radius / window.step
        rim = window.to_pixels(place.rim)
        disc = (DISC_RADIUS * radius + 0.5 - _distances(shown.shape, rim, rim)).clip(0, 1)
        if self.view in ("transverse", "off_plane"):
            maps[f"{self.view}_view"] = disc
        if is_coronal:
            maps[names.CORONAL_VIEW] = disc
            maps |= self._graf_maps(window, radius) if names.BASE_LINE in structures else {}
            if "lower_limb" not in self.landmarks:  # where the roof would run is not known
                for name in (names.ROOF_LINE, names.RIM_SPOT, names.TURNING_SPOT):
                    maps.pop(name, None)
        if self.view == "other":
            del maps[names.TRANSVERSE_VIEW]
        return window, shown, maps

    def _graf_maps(self, window: Window, radius: float) -> dict[str, Floats]:
        points = {name: window.to_pixels(point) for name, point in self.landmarks.items()}
        strokes = {name: (point, point, _SPOT_SIGMA) for name, point in _SPOTS.items()}
        strokes[names.BASE_LINE] = ("ilium_start", "ilium_end", _LINE_SIGMA)
        strokes[names.ROOF_LINE] = ("ilium_end", "lower_limb", _LINE_SIGMA)
        maps = {}
        for name, (start, end, sigma) in strokes.items():
            if {start, end} <= points.keys():
                distances = _distances(window.size[::-1], points[start], points[end])
                maps[name] = np.exp(-0.5 * np.minimum(distances / (sigma * radius), 6) ** 2)
        return maps


def close_ups(
    rng: Generator, frame: LabelledFrame, size: tuple[int, ...], structures: Sequence[str]
) -> Iterator[Picture]:
    """Yield the hip about as the finder places it, and sometimes as the finder mistakes it."""
    places = [frame.place]
    if frame.head and rng.random() < _MISLAID_SHARE:
        axes = ORIENTATIONS[rng.integers(1, 8) if rng.random() < 0.5 else 1] @ frame.place.axes
        place = Place(frame.head.centre, axes, frame.head.radius).moved(*_RIM_FROM_HEAD)
        if frame.view == "coronal" and rng.random() < 0.4:  # anywhere near the hip
            place = place.moved(rng.normal(0, 0.8), rng.normal(0, 0.8), rng.uniform(0.4, 1.2))
        places.append(place)
    for place in places:
        # A little wide, because augmentation more often zooms in than it can fill a border.
        seen = place.moved(rng.normal(0, 0.08), rng.normal(0, 0.08), rng.lognormal(0.03, 0.09))
        yield frame.picture(seen.close_up(size), place, structures)


def overviews(
    rng: Generator, frame: LabelledFrame, size: tuple[int, ...], structures: Sequence[str]
) -> Iterator[Picture]:
    """Yield the whole frame at any scale: once the right way round, and once in a wrong one."""
    own = frame.place
    middle = frame.spacing * frame.grey.shape[::-1] / 2
    for axes in (own.axes, ORIENTATIONS[max(int(rng.integers(-1, 8)), 1)] @ own.axes):
        width = own.radius / np.exp(rng.uniform(*np.log(_FINDER_RADII)))
        spare = np.maximum(width / 2 - middle, 0.08 * width)
        centre = middle + spare * rng.uniform(-1, 1, 2)
        centre = centre.clip(own.rim - 0.35 * width, own.rim + 0.35 * width)
        place = own
        if frame.view == "transverse" and frame.head:
            place = replace(own, rim=frame.head.centre, axes=axes).moved(*_RIM_FROM_HEAD)
        yield frame.picture(Window(centre, axes, width / size[0], size), place, structures)


def _distances(shape: Sequence[int], start: Floats, end: Floats) -> Floats:
    """Return each pixel's distance from a segment."""
    (left, top), (across, down) = start.tolist(), (end - start).tolist()
    x = np.arange(shape[1], dtype=np.float32) - left
    y = np.arange(shape[0], dtype=np.float32)[:, None] - top
    share = ((x * across + y * down) / (across**2 + down**2 + 1e-9)).clip(0, 1)
    return np.sqrt((x - share * across) ** 2 + (y - share * down) ** 2)
