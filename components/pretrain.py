"""Pretrain an encoder on the training patients' frames, without their labels."""

import tempfile
from pathlib import Path

from coxa.cohort.prepared import Prepared
from coxa.cohort.samples import Samples
from coxa.cohort.sampling import write_samples
from coxa.core import layout
from coxa.io.files import digest
from coxa.settings.workflow import Settings
from coxa.tracking.tracker import Run
from coxa.training.export import export_encoder
from coxa.training.fit import fit
from coxa.training.hardware import accelerator
from coxa.workspace.resumption import checkpoints


def run(settings: Settings, log: Run, name: str) -> None:
    method, prepared = settings.pretraining[name], Prepared(layout.PREPARED)
    accelerator(settings.hardware)  # fails now, rather than after the sampling
    log.log_params(method.model_dump(mode="json"))
    # On the local disk, which goes with a killed pod.
    with tempfile.TemporaryDirectory() as scratch:
        samples = Path(scratch)
        write_samples(samples, prepared, settings.subject, method, settings.seed)
        with checkpoints(f"pretrain-{name}", settings, method, digest(samples)) as folder:
            learner = fit(
                method,
                Samples.load(samples),
                settings.hardware.on_one_device,
                settings.seed,
                checkpoint=folder / "last.ckpt",
                on_epoch=lambda epoch: log.log_metrics(epoch, first_step=int(epoch["epoch"])),
            )
            export_encoder(learner.network, layout.ENCODERS / f"{name}.pt")
    log.log_tags({"coxa": learner.how_it_ran})
