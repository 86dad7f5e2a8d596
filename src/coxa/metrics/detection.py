"""How well boxes are detected."""

import numpy as np

from coxa.core.arrays import Floats

IOU_THRESHOLDS = np.linspace(0.5, 0.95, 10)


def iou(first: Floats, second: Floats) -> float:
    """Return the intersection over the union of two boxes, each given by its two corners."""
    shared = np.maximum(np.minimum(first[1], second[1]) - np.maximum(first[0], second[0]), 0).prod()
    return float(shared / (np.ptp(first, axis=0).prod() + np.ptp(second, axis=0).prod() - shared))


def average_precision(scores: Floats, ious: Floats, references: int, threshold: float) -> float:
    """Return COCO's AP, over 101 recalls, of detections that each have one reference at most.

    Args:
        ious: Of each detection with its reference; 0 if it has none.
    """
    hits = np.cumsum(ious[np.argsort(-scores, kind="stable")] >= threshold)
    precision = np.maximum.accumulate((hits / np.arange(1, len(hits) + 1))[::-1])[::-1]
    reached = np.searchsorted(hits / max(references, 1), np.linspace(0, 1, 101) - 1e-12)
    return float(np.append(precision, 0)[reached].mean())
