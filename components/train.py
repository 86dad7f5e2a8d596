"""Train a method with its best settings, and export it."""

from coxa.cohort.samples import Samples
from coxa.core import layout
from coxa.evaluation.trials import tuned
from coxa.inference.card import network_checksum
from coxa.io.files import digest
from coxa.io.lineage import lineage
from coxa.io.tables import write_csv
from coxa.settings.workflow import Settings
from coxa.tracking.tracker import NETWORK_TAG, Run
from coxa.training.export import export
from coxa.training.fit import fit
from coxa.training.gpu_inference import save_weights
from coxa.workspace.resumption import checkpoints


def run(settings: Settings, log: Run, name: str) -> None:
    method = tuned(settings, name)
    log.log_params(method.model_dump(mode="json"))
    with checkpoints(f"train-{name}", settings, method, digest(layout.SAMPLES / name)) as folder:
        learner = fit(
            method,
            Samples.load(layout.SAMPLES / name),
            settings.hardware,
            settings.seed,
            held_out=settings.split.validation_fold,
            checkpoint=folder / "last.ckpt",
            on_epoch=lambda epoch: log.log_metrics(epoch, first_step=int(epoch["epoch"])),
        )
        if learner.trainer.is_global_zero:
            export(learner, layout.MODELS / name, lineage() | {"seed": settings.seed})
            save_weights(learner, layout.WEIGHTS / f"{name}.pt")
            columns = ["epoch", "loss", "validation_error"]
            write_csv(layout.CURVES / f"{name}.csv", columns, learner.history)
            log.log_tags(
                {"coxa": learner.how_it_ran, NETWORK_TAG: network_checksum(layout.MODELS / name)}
            )
            log.log_files(layout.MODELS / name)
