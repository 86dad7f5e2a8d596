"""Train a method with its best settings, and export it."""

from coxa.cohort.samples import Samples
from coxa.core import layout
from coxa.evaluation.trials import tuned
from coxa.io.files import digest
from coxa.io.lineage import code_hash, fingerprint, lineage
from coxa.io.tables import write_csv
from coxa.settings.workflow import Settings
from coxa.tracking.tracker import Run
from coxa.training.export import export
from coxa.training.fit import fit


def run(settings: Settings, log: Run, name: str) -> None:
    method = tuned(settings, name)
    log.log_params(method.model_dump(mode="json"))
    inputs = (
        settings.model_dump(include={"seed", "split", "hardware"}),
        digest(layout.SAMPLES / name),
    )
    checkpoint = (
        layout.STATE
        / "checkpoints"
        / f"{name}-{fingerprint(method.model_dump(), inputs, code_hash())}.ckpt"
    )
    learner = fit(
        method,
        Samples.load(layout.SAMPLES / name),
        settings.hardware,
        settings.seed,
        held_out=settings.split.validation_fold,
        checkpoint=checkpoint,
        on_epoch=lambda epoch: log.log_metrics(epoch, first_step=int(epoch["epoch"])),
    )
    if learner.trainer.is_global_zero:
        export(learner, layout.MODELS / name, lineage() | {"seed": settings.seed})
        write_csv(
            layout.CURVES / f"{name}.csv", ["epoch", "loss", "validation_error"], learner.history
        )
        checkpoint.unlink(missing_ok=True)
        log.log_files(layout.MODELS / name)
