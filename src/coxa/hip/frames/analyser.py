"""From a frame to an analysis of each hip on it."""

from collections.abc import Collection

import numpy as np

from coxa.anatomy.head import Sphere
from coxa.core.arrays import Array, Floats, Mask
from coxa.core.echo_field import to_grey_levels
from coxa.core.structures import FEMORAL_HEAD
from coxa.hip import structures as names
from coxa.hip.adequacy.assessment import Adequacy
from coxa.hip.analysis import Analysis
from coxa.hip.findings import NO_RIM_IN_FRAME, Findings
from coxa.hip.frames.checklist import (
    NOT_RECOGNISED,
    assess,
    can_tell_dislocation,
    checklist,
    objection_to,
)
from coxa.hip.frames.screen import Screen
from coxa.hip.frames.search import Search
from coxa.hip.frames.sighting import Sighting
from coxa.hip.geometry.lines import GrafLines
from coxa.inference.network import Network
from coxa.inference.segmentation import largest_blob
from coxa.subject.reading import Reason

_NO_LABRUM = Reason("no_beta", "no beta: the labrum does not show")
_UNLEARNT_LABRUM = Reason("no_beta", "no beta: the model never learnt the labrum")
_NO_HEAD = Reason("no_coverage", "no coverage: the femoral head's outline does not show")
_MIN_SIDE = 32  # pixels
_MIN_DOUBT = 0.05
_DOUBT_PER_DEGREE = 0.03  # between the close-ups


class FrameAnalyser:
    def __init__(self, finder: Network, close_up: Network) -> None:
        self._search = Search(finder, close_up)

    def __call__(
        self, image: Array, affine: Floats, is_calibrated: bool, kept: Collection[str]
    ) -> list[Analysis]:
        """Return an analysis for each pane, from the left. `kept` names the masks to draw."""
        blank = {name: np.zeros(image.shape, bool) for name in kept}
        nothing = Analysis(blank, Findings(), Adequacy(0.0, None, [], NOT_RECOGNISED), {})
        if min(image.shape) < _MIN_SIDE:
            return [nothing]
        screen = Screen(to_grey_levels(image), np.linalg.norm(affine, axis=0))
        candidates = self._search(screen) if screen.has_echoes else []
        objections = {own: objection_to(own, screen, is_calibrated) for own in candidates}
        sightings = [own for own, objection in objections.items() if objection != NOT_RECOGNISED]
        if not sightings:
            return [nothing]
        # From the left; or from the top, where one picture lies above the other.
        axis = int(np.ptp([own.place.rim for own in sightings], axis=0).argmax())
        panes = []
        for sighting in sorted(sightings, key=lambda own: own.place.rim[axis]):
            objection = objections[sighting]
            found = Findings() if objection else _findings(sighting, affine / screen.spacing)
            adequacy = Adequacy(0.0, None, [], objection) if objection else assess(sighting, found)
            masks = {name: _mask(sighting, name, screen) for name in kept}
            panes.append(Analysis(masks, found, adequacy, _interval_scales(sighting, found)))
        if len(panes) == 1 and (pane := screen.pane_of(sightings[0].place)) is not None:
            panes.insert(1 - pane, nothing)  # the other picture must not go unmentioned
        return panes


def _findings(sighting: Sighting, shear: Floats) -> Findings:
    """Measure in probe coordinates, which differ from the screen's if its pixels are sheared."""
    points = {name: shear @ point for name, point in sighting.points.items()}
    head, rough = (
        own and Sphere(shear @ own.centre, own.radius)
        for own in (sighting.head, sighting.rough_head)
    )
    found = Findings(head=head, checklist=checklist(sighting))
    if "lower_limb" in points:
        found.add_lines(lines := GrafLines(points))
    else:  # the base line alone tells a dislocation
        medial = points["ilium_end"] + shear @ sighting.place.axes[1]
        lines = GrafLines(points | {"bony_rim": points["ilium_end"], "lower_limb": medial})
    if rough and (dislocation := lines.dislocation(rough)):
        found.decentred, found.dislocation = True, dislocation
    if not can_tell_dislocation(sighting):
        found.dislocation = None
    found.reasons += [_NO_HEAD] * (head is None) + [NO_RIM_IN_FRAME]
    if "labrum" not in points:
        found.reasons.append(_NO_LABRUM if sighting.has_learnt(names.LABRUM) else _UNLEARNT_LABRUM)
    return found


def _mask(sighting: Sighting, name: str, screen: Screen) -> Mask:
    seen = sighting.close_ups[0]
    return seen.window.to_mask(largest_blob(seen.maps[name]), screen.grey.shape, screen.spacing)


def _interval_scales(sighting: Sighting, found: Findings) -> dict[str, float]:
    """Return, for each measure, a number that grows with its likely error.

    Model cards store multiples of it, so a change to it needs a new format of card.
    """
    shared = _MIN_DOUBT + _DOUBT_PER_DEGREE * sighting.alpha_spread_deg
    behind = {"alpha_deg": names.ROOF_LINE, "beta_deg": names.LABRUM, "fhc_percent": FEMORAL_HEAD}
    return {
        measure: shared + 2 - sighting.peak(names.BASE_LINE) - sighting.certainty(name)
        for measure, name in behind.items()
        if measure in found.values
    }
