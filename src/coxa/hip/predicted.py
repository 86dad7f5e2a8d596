"""Measuring hips with trained networks."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coxa.core.arrays import Array, Floats, Mask
from coxa.core.parallel import in_threads
from coxa.core.scan import Scan
from coxa.hip.adequacy.assessment import Adequacy, assess_prediction
from coxa.hip.adequacy.standard_plane import CERTAINTY_THRESHOLDS
from coxa.hip.findings import Findings, measure_masks
from coxa.hip.intervals import interval_scales, with_intervals
from coxa.hip.result import Result
from coxa.hip.segmenting import segment
from coxa.hip.structures import LABRUM, PELVIS
from coxa.hip.verdict import accepted, classified, declined, without_voxel_size
from coxa.inference.network import Network
from coxa.subject.age import Age
from coxa.subject.card import CRITERIA, MeasurerCard
from coxa.subject.reading import Reading, Sketch, reasons_of, with_reasons


class Analysis(NamedTuple):
    """All that is known of one image before the threshold of adequacy is applied."""

    masks: dict[str, Mask]
    found: Findings
    adequacy: Adequacy
    interval_scales: dict[str, float]


class Reader:
    """Runs each of a model's networks once. The labrum comes from the pelvis's, if it learnt it."""

    def __init__(self, folder: Path, card: MeasurerCard) -> None:
        self._card, self._sources = card, dict(card.segmenters)
        self._networks = {name: Network(folder / name) for name in card.networks}
        self._thresholds = CERTAINTY_THRESHOLDS | card.certainty_thresholds
        if LABRUM in self._networks[card.segmenters[PELVIS]].card.learnt:
            self._sources[LABRUM] = card.segmenters[PELVIS]

    def read(self, scan: Scan, age: Age, keep_masks: bool) -> Reading[Result]:
        if scan.kind == "volume" and scan.affine is None:
            return without_voxel_size({})
        kept = self._sources if keep_masks else {}
        reading = Reading[Result]([], [], {name: np.zeros(scan.array.shape, bool) for name in kept})
        affine, is_calibrated = scan.probe_affine, scan.affine is not None
        analyses = in_threads(
            lambda view: self.analyse(scan.array[view[1]], affine, is_calibrated), scan.views
        )
        for (frame, index), analysis in zip(scan.views, analyses, strict=True):
            result = self._verdict(analysis, frame, age, scan.is_simulated)
            reading.results.append(result)
            reading.sketches.append(analysis.found.sketch if result.status == "ok" else Sketch())
            for name, mask in reading.masks.items():
                mask[index] = analysis.masks[name]
        return reading

    def analyse(self, image: Array, affine: Floats, is_calibrated: bool) -> Analysis:
        outputs = {
            name: segment(self._networks[name], image, affine)
            for name in set(self._sources.values())
        }
        sources = {structure: outputs[name] for structure, name in self._sources.items()}
        masks = {structure: own.mask(structure) for structure, own in sources.items()}
        found = measure_masks(masks, affine, is_calibrated, is_predicted=True)
        adequacy = assess_prediction(
            found, image, masks, sources, affine, is_calibrated, self._thresholds
        )
        if self._card.adequacy_method != CRITERIA and not adequacy.objection:
            classifier = self._networks[self._card.adequacy_method]
            adequacy = replace(adequacy, score=classifier.adequacy(image, affine, masks))
        return Analysis(masks, found, adequacy, interval_scales(found, sources))

    def _verdict(
        self, analysis: Analysis, frame: int | None, age: Age, is_simulated: bool
    ) -> Result:
        _, found, adequacy, scales = analysis
        if adequacy.objection or adequacy.score < self._card.adequacy_threshold:
            return declined(adequacy, frame)
        result = with_intervals(accepted(found, adequacy, frame), scales, self._card, is_simulated)
        result = with_reasons(result, *reasons_of(result), *adequacy.complaints, *adequacy.skipped)
        return classified(result, age)
