import json
import os
import subprocess
import sys

import pytest

SCRIPT = """
import json, os, sys
import numpy as np, torch
from coxa.cohort.samples import Samples
from coxa.settings.method import Method
from coxa.settings.workflow import Hardware
from coxa.training.batches import Batches
from coxa.training.fit import fit

taken, take = {True: [], False: []}, Batches.take
Batches.take = lambda self, rows, augment: taken[augment].extend(rows.tolist()) or take(self, rows, augment)
method = Method(
    task="adequacy", network={"name": "densenet", "blocks": [1], "width": 4, "growth": 4}, size=[16, 16],
    reads="prepared", loss="bce", epochs=1, batch_size=2, learning_rate=0.01,
)
rng = np.random.default_rng(0)
values = rng.integers(2, size=(13, 1)).astype("f4")
samples = Samples(rng.integers(256, size=(13, 1, 16, 16), dtype="u1"), values, values >= 0, np.arange(13) // 8)
hardware = Hardware(accelerator="cpu", devices=int(sys.argv[1]), nodes=int(sys.argv[2]))
learner = fit(method, samples, hardware, 0, held_out=1)
weights = sum(part.sum().item() for part in learner.parameters())
with open(f"{learner.global_rank}.json", "w") as file:
    json.dump([taken[True], taken[False], weights, learner.history[-1]["validation_error"]], file)
learner.trainer.strategy.barrier()
"""


@pytest.mark.parametrize(("devices", "nodes"), [(2, 1), (1, 2)])
def test_two_processes_train_on_and_score_each_sample_once(tmp_path, unused_port, devices, nodes):
    (tmp_path / "train.py").write_text(SCRIPT)
    meeting = {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(unused_port),
        "GLOO_SOCKET_IFNAME": "lo",
    }

    launched = [
        subprocess.Popen(
            [sys.executable, "train.py", str(devices), str(nodes)],
            cwd=tmp_path,
            env=os.environ | meeting | {"NODE_RANK": str(node), "OMP_NUM_THREADS": "1"},
        )
        for node in range(nodes)
    ]

    assert [process.wait(timeout=300) for process in launched] == [0] * nodes
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in (0, 1))
    assert sorted(first[0] + second[0]) == list(range(8))
    assert sorted(first[1] + second[1]) == list(range(8, 13))
    assert first[2:] == second[2:]
