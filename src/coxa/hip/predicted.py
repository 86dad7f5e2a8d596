"""Measuring hips with trained networks."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from coxa.core.arrays import Array, Floats
from coxa.core.parallel import in_threads
from coxa.core.scan import Scan
from coxa.hip.adequacy.assessment import assess_prediction
from coxa.hip.adequacy.standard_plane import CERTAINTY_THRESHOLDS
from coxa.hip.analysis import Analysis
from coxa.hip.findings import measure_masks
from coxa.hip.frames.analyser import FrameAnalyser
from coxa.hip.intervals import interval_scales, with_intervals
from coxa.hip.result import Result
from coxa.hip.segmenting import segment
from coxa.hip.structures import LABRUM, PELVIS
from coxa.hip.verdict import accepted, classified, declined, with_observations, without_voxel_size
from coxa.inference.network import Network
from coxa.subject.age import Age
from coxa.subject.card import CRITERIA, FINDER, MeasurerCard
from coxa.subject.reading import Reading, Sketch, reasons_of, with_reasons


class Reader:
    """Runs each of a model's networks once. The labrum comes from the pelvis's, if it learnt it."""

    def __init__(self, folder: Path, card: MeasurerCard) -> None:
        self._card, self._sources = card, dict(card.segmenters)
        self._networks = {name: Network(folder / name) for name in card.networks}
        self._thresholds = CERTAINTY_THRESHOLDS | card.certainty_thresholds
        if LABRUM in self._networks[card.segmenters[PELVIS]].card.learnt:
            self._sources[LABRUM] = card.segmenters[PELVIS]
        self._by_close_ups = None
        if finder := self._sources.pop(FINDER, None):
            close_up = self._networks[self._sources[PELVIS]]
            self._by_close_ups = FrameAnalyser(self._networks[finder], close_up)

    def read(self, scan: Scan, age: Age, keep_masks: bool) -> Reading[Result]:
        if scan.kind == "volume" and scan.affine is None:
            return without_voxel_size({})
        kept = self._sources if keep_masks else {}
        reading = Reading[Result]([], [], {name: np.zeros(scan.array.shape, bool) for name in kept})
        affine, is_calibrated = scan.probe_affine, scan.affine is not None
        analysed = in_threads(
            lambda view: self.analyse(scan.array[view[1]], affine, is_calibrated, keep_masks),
            scan.views,
        )
        for (frame, index), panes in zip(scan.views, analysed, strict=True):
            for pane, analysis in enumerate(panes):
                result = self._verdict(analysis, frame, scan, age)
                reading.results.append(replace(result, pane=pane) if len(panes) > 1 else result)
                reading.sketches.append(
                    analysis.found.sketch if result.status == "ok" else Sketch()
                )
                for name in reading.masks.keys() & analysis.masks.keys():
                    reading.masks[name][index] |= analysis.masks[name]
        return reading

    def analyse(
        self, image: Array, affine: Floats, is_calibrated: bool, keep_masks: bool = True
    ) -> list[Analysis]:
        """Return the analysis of an image, or of each pane of a dual screen from the left."""
        is_by_criteria = self._card.adequacy_method == CRITERIA
        if self._by_close_ups:
            kept = self._sources if keep_masks or not is_by_criteria else ()
            panes = self._by_close_ups(image, affine, is_calibrated, kept)
        else:
            panes = [self._by_masks(image, affine, is_calibrated)]
        return panes if is_by_criteria else [self._rescored(own, image, affine) for own in panes]

    def _by_masks(self, image: Array, affine: Floats, is_calibrated: bool) -> Analysis:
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
        return Analysis(masks, found, adequacy, interval_scales(found, sources))

    def _rescored(self, analysis: Analysis, image: Array, affine: Floats) -> Analysis:
        if analysis.adequacy.objection:
            return analysis
        score = self._networks[self._card.adequacy_method].adequacy(image, affine, analysis.masks)
        return analysis._replace(adequacy=replace(analysis.adequacy, score=score))

    def _verdict(self, analysis: Analysis, frame: int | None, scan: Scan, age: Age) -> Result:
        _, found, adequacy, scales = analysis
        if adequacy.objection or adequacy.score < self._card.adequacy_threshold:
            result = declined(adequacy, frame)
            # Masks alone do not say that this is a hip, and so not that it is a dislocated one.
            return (
                with_observations(result, found, scan.probe_affine)
                if self._by_close_ups
                else result
            )
        result = with_intervals(
            accepted(found, adequacy, frame), scales, self._card, scan.is_simulated
        )
        result = with_reasons(result, *reasons_of(result), *adequacy.complaints, *adequacy.skipped)
        return classified(with_observations(result, found, scan.probe_affine), age)
