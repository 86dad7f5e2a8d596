"""Starting and asking after a run, through Kubeflow Pipelines' API."""

import base64
import contextlib
import json
import warnings
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML

from coxa.core.errors import InputError
from coxa.pipelines.bundle import Pipeline
from coxa.pipelines.following import FAILED
from coxa.pipelines.kubeflow import compile_kubeflow
from coxa.pipelines.server import TOKEN_VARIABLE, Server

_API = "/apis/v2beta1"
_AUDIENCE = "pipelines.kubeflow.org"
_OLDEST = (2, 16)  # from which a task may have a security context
_WITH_RETRY_POLICY = (2, 18)
_NAMED_COXA = '{"predicates": [{"operation": 1, "key": "display_name", "stringValue": "coxa"}]}'


class KubeflowRun:
    def __init__(self, server: Server, pipeline: Pipeline, parameters: Mapping[str, str]) -> None:
        """Check the server and the token, and start a run in the experiment `coxa`."""
        self._server, cluster = server, pipeline.settings.cluster
        self._nodes: list[dict[str, Any]] = []
        health = server.json("GET", f"{_API}/healthz", "ask for the version")
        version = server.check_version("Kubeflow Pipelines", health.get("tag_name"), _OLDEST)
        scope = {"namespace": cluster.namespace} if health.get("multi_user") else {}
        if scope and _lacks_audience(server.token):
            raise InputError(
                f"{TOKEN_VARIABLE}: the token is not meant for Kubeflow. Make it with `kubectl -n "
                f"{cluster.namespace} create token coxa-submitter --audience {_AUDIENCE}`."
            )
        if version < _WITH_RETRY_POLICY:
            warnings.warn(
                "before Kubeflow Pipelines 2.18 the cluster's own policy says which failures are "
                "retried. If a task is lost, submit again, and it resumes.",
                stacklevel=1,
            )
        compiled = compile_kubeflow(pipeline, "Always" if version >= _WITH_RETRY_POLICY else None)
        spec, platform = YAML(typ="safe", pure=True).load_all(compiled)
        request = {
            "display_name": pipeline.name,
            "experiment_id": self._experiment(scope),
            "pipeline_spec": {"pipeline_spec": spec, "platform_spec": platform},
            "runtime_config": {"parameters": dict(parameters)},
            "service_account": cluster.service_account,
        }
        self._id = self._start(request)
        self.link = f"{server.host}/#/runs/details/{self._id}"

    def states(self) -> tuple[str, dict[str, str]]:
        run = self._server.json("GET", f"{_API}/runs/{self._id}", "get runs")
        self._nodes = (run.get("run_details") or {}).get("task_details") or []
        tasks = {}
        for node in self._nodes:  # a task's driver comes first, and may be all that there is of it
            name = node.get("display_name", "")
            if name.endswith("-driver") and _state(node) == FAILED:
                tasks[name.removesuffix("-driver")] = FAILED
            tasks.setdefault(name, _state(node))
        return _state(run), tasks

    def log(self, task: str) -> list[str]:
        """Go down from the task to its last pod. A child is known by its name's closing hash."""
        failed = [node for node in self._nodes if _state(node) == FAILED]
        by_hash = {_hash(node): node for node in failed}
        node = next(own for own in failed if own["display_name"] in (task, f"{task}-driver"))
        while below := [own for own in map(_hash, node.get("child_tasks", [])) if own in by_hash]:
            node = by_hash.pop(below[-1])
        path = f"/apis/v1alpha1/runs/{self._id}/nodes/{node.get('pod_name')}/log"
        return self._server.call("GET", path, "readLog runs").text.splitlines()

    def _experiment(self, scope: dict[str, str]) -> str:
        path, query = f"{_API}/experiments", scope | {"filter": _NAMED_COXA}
        if listed := self._server.json("GET", path, "list experiments", params=query).get(
            "experiments"
        ):
            return listed[0]["experiment_id"]
        new = {"display_name": "coxa"} | scope
        return self._server.json("POST", path, "create experiments", json=new)["experiment_id"]

    def _start(self, request: dict[str, Any]) -> str:
        account = request["service_account"]
        needs = f"create runs or use the service account {account}"
        try:
            return self._server.json("POST", f"{_API}/runs", needs, json=request)["run_id"]
        except InputError as error:
            if "not allowed" not in str(error):
                raise
            raise InputError(
                f"{self._server.host}: does not allow the service account {account}. Add it to "
                "ALLOWEDSERVICEACCOUNTS of the deployment ml-pipeline."
            ) from None


def _lacks_audience(token: str) -> bool:
    """Return whether it is a service account's token that Kubeflow would refuse."""
    with contextlib.suppress(ValueError, IndexError, KeyError, TypeError):  # any other kind
        claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
        return claims["sub"].startswith("system:serviceaccount:") and _AUDIENCE not in claims["aud"]
    return False


def _state(node: Mapping[str, Any]) -> str:
    return node.get("state", "pending").lower().replace("runtime_state_unspecified", "pending")


def _hash(node: Mapping[str, Any]) -> str:
    return node.get("pod_name", "").rpartition("-")[2]
