"""Scoring a method's masks and angles on one hip."""

from collections.abc import Callable, Iterator

import numpy as np

from coxa.anatomy.head import fit_head
from coxa.core.errors import UnmeasurableError
from coxa.core.structures import FEMORAL_HEAD
from coxa.hip.angle_scores import angle_rows
from coxa.hip.segmenting import HipSegmentation
from coxa.hip.structures import PELVIS
from coxa.subject.case import Case
from coxa.subject.prediction import Prediction, Predictor, Row, mask_row

# What is compared, beside each structure against its own mask.
PELVIS_SLICES = "pelvis_slices"
WHOLE_HEAD = "femoral_head_sphere"


def score_case(
    predictor: Predictor, found: Prediction, case: Case, crop: str, truth: Callable[[], Row]
) -> Iterator[Row]:
    is_frame = case.image.ndim == 2
    if (
        isinstance(found.segmentation, HipSegmentation)
        and is_frame
        and PELVIS in found.masks
        and predictor.sees == "image"
    ):
        yield from angle_rows(found.segmentation, case.affine, truth())
    for name in sorted(set(found.masks) & set(case.masks)):
        reference, predicted = case.masks[name], found.masks[name]
        errors = _head_errors(found, case) if name == FEMORAL_HEAD else {}
        yield mask_row(name, reference, predicted, case) | errors
        if name == FEMORAL_HEAD and case.sphere is not None:
            whole = case.sphere.mask(case.image.shape, case.affine)
            yield mask_row(WHOLE_HEAD, whole, predicted, case) | errors
        if name == PELVIS and predictor.takes_slices and not is_frame and reference.any():
            central = case.slice(int(np.median(np.flatnonzero(reference.any(axis=(1, 2))))))
            predicted = predictor.predict(central).masks[name]
            yield mask_row(PELVIS_SLICES, central.masks[name], predicted, central)


def _head_errors(prediction: Prediction, case: Case) -> dict[str, float]:
    """Return the errors of the head's centre and radius. A mask is fitted as in measuring."""
    if case.sphere is None or not case.is_calibrated:
        return {}
    try:
        sphere = prediction.sphere or fit_head(prediction.masks[FEMORAL_HEAD], case.affine)
    except UnmeasurableError:
        return {}
    offset = np.abs(sphere.centre - case.sphere.centre)
    return {
        **{f"centre_{axis}_mm": float(error) for axis, error in zip("xyz", offset, strict=False)},
        "centre_mm": float(np.linalg.norm(offset)),
        "radius_mm": abs(sphere.radius - case.sphere.radius),
    }
