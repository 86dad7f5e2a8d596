import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

WORKER = Path(__file__).with_name("ddp_worker.py")


@pytest.mark.parametrize(("devices", "nodes"), [(2, 1), (1, 2)])
def test_two_processes_train_on_and_score_each_sample_once(tmp_path, unused_port, devices, nodes):
    meeting = {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(unused_port),
        "GLOO_SOCKET_IFNAME": "lo",
    }

    launched = [
        subprocess.Popen(
            [sys.executable, WORKER, str(devices), str(nodes)],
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


def test_every_network_of_every_profile_trains_on_two_processes(tmp_path):
    """Layers without a gradient stop DDP only at its second step."""
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    worker = WORKER.with_name("ddp_networks.py")

    subprocess.run([sys.executable, worker], cwd=tmp_path, env=environment, check=True, timeout=900)

    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in (0, 1))
    assert first == second
    assert {steps for steps, _ in first.values()} == {2}
    assert {"fpn", "mask_rcnn", "simsiam", "line_unet"} < {kind.split()[0] for kind in first}
