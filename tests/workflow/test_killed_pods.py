"""A compiled pipeline, submitted twice, whose tasks have their own process ids and get killed."""

import json
import os
import random
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from coxa.io.mlflow_store import connect
from coxa.pipelines.argo import compile_argo
from coxa.pipelines.bundle import Pipeline, as_text
from coxa.pipelines.exclusion import reproduce

POD = ["unshare", "--map-root-user", "--pid", "--mount-proc", "--kill-child"]

# Every stage's own process runs this first, so it does not lean on the locks under test.
WITNESS = """
import fcntl, os, sys
if "stage" in sys.orig_argv:
    name = " ".join(sys.orig_argv[sys.orig_argv.index("stage") + 1 :])
    held = open(os.path.join(os.path.dirname(__file__), name + ".began"), "a")
    try:
        fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        open(held.name + ".twice", "w")
"""


class Engine:
    """Runs Argo's tasks as soon as those before them are done, and retries what it has killed."""

    def __init__(self, spec, volume, environment, last_task, kills):
        dag, *templates = spec["templates"]
        tasks = dag["dag"]["tasks"]
        self.tasks = tasks[: [task["name"] for task in tasks].index(last_task) + 1]
        values = {own["name"]: own["value"] for own in spec["arguments"]["parameters"]}
        values["root"] = as_text(str(volume))
        self.commands = {
            own["name"]: [
                re.sub(r"{{workflow.parameters.(\w+)}}", lambda name: values[name[1]], word)
                for word in own["container"]["command"] + own["container"]["args"]
            ]
            for own in templates
        }
        self.environment, self.kills, self.killed = environment, kills, []
        self.rng, self.turn = random.Random(0), threading.Lock()

    def run(self, _):
        done = {}
        with ThreadPoolExecutor(len(self.tasks)) as pool:
            for task in self.tasks:
                before = [done[name] for name in task["dependencies"]]
                done[task["name"]] = pool.submit(self._finish, task, before)
        for future in done.values():
            future.result()

    def _finish(self, task, before):
        for future in before:
            future.result()
        # Kills are spread over the graph; those that come too late for one task go to the next.
        due = min(1.3 * self.kills * (self.tasks.index(task) + 1) / len(self.tasks), self.kills)
        while True:
            command = POD + self.commands[task["template"]]
            options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
            with subprocess.Popen(command, env=self.environment, **options) as pod:
                try:
                    output, _ = pod.communicate(timeout=self.rng.uniform(1, 14))
                except subprocess.TimeoutExpired:
                    with self.turn:
                        if len(self.killed) < due:
                            pod.kill()
                            self.killed.append(task["name"])
                            continue
                    output, _ = pod.communicate(timeout=900)
            assert pod.returncode == 0, output
            return


@pytest.mark.parametrize(
    ("last_task", "outcome", "kills"),
    [
        ("tune-unet3d-0", "results/trials/unet3d/0.json", 3),
        pytest.param("register", "reports/metrics.json", 20, marks=pytest.mark.cluster),
    ],
)
def test_killed_and_doubled_tasks_end_as_an_undisturbed_run(
    trained, tmp_path, last_task, outcome, kills
):
    if subprocess.run([*POD, "true"], capture_output=True).returncode:
        pytest.skip("this machine gives no namespaces")
    (tmp_path / "sitecustomize.py").write_text(WITNESS)
    store = f"sqlite:///{tmp_path}/mlflow.db"
    client = connect(store)
    experiment = client.create_experiment("coxa", str(tmp_path / "artifacts"))
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONPATH": str(tmp_path),
        "MLFLOW_TRACKING_URI": store,
    }
    spec = compile_argo(Pipeline.of(trained))["spec"]
    engine = Engine(spec, tmp_path / "volume", environment, last_task, kills)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(engine.run, range(2)))

    (workspace,) = (tmp_path / "volume").glob("runs/*/")
    assert len(engine.killed) == kills, engine.killed
    assert len(list(tmp_path.glob("*.began"))) == len(engine.tasks)
    assert not list(tmp_path.glob("*.twice"))
    assert json.loads((workspace / outcome).read_text()) == json.loads(
        (trained / outcome).read_text()
    )
    if last_task == "register":
        assert client.get_model_version_by_alias("coxa-smoke", "champion")
        assert not client.search_runs([experiment], "attributes.status = 'RUNNING'")


def test_a_pod_that_dies_while_dvc_writes_its_lock_file_leaves_it_whole(tmp_path, monkeypatch):
    for folder in (".dvc", ".coxa"):
        (tmp_path / folder).mkdir()
    (tmp_path / ".dvc/config").write_text("[core]\nno_scm = true\n")
    stages = {name: {"cmd": f"touch {name}", "outs": [name]} for name in "ab"}
    (tmp_path / "dvc.yaml").write_text(json.dumps({"stages": stages}))
    assert reproduce(tmp_path, "a", [])
    whole = (tmp_path / "dvc.lock").read_text()

    def die_halfway(data, stream):
        stream.write("schema: '2.0'\nstages:\n  a: {cmd")
        if "stages" in data:
            raise SystemExit

    monkeypatch.setattr("dvc.utils.serialize._yaml._dump", die_halfway)
    with pytest.raises(SystemExit):
        reproduce(tmp_path, "b", ["a"])

    assert (tmp_path / "dvc.lock").read_text() == whole
