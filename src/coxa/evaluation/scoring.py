"""Scoring a method on each test case."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from coxa.anatomy.head import Sphere, fit_head
from coxa.anatomy.references import ribbon
from coxa.cohort.case import Case
from coxa.cohort.prepared import Prepared
from coxa.cohort.sampling import PredictedMasks, adequate_slices
from coxa.core.arrays import Mask
from coxa.core.structures import BOXES, FEMORAL_HEAD, PELVIS
from coxa.errors import InputError, UnmeasurableError
from coxa.evaluation.angles import angle_rows
from coxa.evaluation.regions import box_rows
from coxa.evaluation.sweeps import adequate_test_sweeps
from coxa.inference.canvas import Canvas
from coxa.inference.card import Sight
from coxa.inference.handcrafted import find_bone
from coxa.inference.network import Network
from coxa.inference.segmentation import Segmentation
from coxa.metrics.segmentation import score

Row = dict[str, Any]

# What is compared, beside each structure against its own mask.
PELVIS_SLICES = "pelvis_slices"
WHOLE_HEAD = "femoral_head_sphere"

_ANY_CANVAS = (100, 100, 100)


@dataclass(frozen=True, eq=False)
class Prediction:
    masks: dict[str, Mask]
    sphere: Sphere | None = None
    seen: Segmentation | None = None


@dataclass(frozen=True)
class Predictor:
    """A method, whether a network or not. `takes_slices` says that it also works on one slice."""

    predict: Callable[[Case], Prediction]
    takes_slices: bool = False
    sees: Sight = "image"
    structures: tuple[str, ...] = ()


def network_predictor(network: Network) -> Predictor:
    if network.card.task == "sphere":
        return Predictor(lambda case: _as_sphere(network.sphere(case.image, case.grid), case))

    def predict(case: Case) -> Prediction:
        seen = network.segment(case.image, case.grid)
        return Prediction(seen.masks, seen=seen)

    card = network.card
    return Predictor(predict, len(card.size) == 2, card.sees, card.structures)


def filter_predictor(name: str, ribbon_mm: float) -> Predictor:
    """A filter's contour is thickened as the references' are, or overlap would mean nothing."""

    def predict(case: Case) -> Prediction:
        bone = find_bone(name, case.image, case.grid)
        return Prediction({PELVIS: ribbon(bone, case.grid, case.in_grid_units(ribbon_mm))})

    return Predictor(predict, takes_slices=True)


def mean_sphere_predictor(prepared: Prepared) -> Predictor:
    """The trivial predictor: the training cases' mean head, relative to the field of view."""

    def canvas_of(case: Case) -> Canvas:
        return Canvas(case.image.shape, case.grid, _ANY_CANVAS[: case.image.ndim])

    training = prepared.cases(prepared.index["role"] == "train", "Averaging")
    spheres = [canvas_of(case).encode(case.sphere) for *_, case in training if case.sphere]
    if not spheres:
        raise InputError("params.yaml: the baseline mean_sphere needs labelled heads. Remove it.")
    mean = np.mean(spheres, axis=0)
    return Predictor(lambda case: _as_sphere(canvas_of(case).decode(mean), case))


def scored_cases(index: pd.DataFrame) -> pd.Series[bool]:
    return index["is_labelled"] & index.index.isin(adequate_test_sweeps(index).index)


def score_case(
    predictor: Predictor, prediction: Prediction, case: Case, region: str, truth: Callable[[], Row]
) -> Iterator[Row]:
    """Yield a row for each comparison that a case's references allow.

    Args:
        region: The region of a leg that the case shows, or nothing.
        truth: Gives its reference measures, which may take measuring its labels.
    """
    if prediction.seen and set(predictor.structures) & set(BOXES):
        yield from box_rows(prediction.seen, case)
        return
    if prediction.seen and case.image.ndim == 2 and PELVIS in prediction.masks:
        yield from angle_rows(prediction.seen, case.grid, truth())

    def row(comparison: str, reference: Mask, predicted: Mask, spacing: list[float] | None) -> Row:
        return {"comparison": comparison, **asdict(score(reference, predicted, spacing))}

    for name in sorted(set(prediction.masks) & set(case.masks)):
        predicted = prediction.masks[name]
        if region:
            yield row(
                f"{name} in the {region} region", case.masks[name], predicted, case.spacing_mm
            )
            continue
        errors = _head_errors(prediction, case) if name == FEMORAL_HEAD else {}
        yield row(name, case.masks[name], predicted, case.spacing_mm) | errors
        if name == FEMORAL_HEAD and case.sphere is not None:
            whole = case.sphere.mask(case.image.shape, case.grid)
            yield row(WHOLE_HEAD, whole, predicted, case.spacing_mm) | errors
        if (
            name == PELVIS
            and predictor.takes_slices
            and case.image.ndim == 3
            and case.masks[name].any()
        ):
            central = case.slice(int(np.median(np.flatnonzero(case.masks[name].any(axis=(1, 2))))))
            yield row(
                PELVIS_SLICES,
                central.masks[name],
                predictor.predict(central).masks[name],
                central.spacing_mm,
            )


def classify_cases(
    network: Network, prepared: Prepared, predicted: PredictedMasks
) -> Iterator[Row]:
    """Yield an adequacy network's score of each case that it never trained on."""
    for name, row, case in prepared.cases(prepared.index["role"] != "train", "Classifying"):
        masks = predicted(name, case)
        found = {"case": name, "score": network.adequacy(case.image, case.grid, masks)}
        if (
            network.card.task == "slices"
            and row["role"] == "test"
            and {PELVIS, FEMORAL_HEAD} <= set(case.masks)
        ):
            truth = adequate_slices(case)
            is_right = (network.scores(case.image, case.grid, masks) > 0.5) == truth
            found |= {"slices_right": is_right.mean(), "slices_adequate": truth.mean()}
        yield found


def _as_sphere(sphere: Sphere, case: Case) -> Prediction:
    return Prediction({FEMORAL_HEAD: sphere.mask(case.image.shape, case.grid)}, sphere)


def _head_errors(prediction: Prediction, case: Case) -> dict[str, float]:
    """Return the errors of the head's centre and radius. A mask is fitted as in measuring."""
    if case.sphere is None or not case.is_calibrated:
        return {}
    try:
        sphere = prediction.sphere or fit_head(prediction.masks[FEMORAL_HEAD], case.grid)
    except UnmeasurableError:
        return {}
    offset = np.abs(sphere.centre - case.sphere.centre)
    return {
        **{f"centre_{axis}_mm": float(error) for axis, error in zip("xyz", offset, strict=False)},
        "centre_mm": float(np.linalg.norm(offset)),
        "radius_mm": abs(sphere.radius - case.sphere.radius),
    }
