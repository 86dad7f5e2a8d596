"""Give every case masks from a segmenter that never trained on its patient."""

import pandas as pd

from coxa.cohort.prepared import Prepared, save_masks
from coxa.cohort.samples import EXTRA_FOLD, Samples
from coxa.core import layout
from coxa.evaluation.trials import tuned
from coxa.inference.network import Network
from coxa.io.files import digest
from coxa.settings.workflow import Settings
from coxa.tracking.tracker import Run
from coxa.training.fit import fit
from coxa.training.gpu_inference import exported
from coxa.workspace.gpu import infer_on_gpu
from coxa.workspace.resumption import checkpoints


def run(settings: Settings, log: Run, name: str) -> None:
    method = tuned(settings, name)
    prepared, samples = Prepared(layout.PREPARED), Samples.load(layout.SAMPLES / name)
    one_device = settings.hardware.on_one_device
    index = prepared.index

    def predict(network: Network, chosen: pd.Series[bool]) -> None:
        for case_name, _, case in prepared.cases(chosen, "Predicting"):
            masks = settings.subject.segment(network, case.image, case.affine).masks
            save_masks(layout.MASKS / name, case_name, masks)

    infer_on_gpu(one_device, [name])
    # Extra simulated cases are never held out, and so have no segmenter that did not see them.
    predict(
        Network(layout.MODELS / name), (index["role"] != "train") | (index["fold"] == EXTRA_FOLD)
    )
    with checkpoints(f"crossfit-{name}", settings, method, digest(layout.SAMPLES / name)) as folder:
        for fold in sorted(set(range(settings.split.folds)) - {settings.split.validation_fold}):
            checkpoint, share = folder / f"{fold}.ckpt", method.crossfit_share
            learner = fit(method, samples, one_device, settings.seed, fold, checkpoint, share=share)
            error = learner.history[-1]["validation_error"]
            log.log_metrics({"fold_error": error}, first_step=fold)
            log.log_tags({"coxa": learner.how_it_ran})
            predict(exported(learner), index["fold"] == fold)
