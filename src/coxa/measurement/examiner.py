"""All that the segmenters and the criteria say of one hip image, before any threshold."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from coxa.core.arrays import Array, Floats, Mask
from coxa.core.structures import FEMORAL_HEAD, LABRUM, PELVIS
from coxa.inference.network import Network
from coxa.measurement.criteria import Criterion, adequacy_of, judge
from coxa.measurement.findings import Findings, find
from coxa.measurement.intervals import hardness_of
from coxa.measurement.plausibility import implausibility
from coxa.measurement.standard_plane import checklist_share, plane_criteria, skipped_checks

_CLEARLY_UNMET = 0.5
_SURE_HEAD = 0.85
_USUAL_CAUSES = "check that the view is coronal, and that --axes is right"
_TRANSVERSE = (
    "transverse view, or another that is not Graf's: something like a femoral head shows, but no "
    "ilium with a bony roof beside it; turn the probe along the body"
)


@dataclass(frozen=True, eq=False)
class Examination:
    """Attributes:
    objection: Why no threshold would let it be measured, if there is such a reason.
    hardness: For each measure, what its interval is a multiple of.
    skipped: The checks that the model cannot make.
    """

    masks: dict[str, Mask]
    found: Findings
    criteria: list[Criterion]
    adequacy: float
    objection: str | None
    hardness: dict[str, float]
    skipped: list[str]

    @property
    def complaints(self) -> list[str]:
        unmet = [item.complaint for item in self.criteria if item.score < _CLEARLY_UNMET]
        return unmet + ([self.objection] if self.objection else [])


class Examiner:
    """The segmenters of a model folder, each loaded and run once.

    The labrum comes from the pelvis's segmenter, if that has learnt it.
    """

    def __init__(self, folder: Path, segmenters: Mapping[str, str]) -> None:
        self._networks = {name: Network(folder / name) for name in set(segmenters.values())}
        self.sources = dict(segmenters)
        if LABRUM in self._networks[segmenters[PELVIS]].card.learnt:
            self.sources[LABRUM] = segmenters[PELVIS]

    def __call__(self, image: Array, grid: Floats, is_calibrated: bool) -> Examination:
        outputs = {name: network.segment(image, grid) for name, network in self._networks.items()}
        seen = {structure: outputs[name] for structure, name in self.sources.items()}
        masks = {structure: own.mask(structure) for structure, own in seen.items()}
        found, is_frame = find(masks, grid, is_calibrated, is_predicted=True), image.ndim == 2

        objection = implausibility(found, is_calibrated)
        if found.bone is None or found.head is None:
            objection = f"{found.reasons[0]}; {_USUAL_CAUSES}"
            if is_frame and found.head and seen[FEMORAL_HEAD].certainty(FEMORAL_HEAD) > _SURE_HEAD:
                objection = _TRANSVERSE
        criteria, share, skipped = judge(found, masks, grid), 1.0, []
        if is_frame:
            criteria += plane_criteria(found, seen[PELVIS])
            share, skipped = checklist_share(seen[PELVIS]), skipped_checks(seen[PELVIS])
        criteria.sort(key=lambda criterion: criterion.score)
        adequacy = 0.0 if objection else share * adequacy_of(criteria, found)
        hardness = hardness_of(found, seen)
        return Examination(masks, found, criteria, adequacy, objection, hardness, skipped)
