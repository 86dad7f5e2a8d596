"""The Lightning module that trains every method."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import lightning
import numpy as np
import torch
from torch import Tensor
from torch.optim import lr_scheduler
from torch.utils.data import DataLoader

from coxa.cohort.samples import Samples
from coxa.core.arrays import Mask
from coxa.nets.losses import LOSSES, dice
from coxa.nets.standardised import Standardised
from coxa.settings.workflow import Launch
from coxa.training.batches import Batch, Batches
from coxa.training.hardware import channels_last
from coxa.training.launching import Launcher, choose_launch
from coxa.training.muon import Muon
from coxa.training.plan import Plan
from coxa.training.skip_connections import simplify_skip_connections
from coxa.training.thin_volumes import guard_thin_volumes

Epoch = dict[str, float]

__loads__ = ("nets/*.py",)  # a method names its architecture


class Learner(lightning.LightningModule):
    """Trains on some samples, and measures its error on the others, `validations` times.

    Each epoch's randomness follows from the seed and the epoch's number, so a resumed training
    goes on exactly as an unbroken one.

    Attributes:
        history: For each epoch its mean loss and, now and then, the held-out error.
        launch: The one that is wanted, and after the first step the one in use.
        launch_fault: Why a fast launch gave way to the plain one.
    """

    def __init__(
        self, plan: Plan, samples: Samples, is_held_out: Mask, seed: int, validations: int
    ) -> None:
        super().__init__()
        method = plan.method
        self.plan, self.method, self.samples, self.seed = plan, method, samples, seed
        self.train_indices = samples.epoch_indices(is_held_out)
        self.held_out = np.flatnonzero(is_held_out)
        self.validations = validations
        self.on_epoch: Callable[[Epoch], None] = lambda epoch: None
        self.launch: Launch = "auto"
        self.launch_fault = ""
        self._launcher: Launcher | None = None
        self.history: list[Epoch] = []
        self._losses: list[Tensor] = []
        torch.manual_seed(seed)
        self.network = method.network.build(method.dims, len(method.channels), method.outputs)
        simplify_skip_connections(guard_thin_volumes(self.network))
        if samples.encoder is not None:
            weights = torch.load(samples.encoder, weights_only=True)
            self.network.get_submodule("pyramid").load_state_dict(weights)
        if method.task == "sphere":
            self.network = Standardised(self.network, samples.values[self.train_indices])
        self.network.to(memory_format=channels_last(method.dims))

    @property
    def how_it_ran(self) -> dict[str, str]:
        """Its device and its launch, for the run's tags."""
        launch = self.launch.replace("auto", "plain") if self.method.loss != "own" else "plain"
        tags = {"device": self.trainer.strategy.root_device.type, "launch": launch}
        return tags | ({"launch_fault": self.launch_fault} if self.launch_fault else {})

    def setup(self, stage: str) -> None:
        self.batches = Batches(self.samples, self.method, self.trainer.strategy.root_device)

    def teardown(self, stage: str) -> None:
        """Free what is large: Lightning's cycles keep a search's finished trials for long."""
        self._launcher = None
        self.zero_grad()
        for optimizer in self.trainer.optimizers:
            optimizer.state.clear()

    def train_dataloader(self) -> DataLoader:
        """Return this process's batches of indices; the last is filled up from the first."""
        rng = np.random.default_rng([self.seed, self.current_epoch])
        shape = (self.plan.steps_per_epoch, self.trainer.world_size, self.method.batch_size)
        order = np.resize(rng.permutation(self.train_indices), shape)[:, self.global_rank]
        return DataLoader(torch.from_numpy(order), batch_size=None)  # type: ignore[arg-type]

    def transfer_batch_to_device(
        self, batch: Tensor, device: torch.device, dataloader_idx: int
    ) -> Batch:
        # This hook runs outside mixed precision, which would coarsen the warp's coordinates.
        if not self._losses:
            torch.manual_seed(hash((self.seed, self.current_epoch, self.global_rank)))
        return self.batches.take(batch, augment=True)

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor:
        if self.method.loss == "own":
            loss = self.network.loss(*batch)  # type: ignore[operator]
        else:
            losses = LOSSES[self.method.loss](self._launched(batch.inputs), batch.targets)
            loss = (losses * batch.known).sum() / batch.known.sum()
        self._losses.append(loss.detach())
        return loss

    def on_train_epoch_end(self) -> None:
        number, epochs = self.current_epoch + 1, self.plan.epochs
        epoch = {"epoch": number, "loss": torch.stack(self._losses).mean().item()}
        self._losses.clear()
        if len(self.held_out) and (epochs - number) % math.ceil(epochs / self.validations) == 0:
            epoch["validation_error"] = self.error()
        self.history.append(epoch)
        if self.trainer.is_global_zero:
            self.on_epoch(epoch)

    @torch.no_grad()
    def error(self) -> float:
        """Return the mean held-out error: one minus Dice for masks, and otherwise the loss.

        Processes share the samples out, so that each is scored once.
        """
        measure = dice if self.method.task == "segment" else LOSSES[self.method.loss]
        own = torch.from_numpy(self.held_out[self.global_rank :: self.trainer.world_size])
        totals = torch.zeros(2, device=self.device)
        self.network.eval()
        for indices in own.split(self.method.batch_size) if len(own) else ():
            batch = self.batches.take(indices, augment=False)
            with self.trainer.precision_plugin.forward_context():
                errors = measure(self.network(batch.inputs), batch.targets) * batch.known
            totals += torch.stack([errors.sum(), batch.known.sum()])
        self.network.train()
        total, count = self.trainer.strategy.reduce(totals, reduce_op="sum").tolist()
        return total / count

    def configure_optimizers(self) -> Any:
        method = self.method
        trainable = [weights for weights in self.parameters() if weights.requires_grad]
        kind = Muon if method.optimizer == "muon" else partial(torch.optim.AdamW, fused=True)
        optimizer = kind(trainable, method.learning_rate, weight_decay=method.weight_decay)
        schedule = lr_scheduler.LambdaLR(optimizer, lambda step: self.plan.share_of_rate(step))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["history"] = self.history

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.history = checkpoint["history"]

    def _launched(self, inputs: Tensor) -> Tensor:
        if self._launcher is None:
            voxels = inputs.numel() * self.plan.epochs * self.plan.steps_per_epoch
            launch = choose_launch(self.launch, inputs.device, self.trainer.world_size, voxels)
            self._launcher = Launcher(self.network, launch)
        outputs = self._launcher(inputs)
        self.launch, self.launch_fault = self._launcher.launch, self._launcher.fault
        return outputs
