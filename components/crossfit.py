"""Give every case masks from a segmenter that never trained on its patient."""

import tempfile
from pathlib import Path

import pandas as pd

from coxa.cohort.prepared import Prepared, save_masks
from coxa.cohort.samples import EXTRA_FOLD, Samples
from coxa.core import layout
from coxa.evaluation.trials import tuned
from coxa.inference.network import Network
from coxa.settings.workflow import Settings
from coxa.tracking.tracker import Run
from coxa.training.export import export
from coxa.training.fit import fit


def run(settings: Settings, log: Run, name: str) -> None:
    method = tuned(settings, name)
    prepared, samples = Prepared(layout.PREPARED), Samples.load(layout.SAMPLES / name)
    one_device = settings.hardware.on_one_device
    index = prepared.index

    def predict(network: Network, chosen: pd.Series[bool]) -> None:
        for case_name, _, case in prepared.cases(chosen, "Predicting"):
            masks = settings.subject.segment(network, case.image, case.affine).masks
            save_masks(layout.MASKS / name, case_name, masks)

    # Extra simulated cases are never held out, and so have no segmenter that did not see them.
    predict(
        Network(layout.MODELS / name), (index["role"] != "train") | (index["fold"] == EXTRA_FOLD)
    )
    for fold in sorted(set(range(settings.split.folds)) - {settings.split.validation_fold}):
        learner = fit(
            method, samples, one_device, settings.seed, held_out=fold, share=method.crossfit_share
        )
        log.log_metrics({"fold_error": learner.history[-1]["validation_error"]}, first_step=fold)
        with tempfile.TemporaryDirectory() as folder:
            export(learner, Path(folder), lineage={})
            predict(Network(Path(folder)), index["fold"] == fold)
