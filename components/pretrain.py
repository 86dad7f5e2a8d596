"""Pretrain an encoder on the training patients' frames, without their labels."""

import tempfile
from pathlib import Path

from coxa.cohort.prepared import Prepared
from coxa.cohort.samples import Samples
from coxa.cohort.sampling import write_samples
from coxa.core import layout
from coxa.settings.workflow import Settings
from coxa.tracking.tracker import Run
from coxa.training.export import export_encoder
from coxa.training.fit import fit


def run(settings: Settings, log: Run, name: str) -> None:
    method = settings.pretraining[name]
    log.log_params(method.model_dump(mode="json"))
    with tempfile.TemporaryDirectory(dir=layout.PREPARED.parent) as folder:
        write_samples(
            Path(folder), Prepared(layout.PREPARED), settings.subject, method, settings.seed
        )
        learner = fit(
            method,
            Samples.load(Path(folder)),
            settings.hardware.on_one_device,
            settings.seed,
            on_epoch=lambda epoch: log.log_metrics(epoch, first_step=int(epoch["epoch"])),
        )
    export_encoder(learner.network, layout.ENCODERS / f"{name}.pt")
