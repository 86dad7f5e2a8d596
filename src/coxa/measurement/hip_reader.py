"""Reading hips with trained networks: examine, then accept or decline."""

from pathlib import Path

import numpy as np

from coxa.anatomy.graf import Age
from coxa.core.arrays import Array, Mask
from coxa.core.scan import Scan
from coxa.inference.card import CRITERIA, MeasurerCard
from coxa.inference.network import Network
from coxa.measurement.examiner import Examination, Examiner
from coxa.measurement.findings import NO_VOXEL_SIZE
from coxa.measurement.intervals import with_intervals
from coxa.measurement.result import Reading, Result, Sketch, Status
from coxa.parallel import in_threads


class HipReader:
    def __init__(self, folder: Path, card: MeasurerCard) -> None:
        self._card, self._examine = card, Examiner(folder, card.segmenters)
        method = card.adequacy_method
        self._classifier = None if method == CRITERIA else Network(folder / method)

    def read(self, scan: Scan, age: Age, keep_masks: bool) -> Reading[Result]:
        if scan.kind == "volume" and scan.affine is None:
            return Reading([Result(None, "failed", [NO_VOXEL_SIZE])], [Sketch()], {})
        kept = self._examine.sources if keep_masks else {}
        masks = {name: np.zeros(scan.array.shape, bool) for name in kept}
        reading = Reading[Result]([], [], masks)
        verdicts = in_threads(
            lambda view: self._judge(scan, view[0], scan.array[view[1]], age), scan.views
        )
        for (_, index), (result, sketch, found) in zip(scan.views, verdicts, strict=True):
            reading.results.append(result)
            reading.sketches.append(sketch)
            for name, mask in masks.items():
                mask[index] = found[name]
        return reading

    def _judge(
        self, scan: Scan, frame: int | None, image: Array, age: Age
    ) -> tuple[Result, Sketch, dict[str, Mask]]:
        seen = self._examine(image, scan.grid, scan.affine is not None)
        adequacy = seen.adequacy
        if self._classifier and not seen.objection:
            adequacy = self._classifier.adequacy(image, scan.grid, seen.masks)
        if seen.objection or adequacy < self._card.adequacy_threshold:
            return _declined(seen, frame, adequacy), Sketch(), seen.masks
        result = seen.found.result(frame, adequacy, age)
        result = with_intervals(result, seen.hardness, self._card.calibration, age)
        result.reasons.extend(seen.complaints + seen.skipped)
        return result, seen.found.sketch, seen.masks


def _declined(seen: Examination, frame: int | None, adequacy: float) -> Result:
    """Return a result with no measures, which says what to do about it."""
    status: Status = "failed" if seen.complaints == [seen.objection] else "inadequate"
    reasons = seen.complaints or [f"most likely, {seen.criteria[0].complaint}"]
    return Result(frame, status, reasons + seen.skipped, adequacy=adequacy)
