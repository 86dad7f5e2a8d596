"""Scoring a method on each test case."""

from collections.abc import Collection, Iterator
from functools import partial

import numpy as np
import pandas as pd

from coxa.anatomy.head import Sphere
from coxa.cohort.prepared import Prepared
from coxa.cohort.sampling import PredictedMasks, adequate_slices
from coxa.core import layout
from coxa.core.errors import InputError
from coxa.core.structures import FEMORAL_HEAD
from coxa.evaluation.measurements import adequate_test_scans
from coxa.inference.network import Network
from coxa.inference.resampler import Resampler
from coxa.settings.workflow import Settings
from coxa.subject.case import Case
from coxa.subject.prediction import Prediction, Predictor, Row
from coxa.subject.protocol import Subject

_ANY_SIZE = (100, 100, 100)


def predictor_named(name: str, settings: Settings, prepared: Prepared) -> Predictor:
    """Return a trained method, or a baseline."""
    subject = settings.subject
    if name in settings.methods:
        return _network_predictor(Network(layout.MODELS / name), subject)
    if name == "mean_sphere":
        return _mean_sphere_predictor(prepared)
    if name not in subject.BASELINES:
        raise InputError(f"params.yaml: the baseline {name} does not suit this study. Remove it.")
    return Predictor(partial(subject.BASELINES[name], settings.study.ribbon_mm), takes_slices=True)


def _network_predictor(network: Network, subject: Subject) -> Predictor:
    if network.card.task == "sphere":
        return Predictor(lambda case: _as_sphere(network.sphere(case.image, case.affine), case))

    def predict(case: Case) -> Prediction:
        found = subject.segment(network, case.image, case.affine)
        return Prediction(found.masks, segmentation=found)

    card = network.card
    return Predictor(predict, len(card.size) == 2, card.sees, card.structures, card.size)


def _mean_sphere_predictor(prepared: Prepared) -> Predictor:
    """Predict the training cases' mean head, relative to the field of view."""

    def resampler_of(case: Case) -> Resampler:
        return Resampler(case.image.shape, case.affine, _ANY_SIZE[: case.image.ndim])

    training = prepared.cases(prepared.index["role"] == "train", "Averaging")
    spheres = [resampler_of(case).encode(case.sphere) for *_, case in training if case.sphere]
    if not spheres:
        raise InputError("params.yaml: the baseline mean_sphere needs labelled heads. Remove it.")
    mean = np.mean(spheres, axis=0)
    return Predictor(lambda case: _as_sphere(resampler_of(case).decode(mean), case))


def scored_cases(index: pd.DataFrame) -> pd.Series[bool]:
    return index["is_labelled"] & index.index.isin(adequate_test_scans(index).index)


def classify_cases(
    network: Network, prepared: Prepared, predicted: PredictedMasks, structures: Collection[str]
) -> Iterator[Row]:
    """Yield an adequacy network's score of each case that it never trained on."""
    for name, row, case in prepared.cases(prepared.index["role"] != "train", "Classifying"):
        masks = predicted(name, case)
        found = {"case": name, "score": network.adequacy(case.image, case.affine, masks)}
        if (
            network.card.task == "slices"
            and row["role"] == "test"
            and set(structures) <= set(case.masks)
        ):
            truth = adequate_slices(case, structures)
            is_right = (network.scores(case.image, case.affine, masks) > 0.5) == truth
            found |= {"slices_right": is_right.mean(), "slices_adequate": truth.mean()}
        yield found


def _as_sphere(sphere: Sphere, case: Case) -> Prediction:
    return Prediction({FEMORAL_HEAD: sphere.mask(case.image.shape, case.affine)}, sphere)
