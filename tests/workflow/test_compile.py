import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote

import pytest
import yaml
from dvc.repo import Repo
from hera.workflows.models import WorkflowTemplate

from coxa.core.errors import InputError
from coxa.pipelines.bundle import Pipeline
from coxa.pipelines.pod import run_task
from coxa.workspace.create import create_workspace

AWKWARD = 'it\'s a "{{workflow.name}}" $(HOME) python3'
EXTRA_STAGE = """
  extra:
    foreach: ["it's {{odd}}", "on"]
    do:
      cmd: echo "${item}"
      deps: [models/measurer.json]
"""


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    create_workspace(tmp_path / "a b", "thesis-small")
    monkeypatch.chdir(tmp_path / "a b")
    return tmp_path / "a b"


@pytest.fixture
def compiled(workspace, coxa_command):
    def load(engine):
        assert coxa_command("compile", "--to", engine, "--out", "out.yaml").status == 0
        return list(yaml.safe_load_all((workspace / "out.yaml").read_text()))

    return load


def argo_edges(template):
    dag, *templates = template["spec"]["templates"]
    stage_of = {item["name"]: unquote(item["container"]["args"][0]) for item in templates}
    stages = {task["name"]: stage_of[task["template"]] for task in dag["dag"]["tasks"]}
    return {
        stages[task["name"]]: {stages[name] for name in task["dependencies"]}
        for task in dag["dag"]["tasks"]
    }


def kubeflow_edges(spec):
    tasks = spec["root"]["dag"]["tasks"]
    stages = {
        name: unquote(task["inputs"]["parameters"]["stage"]["runtimeValue"]["constant"])
        for name, task in tasks.items()
    }
    return {
        stages[name]: {stages[other] for other in task.get("dependentTasks", [])}
        for name, task in tasks.items()
    }


def test_both_graphs_are_dvcs_edge_for_edge_with_a_stage_added(workspace, compiled):
    graph, params = workspace / "dvc.yaml", workspace / "params.yaml"
    graph.write_text(graph.read_text().replace("\nplots:", EXTRA_STAGE + "\nplots:"))
    params.write_text(params.read_text().replace("tuning_workers: [0]", "tuning_workers: [0, 1]"))
    with Repo(str(workspace)) as repo:
        expected = {
            stage.name: {other.name for other in repo.index.graph.successors(stage)}
            for stage in repo.index.stages
        }

    (template,), (spec, _) = compiled("argo"), compiled("kfp")

    assert argo_edges(template) == kubeflow_edges(spec) == expected
    assert expected["extra@it's {{odd}}"] == {"adequacy"}
    assert expected["tune@unet3d-0"] == expected["tune@unet3d-1"] == {"code", "sample@unet3d"}
    assert "odd}}" not in json.dumps([template, spec])
    WorkflowTemplate.model_validate(template, extra="forbid")


def test_training_asks_for_gpus_and_the_rest_does_not(compiled):
    (template,), (spec, platform) = compiled("argo"), compiled("kfp")

    pods = {item["name"].removeprefix("run-"): item for item in template["spec"]["templates"][1:]}
    placements = platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"]
    for name, pod in pods.items():
        on_gpu = name.startswith(("tune-", "train-", "crossfit-"))
        assert ("nvidia.com/gpu" in pod["container"]["resources"]["limits"]) == on_gpu
        assert bool(pod["nodeSelector"]) == bool(pod["tolerations"]) == on_gpu
        assert (
            "accelerator"
            in spec["deploymentSpec"]["executors"][f"exec-{name}"]["container"]["resources"]
        ) == on_gpu
        assert (
            ("nodeSelector" in placements[f"exec-{name}"])
            == ("tolerations" in placements[f"exec-{name}"])
            == on_gpu
        )
    assert pods["train-unet3d"]["retryStrategy"]["limit"] == "3"


def test_the_version_follows_the_image_and_the_settings(workspace):
    names = [Pipeline.of(workspace, image).name for image in ("a/coxa:1", "a/coxa:1", "a/coxa:2")]
    params = workspace / "params.yaml"
    params.write_text(params.read_text().replace("seed: 0", "seed: 1"))

    assert names[0] == names[1]
    assert len({*names, Pipeline.of(workspace, "a/coxa:1").name}) == 3


def test_an_override_that_changes_the_graph_is_refused_in_the_pod(workspace, tmp_path):
    with pytest.raises(InputError, match="change the graph"):
        run_task(
            "check", Pipeline.of(workspace).bundle, tmp_path / "volume", "", "tuning_workers=[0, 1]"
        )


@pytest.fixture
def engine_server():
    """A stand-in on loopback, which records what it is sent."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            received.append((self.path, self.headers["Authorization"], json.loads(body or "{}")))
            self.send_response(409 if "workflow-templates" in self.path else 200)
            self.end_headers()
            self.wfile.write(b'{"metadata": {"name": "r1"}, "experiment_id": "e1", "run_id": "r1"}')

        do_GET = do_POST = answer

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", received
        server.shutdown()


@pytest.mark.parametrize(
    ("engine", "link"), [("argo", "/workflows/coxa/r1"), ("kfp", "/#/runs/details/r1")]
)
def test_submit_sends_the_study_as_text_and_links_to_the_run(
    workspace, coxa_command, engine_server, monkeypatch, engine, link
):
    host, received = engine_server
    monkeypatch.setenv("COXA_CLUSTER_TOKEN", "abc")
    command = (
        "submit",
        "--to",
        engine,
        "--host",
        host,
        "--study",
        AWKWARD,
        "--set",
        "seed=3",
        "--json",
    )

    assert coxa_command(*command, "--dry-run").lines[0]["link"] is None
    assert not received
    assert coxa_command(*command).lines[0]["link"] == host + link

    _, token, request = received[-1]
    sent = (
        request["runtime_config"]["parameters"]
        if engine == "kfp"
        else dict(item.split("=", 1) for item in request["submitOptions"]["parameters"])
    )
    assert (token, unquote(sent["study"]), sent["overrides"]) == ("Bearer abc", AWKWARD, "seed=3")
    assert not any(part in sent["study"] for part in ("{{", "$(", '"', "python3"))


def test_submit_says_when_the_cluster_is_out_of_reach_or_a_setting_is_wrong(
    workspace, coxa_command, unused_port
):
    command = ("submit", "--to", "argo", "--host", f"http://127.0.0.1:{unused_port}")

    unreachable, misspelt = coxa_command(*command), coxa_command(*command, "--set", "sead=3")

    assert (unreachable.status, misspelt.status) == (2, 2)
    assert "out of reach" in unreachable.err
    assert "sead: is not a setting" in misspelt.err
