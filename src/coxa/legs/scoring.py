"""Scoring a method's boxes or masks on one leg."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from coxa.core.arrays import Array, Box, Floats, bounding_box, window_of
from coxa.inference.network import Network
from coxa.inference.segmentation import Segmentation
from coxa.legs.detection import detections
from coxa.legs.structures import BONES_BY_REGION, BOXES
from coxa.metrics.detection import iou
from coxa.subject.case import Case
from coxa.subject.prediction import Prediction, Predictor, Row, mask_row

BASELINES: dict[str, Callable[[float, Case], Prediction]] = {}


def segment(network: Network, image: Array, affine: Floats) -> Segmentation:
    return network.segment(image, affine)


def score_case(
    predictor: Predictor, found: Prediction, case: Case, crop: str, truth: Callable[[], Row]
) -> Iterator[Row]:
    if found.segmentation and set(predictor.structures) & set(BOXES):
        yield from box_rows(found.segmentation, case)
        return
    for name in sorted(set(found.masks) & set(case.masks)):
        comparison = f"{name} in the {crop} region" if crop else name
        yield mask_row(comparison, case.masks[name], found.masks[name], case)


def box_rows(seen: Segmentation, case: Case) -> Iterator[dict[str, Any]]:
    """Yield a row for each region of the case's own leg that either has."""
    found = detections(seen)
    for region in BONES_BY_REGION:
        if (name := f"{case.side}_{region}_box") not in case.masks:
            continue
        true, box = bounding_box(case.masks[name]), found.get(name)
        row = {"comparison": f"{region} box", "box_score": box and box.score, "iou": 0.0}
        if true and box:
            window = window_of(box.corners, case.image.shape, case.affine)
            yield row | {"status": "ok", "iou": iou(_corners(true), _corners(window))}
        elif true or box:
            yield row | {"status": "missed" if true else "invented"}


def _corners(window: Box) -> Floats:
    return np.array([(part.start, part.stop) for part in window], float).T
