"""Measuring with trained networks."""

import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coxa.core.arrays import Array, Floats, Mask
from coxa.core.scan import Scan
from coxa.core.structures import FEMORAL_HEAD
from coxa.errors import InputError
from coxa.inference.card import CRITERIA, MEASURER_CARD, MeasurerCard
from coxa.inference.network import Network
from coxa.io.files import digest
from coxa.measurement.criteria import Criterion, adequacy_of, judge
from coxa.measurement.findings import Findings, check_age, find
from coxa.measurement.plausibility import implausibility
from coxa.measurement.result import Reading, Result, Sketch
from coxa.mlflow_client import download_measurer

_CLEARLY_UNMET = 0.5
_USUAL_CAUSES = "check that the view is coronal, with the cranial end on the left or --axes set"


@dataclass(frozen=True, eq=False)
class Examination:
    """All that the segmenters and the criteria say of one image, before the threshold.

    Attributes:
        objection: Why no threshold would let it be measured, if there is such a reason.
    """

    masks: dict[str, Mask]
    found: Findings
    criteria: list[Criterion]
    objection: str | None

    @property
    def adequacy(self) -> float:
        return 0.0 if self.objection else adequacy_of(self.criteria, self.found)


class Examiner:
    """The segmenters of a model folder, each loaded and run once."""

    def __init__(self, folder: Path, segmenters: Mapping[str, str]) -> None:
        self._segmenters = segmenters
        self._networks = {name: Network(folder / name) for name in set(segmenters.values())}

    def __call__(self, image: Array, grid: Floats, is_calibrated: bool) -> Examination:
        outputs = {name: network.segment(image, grid) for name, network in self._networks.items()}
        masks = {
            structure: outputs[name][structure] for structure, name in self._segmenters.items()
        }
        found = find(masks, grid, is_calibrated)
        objection = implausibility(found, is_calibrated)
        if found.bone is None or (found.head is None and FEMORAL_HEAD in masks):
            objection = f"{found.reasons[0]}; {_USUAL_CAUSES}"
        return Examination(masks, found, judge(found, masks, grid), objection)


class Measurer:
    """Loads a model folder, or `models:/NAME@ALIAS` from MLflow, and measures scans with it.

    Raises:
        InputError: The folder holds no finished model, or a damaged one.
    """

    def __init__(self, models_dir: str | os.PathLike[str] = "models") -> None:
        self.name, self.folder = str(models_dir), Path(models_dir)
        if self.name.startswith("models:/"):
            self._download = tempfile.TemporaryDirectory()  # removed with this object
            self.folder = download_measurer(self.name, Path(self._download.name))
        if not (self.folder / MEASURER_CARD).is_file():
            raise InputError(
                f"{self.name}: holds no trained model ({MEASURER_CARD} is missing). "
                "Run `dvc repro`, "
                "name another folder with --models, or give masks with --labels."
            )
        self.card = MeasurerCard.read(self.folder / MEASURER_CARD)
        self._examine = Examiner(self.folder, dict(self.card.segmenters.items()))
        method = self.card.adequacy_method
        self._classifier = None if method == CRITERIA else Network(self.folder / method)

    def digest(self) -> str:
        """Return a hash of the cards and the networks in use."""
        return digest(
            self.folder / MEASURER_CARD, *(self.folder / name for name in self.card.networks)
        )

    def __call__(self, scan: Scan, age_days: float | None = None) -> list[Result]:
        """Return one result for a volume, or one for each frame."""
        return self.read(scan, age_days, keep_masks=False).results

    def read(self, scan: Scan, age_days: float | None = None, keep_masks: bool = True) -> Reading:
        """Measure a scan, and keep what an overlay needs."""
        check_age(age_days)
        if scan.kind != self.card.kind:
            profile = "frames" if scan.kind == "frames" else "demo"
            raise InputError(
                f"{scan.name}: is of kind {scan.kind!r}, "
                f"and the model in {self.name} was trained on "
                f"{self.card.kind!r}. Use a model of the `{profile}` profile."
            )
        kept = self.card.segmenters if keep_masks else {}
        reading = Reading([], [], {name: np.zeros(scan.array.shape, bool) for name in kept})
        for frame, index in scan.views:
            image = scan.array[index]
            seen = self._examine(image, scan.grid, scan.affine is not None)
            adequacy = seen.adequacy
            if self._classifier and not seen.objection:
                adequacy = self._classifier.adequacy(image, scan.grid, seen.masks)
            is_accepted = not seen.objection and adequacy >= self.card.adequacy_threshold
            result = (
                seen.found.result(frame, adequacy, age_days)
                if is_accepted
                else _declined(seen, frame, adequacy)
            )
            reading.results.append(result)
            reading.sketches.append(seen.found.sketch if is_accepted else Sketch())
            for name, mask in reading.masks.items():
                mask[index] = seen.masks[name]
        return reading


def _declined(seen: Examination, frame: int | None, adequacy: float) -> Result:
    """Return a result with no measures, which says what to do about it."""
    reasons = [item.complaint for item in seen.criteria if item.score < _CLEARLY_UNMET]
    if seen.objection:
        status = "inadequate" if reasons else "failed"
        return Result(frame, status, [*reasons, seen.objection], adequacy=adequacy)  # type: ignore[arg-type]
    reasons = reasons or [f"most likely, {seen.criteria[0].complaint}"]
    return Result(frame, "inadequate", reasons, adequacy=adequacy)
