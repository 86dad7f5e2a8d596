"""Running one training."""

import logging
import warnings
from collections.abc import Callable
from pathlib import Path

import lightning
import torch

from coxa.cohort.samples import Samples
from coxa.core.progress import progress_bar
from coxa.settings.method import Method
from coxa.settings.workflow import Hardware
from coxa.training.checkpoints import EpochCheckpoints, WholeCheckpoints
from coxa.training.hardware import accelerator, keep_freed_memory, limit_threads, precision
from coxa.training.learner import Epoch, Learner
from coxa.training.plan import Plan

_VALIDATIONS = 10  # in a whole training

for _logger in ("lightning.pytorch", "lightning.fabric"):
    logging.getLogger(_logger).setLevel(logging.ERROR)


def fit(
    method: Method,
    samples: Samples,
    hardware: Hardware,
    seed: int,
    held_out: int | None = None,
    checkpoint: Path | None = None,
    on_epoch: Callable[[Epoch], None] = lambda epoch: None,
    share: float = 1.0,
) -> Learner:
    """Train a method's network.

    Args:
        held_out: The fold to leave out of training, and to measure the error on.
        checkpoint: Where to save progress, and to resume from if it is there.
        share: How much of the method's steps to take, for a trial.
    """
    is_held_out = samples.folds == held_out
    processes = hardware.devices * hardware.nodes
    plan = Plan.of(method, len(samples.epoch_indices(is_held_out)), processes, share)
    device = accelerator(hardware)
    limit_threads()
    keep_freed_memory()
    torch.backends.cudnn.benchmark = True
    with progress_bar() as bar, warnings.catch_warnings():
        # Lightning's advice on workers and logging assumes data that is not already on the device.
        warnings.filterwarnings("ignore", module="lightning")
        task = bar.add_task("Training", total=plan.epochs)

        def report(epoch: Epoch) -> None:
            bar.update(
                task, completed=epoch["epoch"], description=f"Training, loss {epoch['loss']:.3f}"
            )
            on_epoch(epoch)

        learner = Learner(plan, samples, is_held_out, seed, _VALIDATIONS if share == 1 else 1)
        learner.on_epoch, learner.launch = report, hardware.launch
        saving = EpochCheckpoints(checkpoint, hardware.checkpoint_seconds) if checkpoint else None
        trainer = lightning.Trainer(
            accelerator=device,
            devices=hardware.devices,
            num_nodes=hardware.nodes,
            # A head may leave levels of its pyramid unused.
            strategy="ddp_find_unused_parameters_true" if processes > 1 else "auto",
            precision=precision(hardware),
            max_epochs=plan.epochs,
            callbacks=saving,
            plugins=WholeCheckpoints(),
            reload_dataloaders_every_n_epochs=1,
            use_distributed_sampler=False,
            logger=False,
            enable_checkpointing=checkpoint is not None,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        resumes = checkpoint is not None and checkpoint.exists()
        trainer.fit(learner, ckpt_path=checkpoint if resumes else None, weights_only=True)
    return learner


def error_on_fold(
    samples: Samples, hardware: Hardware, seed: int, method: Method, fold: int, share: float
) -> float:
    """Return a trial's error on one fold, after `share` of a trial's steps on the others."""
    learner = fit(method, samples, hardware, seed, held_out=fold, share=share * method.tuning.share)
    return learner.history[-1]["validation_error"]
