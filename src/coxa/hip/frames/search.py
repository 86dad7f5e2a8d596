"""Finding each hip on a screen, and looking at it closely.

The finder proposes places at low resolution, in every orientation. The close-up network then
confirms each, and corrects its place and its scale.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from coxa.hip.frames.close_up import CloseUp
from coxa.hip.frames.maps import DISC_RADIUS, blobs, certainty
from coxa.hip.frames.screen import Screen, Square
from coxa.hip.frames.sighting import Sighting
from coxa.hip.frames.window import ORIENTATIONS, Place, Window, oriented
from coxa.hip.structures import CORONAL_VIEW, TRANSVERSE_VIEW
from coxa.inference.network import Network

_MIN_PROPOSAL = 0.2
_MIN_DISC_PIXELS = 2.5  # its radius, in the finder's pixels
_MAX_TRIES = 5  # proposals that get a close-up
_MIN_CONFIRMED = 0.4
_SURE = 0.9  # no other orientation is tried for a hip that is this plainly coronal
_SAME_PLACE = 0.6  # radii between two proposals of one orientation
_SAME_HIP = 2.0  # radii between two heads' centres
_HEAD_FROM_RIM = (1.1, 0.0)
# The close-ups whose readings are averaged: each one's shift, in radii, and its zoom.
_JITTERS = ((0.0, 0.0, 1.0), (0.06, -0.05, 0.92), (-0.05, 0.06, 1.08))


@dataclass(frozen=True, eq=False)
class _Candidate:
    place: Place
    score: float

    def is_same_hip(self, other: _Candidate) -> bool:
        heads = [own.place.moved(*_HEAD_FROM_RIM).rim for own in (self, other)]
        reach = _SAME_HIP * max(self.place.radius, other.place.radius)
        return bool(np.linalg.norm(heads[0] - heads[1]) < reach)

    def is_same_place(self, other: _Candidate) -> bool:
        is_near = np.linalg.norm(self.place.rim - other.place.rim) < _SAME_PLACE * self.place.radius
        return bool(is_near and (self.place.axes == other.place.axes).all())


class Search:
    def __init__(self, finder: Network, close_up: Network) -> None:
        self._finder, self._close_up = finder, close_up

    def __call__(self, screen: Screen) -> list[Sighting]:
        """Return each hip, whatever its view."""
        found = self._confirmed(screen, screen.squares()) or self._confirmed(screen, screen.tiles())
        return [
            Sighting(hip.place, self._look(screen, [hip.place.moved(*by) for by in _JITTERS]))
            for hip in found
        ]

    def _confirmed(self, screen: Screen, squares: list[Square]) -> list[_Candidate]:
        proposals = [found for square in squares for found in self._proposals(screen, square)]
        tried: list[_Candidate] = []
        confirmed: list[_Candidate] = []
        for proposal in sorted(proposals, key=lambda own: -own.score):
            is_settled = any(hip.score > _SURE and hip.is_same_hip(proposal) for hip in confirmed)
            if is_settled or len(tried) == _MAX_TRIES or any(map(proposal.is_same_place, tried)):
                continue
            tried.append(proposal)
            (seen,) = self._look(screen, [proposal.place])
            view = max((CORONAL_VIEW, TRANSVERSE_VIEW), key=seen.certainty)
            if seen.certainty(view) > _MIN_CONFIRMED:
                score = (3 * seen.certainty(view) + proposal.score) / 4
                confirmed.append(_Candidate(seen.place(view), score))
        hips: list[_Candidate] = []
        for hip in sorted(confirmed, key=lambda own: -own.score):
            if not any(map(hip.is_same_hip, hips)):
                hips.append(hip)
        return hips

    def _proposals(self, screen: Screen, square: Square) -> Iterator[_Candidate]:
        (centre, side), size = square, self._finder.card.size
        windows = [Window(centre, axes, side / size[0], size) for axes in ORIENTATIONS]
        shown = windows[0].crop(screen.grey, screen.spacing)
        outputs = self._finder.maps([oriented(shown, axes) for axes in ORIENTATIONS])
        for window, maps in zip(windows, outputs, strict=True):
            for disc in blobs(maps[CORONAL_VIEW] + maps[TRANSVERSE_VIEW], _MIN_PROPOSAL):
                if disc.radius > _MIN_DISC_PIXELS:
                    radius = disc.radius * window.step / DISC_RADIUS
                    place = Place(window.to_frame(disc.centre), window.axes, radius)
                    yield _Candidate(place, min(certainty(disc.values), 1))

    def _look(self, screen: Screen, places: list[Place]) -> list[CloseUp]:
        windows = [place.close_up(self._close_up.card.size) for place in places]
        outputs = self._close_up.maps([own.crop(screen.grey, screen.spacing) for own in windows])
        return [CloseUp(*seen) for seen in zip(windows, outputs, strict=True)]
