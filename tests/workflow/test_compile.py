import json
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


def test_what_runs_a_network_asks_for_gpus_and_the_rest_does_not(workspace, compiled):
    (template,), (spec, platform) = compiled("argo"), compiled("kfp")

    pods = {item["name"].removeprefix("run-"): item for item in template["spec"]["templates"][1:]}
    placements = platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"]
    methods = Pipeline.of(workspace).settings.methods
    tuned = {f"tune-{name}-0".replace("_", "-") for name in methods if methods[name].tuning.trials}
    assert 0 < len(tuned) < len(methods)
    for name, pod in pods.items():
        on_gpu = name.startswith(("train-", "crossfit-", "evaluate-", "measure")) or name in tuned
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


def test_both_engines_retry_any_failure_of_a_long_training_and_limit_its_cores(compiled):
    (template,), (spec, _) = compiled("argo"), compiled("kfp")

    (pod,) = (own for own in template["spec"]["templates"] if own["name"] == "run-train-unet3d")
    retry = spec["root"]["dag"]["tasks"]["train-unet3d"]["retryPolicy"]
    container = spec["deploymentSpec"]["executors"]["exec-train-unet3d"]["container"]
    assert (pod["retryStrategy"]["retryPolicy"], retry["policy"]) == ("Always", "POLICY_ALWAYS")
    assert int(pod["retryStrategy"]["limit"]) == retry["maxRetryCount"] == 10
    assert "maxDuration" not in pod["retryStrategy"]["backoff"]
    assert int(retry["backoffMaxDuration"].removesuffix("s")) > 7 * 24 * 3600
    assert pod["container"]["resources"]["limits"]["cpu"] == "4"
    assert container["resources"]["resourceCpuLimit"] == "4"
    assert "fsGroup" not in template["spec"]["securityContext"]


def test_the_version_follows_the_image_and_the_settings(workspace):
    names = [Pipeline.of(workspace, image).name for image in ("a/coxa:1", "a/coxa:1", "a/coxa:2")]
    params = workspace / "params.yaml"
    params.write_text(params.read_text().replace("seed: 0", "seed: 1"))

    assert names[0] == names[1]
    assert len({*names, Pipeline.of(workspace, "a/coxa:1").name}) == 3


@pytest.mark.parametrize(
    ("override", "change"),
    [
        ("tuning_workers=[0, 1]", "the graph at tune"),
        ("hardware.devices=4", "the number of GPUs of train"),
        ("cluster.gpu_pods.memory=64Gi", "the section cluster"),
    ],
)
def test_a_pod_refuses_an_override_that_it_was_not_compiled_for(
    workspace, tmp_path, override, change
):
    with pytest.raises(InputError, match=f"change {change}"):
        run_task("check", Pipeline.of(workspace).bundle, tmp_path / "volume", "", override)

    shaped = Pipeline.of(workspace, overrides=override).bundle
    assert run_task("no such stage", shaped, tmp_path / "volume", "", override) == 0
