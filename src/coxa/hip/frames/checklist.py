"""Whether a sighting is a hip in Graf's standard plane, and if not, why not."""

from collections.abc import Iterator

from coxa.core.structures import FEMORAL_HEAD
from coxa.hip import structures as names
from coxa.hip.adequacy.assessment import UNMET_BY_MODEL, Adequacy, by_worst
from coxa.hip.adequacy.criteria import Criterion, grade
from coxa.hip.findings import Findings
from coxa.hip.frames.screen import Screen
from coxa.hip.frames.sighting import SHOWS, Sighting
from coxa.subject.reading import Reason

NOT_RECOGNISED = Reason(
    "not_recognised", "not recognised: nothing here looks like an infant's hip in the coronal view"
)
_TRANSVERSE = Reason(
    "transverse_view",
    "transverse view: Graf's angles need the coronal one; turn the probe along the body",
)
_MIN_CORONAL, _MIN_TRANSVERSE, _MIN_PART = 0.7, 0.8, 0.6  # certainties
_MIN_SPOT = 0.35  # the peak probability of a point that was found
_MAX_RIVAL = 0.35  # the certainty of the other view
_MIN_RADIUS_PIXELS = 16  # the least that it was trained on
_HEAD_RADIUS_MM = (4.0, 16.0)
_CLEAR_ABOVE = 0.85  # radii, from the rim up to the head's centre
_MIN_BEND_DEG = 3
_ALPHA_DEG = (20.0, 88.0)

# Each pair is a bad value and a good one.
_TILT_DEG = (16, 10)
_WING_DEG = (20, 11)
_OFF_PLANE = (0.75, 0.25)
_LOWER_LIMB = (0.2, 0.5)
_CLEAR_LINE = (0.3, 0.45)
_SPREAD_DEG = (7, 3)
_ILIUM_RADII = (0.7, 1.05)  # the base line's pivot must be in view

# Alpha can be measured without these, so each takes only a share off the score.
_SHARES = {
    names.CHONDRO_OSSEOUS_BORDER: 0.2,
    names.LABRUM: 0.12,
    names.SYNOVIAL_FOLD: 0.05,
    names.JOINT_CAPSULE: 0.05,
}


def objection_to(sighting: Sighting, screen: Screen, is_calibrated: bool) -> Reason | None:
    """Return why it is no coronal hip. A view is named only when the model is sure of it."""
    coronal, transverse = map(sighting.certainty, (names.CORONAL_VIEW, names.TRANSVERSE_VIEW))
    if transverse > _MIN_TRANSVERSE and coronal < _MAX_RIVAL:
        return _TRANSVERSE
    if coronal < _MIN_CORONAL or transverse > _MAX_RIVAL or "ilium_end" not in sighting.points:
        return NOT_RECOGNISED
    joint = max(map(sighting.certainty, (FEMORAL_HEAD, names.JOINT_CAPSULE)))
    if min(sighting.certainty(names.PELVIS), joint) < _MIN_PART:  # a bare edge of bone is no hip
        return NOT_RECOGNISED
    radius = sighting.place.radius
    if (pixels := radius / screen.spacing.max()) < _MIN_RADIUS_PIXELS:
        text = f"the femoral head is only {2 * pixels:.0f} pixels across; save the picture larger"
        return Reason("low_resolution", text)
    if is_calibrated and not _HEAD_RADIUS_MM[0] < radius < _HEAD_RADIUS_MM[1]:
        text = f"a femoral head of radius {radius:.1f} mm is not an infant's; check the spacing"
        return Reason("head_size", text)
    return None


def checklist(sighting: Sighting) -> dict[str, bool]:
    """Return whether each of Graf's items shows, in his order, of those that the model learnt."""
    order = (
        names.CHONDRO_OSSEOUS_BORDER, FEMORAL_HEAD, names.SYNOVIAL_FOLD, names.JOINT_CAPSULE,
        names.LABRUM, names.CARTILAGE_ROOF,
    )  # fmt: skip
    shown = {name: sighting.peak(name) > SHOWS for name in order if sighting.has_learnt(name)}
    has_roof = "lower_limb" in sighting.points
    return shown | {
        FEMORAL_HEAD: sighting.head is not None,
        "bony_roof": has_roof and _roof(sighting) > UNMET_BY_MODEL,
        "turning_point": has_roof and sighting.peak(names.TURNING_SPOT) > _MIN_SPOT,
        "lower_limb": _lower_limb(sighting) > UNMET_BY_MODEL,
        "straight_ilium": _straight_ilium(sighting) > UNMET_BY_MODEL,
    }


def assess(sighting: Sighting, found: Findings) -> Adequacy:
    """Return the worst criterion's score, less a share for each further item that does not show."""
    adequacy = by_worst(list(_criteria(sighting, found)), found, UNMET_BY_MODEL)
    missed = sum(
        share * (1 - sighting.certainty(name))
        for name, share in _SHARES.items()
        if sighting.has_learnt(name)
    )
    return Adequacy(adequacy.score * (1 - missed), adequacy.weakest, adequacy.complaints)


def _criteria(sighting: Sighting, found: Findings) -> Iterator[Criterion]:
    yield Criterion(
        "no_lower_limb",
        _lower_limb(sighting),
        "no lower limb shows; slide the probe over the middle of the socket, or raise the gain",
    )
    yield Criterion(
        "ilium_cut",
        grade(sighting.ilium_radii, *_ILIUM_RADII),
        "too little of the ilium shows above the rim; move the probe cranially",
    )
    if "alpha_deg" in found.values:
        is_possible = _ALPHA_DEG[0] < found.values["alpha_deg"] < _ALPHA_DEG[1]
        yield Criterion(
            "unsure_lines",
            is_possible * min(_roof(sighting), grade(sighting.alpha_spread_deg, *_SPREAD_DEG)),
            "the model cannot lay the lines surely; turn the probe until the bone echoes sharply",
        )
    yield Criterion(
        "curved_ilium",
        _straight_ilium(sighting),
        "the ilium is not straight, so the plane misses the middle of the roof; turn the probe",
    )
    yield Criterion(
        "tilted_ilium",
        _level_ilium(sighting),
        f"tilted ilium: it lies at {abs(sighting.tilt_deg):.0f}° to the probe; "
        "rock the probe until it is level",
    )


def can_tell_dislocation(sighting: Sighting) -> bool:
    """Whether the head's place means anything. Off the plane, the base line points anywhere.

    A dislocated head draws the probe off the plane too, so there it must lie clear above the rim.
    """
    if grade(sighting.certainty(names.BASE_LINE), *_CLEAR_LINE) < UNMET_BY_MODEL:
        return False
    if min(_straight_ilium(sighting), _level_ilium(sighting)) > UNMET_BY_MODEL:
        return True
    head, rim = sighting.rough_head, sighting.points["ilium_end"]
    return bool(head and (rim - head.centre) @ sighting.place.axes[1] > _CLEAR_ABOVE * head.radius)


def _lower_limb(sighting: Sighting) -> float:
    return grade(sighting.peak(names.LIMB_SPOT), *_LOWER_LIMB) * ("lower_limb" in sighting.points)


def _roof(sighting: Sighting) -> float:
    return grade(min(map(sighting.certainty, names.LINES)), *_CLEAR_LINE)


def _straight_ilium(sighting: Sighting) -> float:
    by_wing = grade(abs(sighting.wing_deg), *_WING_DEG) if _is_bent(sighting) else 1.0
    return min(by_wing, grade(sighting.certainty(names.OFF_PLANE_VIEW), *_OFF_PLANE))


def _level_ilium(sighting: Sighting) -> float:
    by_wing = 1.0 if _is_bent(sighting) else grade(abs(sighting.wing_deg), *_WING_DEG)
    return min(by_wing, grade(abs(sighting.tilt_deg), *_TILT_DEG))


def _is_bent(sighting: Sighting) -> bool:
    """A wing that is steep, but in line with the base line, is a matter of tilt."""
    return abs(sighting.wing_deg - sighting.tilt_deg) > _MIN_BEND_DEG
