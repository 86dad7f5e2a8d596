"""Scoring the detector of a leg's regions."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from coxa.cohort.case import Case
from coxa.core.arrays import Box, Floats, bounding_box, window_of
from coxa.core.structures import BONES_BY_REGION
from coxa.inference.regions import detections
from coxa.inference.segmentation import Segmentation
from coxa.metrics.detection import IOU_THRESHOLDS, average_precision, iou


def box_rows(seen: Segmentation, case: Case) -> Iterator[dict[str, Any]]:
    """Yield a row for each region of the case's own leg that either has."""
    found = detections(seen)
    for region in BONES_BY_REGION:
        if (name := f"{case.side}_{region}_box") not in case.masks:
            continue
        true, box = bounding_box(case.masks[name]), found.get(name)
        row = {"comparison": f"{region} box", "box_score": box and box.score, "iou": 0.0}
        if true and box:
            window = window_of(box.corners, case.image.shape, case.grid)
            yield row | {"status": "ok", "iou": iou(_corners(true), _corners(window))}
        elif true or box:
            yield row | {"status": "missed" if true else "invented"}


def precisions(rows: pd.DataFrame) -> dict[str, float]:
    """Return the AP of one region's rows at an IoU of 0.5 and 0.75, and over 0.5 to 0.95."""
    found, references = rows[rows["status"] != "missed"], int((rows["status"] != "invented").sum())
    scores, ious = found["box_score"].to_numpy(float), found["iou"].to_numpy(float)
    each = [average_precision(scores, ious, references, least) for least in IOU_THRESHOLDS]
    return {"ap50": each[0], "ap75": each[5], "ap": float(np.mean(each))}


def _corners(window: Box) -> Floats:
    return np.array([(part.start, part.stop) for part in window], float).T
