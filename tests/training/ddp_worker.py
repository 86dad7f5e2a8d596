"""Trains on DEVICES x NODES processes, each of which writes down the samples that it took."""

import json
import sys
from pathlib import Path

import numpy as np

from coxa.cohort.samples import Samples
from coxa.settings.method import Method
from coxa.settings.workflow import Hardware
from coxa.training.batches import Batches
from coxa.training.fit import fit

taken, take = {True: [], False: []}, Batches.take
Batches.take = lambda self, rows, augment: (
    taken[augment].extend(rows.tolist()) or take(self, rows, augment)
)
method = Method(
    task="adequacy",
    network={"name": "densenet", "blocks": [1], "width": 4, "growth": 4},
    size=[16, 16],
    reads="prepared",
    loss="bce",
    epochs=1,
    batch_size=2,
    learning_rate=0.01,
)
rng = np.random.default_rng(0)
values = rng.integers(2, size=(13, 1)).astype("f4")
samples = Samples(
    rng.integers(256, size=(13, 1, 16, 16), dtype="u1"), values, values >= 0, np.arange(13) // 8
)
hardware = Hardware(accelerator="cpu", devices=int(sys.argv[1]), nodes=int(sys.argv[2]))
learner = fit(method, samples, hardware, 0, held_out=1)
weights = sum(part.sum().item() for part in learner.parameters())
record = [taken[True], taken[False], weights, learner.history[-1]["validation_error"]]
Path(f"{learner.global_rank}.json").write_text(json.dumps(record))
learner.trainer.strategy.barrier()
