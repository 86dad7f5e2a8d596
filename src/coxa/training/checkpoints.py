"""Checkpoints, from which a killed training resumes."""

import os
import time
from pathlib import Path
from typing import Any

import lightning
import torch
from lightning.pytorch.callbacks import Checkpoint
from lightning.pytorch.plugins.io import TorchCheckpointIO

from coxa.io.files import whole_file


class EpochCheckpoints(Checkpoint):
    """Saves at the end of an epoch, the only place from which training resumes exactly.

    The last epoch is always saved, so that what follows a training does not have to repeat it.
    """

    def __init__(self, path: Path, seconds: float) -> None:
        self._path, self._seconds, self._last = path, seconds, time.monotonic()

    def on_train_epoch_end(
        self, trainer: lightning.Trainer, pl_module: lightning.LightningModule
    ) -> None:
        is_due = trainer.strategy.broadcast(time.monotonic() - self._last >= self._seconds)
        if is_due or trainer.current_epoch + 1 == trainer.max_epochs:
            trainer.save_checkpoint(self._path)
            self._last = time.monotonic()


class WholeCheckpoints(TorchCheckpointIO):
    """Writes beside the checkpoint and renames. Lightning's own copies from the local disk."""

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: str | Path, storage_options: Any = None
    ) -> None:
        with whole_file(Path(path)) as partial, partial.open("wb") as file:
            torch.save(checkpoint, file)
            file.flush()
            os.fsync(file.fileno())  # the node itself may be lost
