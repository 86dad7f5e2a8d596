"""Starting and asking after a run, through Argo's server."""

import json
from collections.abc import Mapping

from coxa.core.errors import InputError
from coxa.pipelines.argo import TASK_LABEL, compile_argo
from coxa.pipelines.bundle import Pipeline
from coxa.pipelines.following import FAILED, LAST_LINES
from coxa.pipelines.server import ForbiddenError, Server, lacking

_OLDEST = (3, 4)  # from which the executor needs no right to patch pods


class ArgoRun:
    def __init__(self, server: Server, pipeline: Pipeline, parameters: Mapping[str, str]) -> None:
        """Check the server and the token, store the template unless it is there, and start it."""
        self._server, namespace = server, pipeline.settings.cluster.namespace
        templates, workflows = (
            f"/api/v1/{kind}/{namespace}" for kind in ("workflow-templates", "workflows")
        )
        told = server.json("GET", "/api/v1/version", "ask for the version").get("version")
        server.check_version("Argo Workflows", told, _OLDEST)
        template = {"template": compile_argo(pipeline)}
        probes = {  # none of them starts anything
            "get workflows": ("GET", f"{workflows}/{pipeline.name}", None),
            "get workflowtemplates": ("GET", f"{templates}/{pipeline.name}", None),
            "create workflowtemplates": ("POST", templates, template),
        }
        if missing := [needs for needs, call in probes.items() if not self._may(needs, *call)]:
            raise InputError(f"{server.host}, namespace {namespace}: {lacking(*missing)}")

        request = {
            "resourceKind": "WorkflowTemplate",
            "resourceName": pipeline.name,
            "submitOptions": {
                "parameters": [f"{name}={value}" for name, value in parameters.items()]
            },
        }
        run = server.json("POST", f"{workflows}/submit", "create workflows", json=request)
        name = run["metadata"]["name"]
        self._path, self.link = f"{workflows}/{name}", f"{server.host}/workflows/{namespace}/{name}"

    def states(self) -> tuple[str, dict[str, str]]:
        status = self._server.json("GET", self._path, "get workflows").get("status") or {}
        nodes = status.get("nodes") or {}
        tasks = {}
        for node in nodes.values():
            tasks[node.get("displayName")] = state = _state(node)
            if node.get("type") == "Retry" and state == "running" and node.get("children"):
                attempt = nodes.get(node["children"][-1], node)
                tasks[node["displayName"]] = _attempt_state(attempt, len(node["children"]))
        return _state(status), tasks

    def log(self, task: str) -> list[str]:
        query = {
            "selector": f"{TASK_LABEL}={task}",
            "logOptions.container": "main",
            "logOptions.tailLines": LAST_LINES,
        }
        reply = self._server.call(
            "GET", f"{self._path}/log", "list pods or read their logs", params=query
        )
        entries = (json.loads(line) for line in reply.iter_lines() if line)
        return [entry["result"].get("content", "") for entry in entries if "result" in entry]

    def _may(self, needs: str, method: str, path: str, body: object) -> bool:
        try:
            self._server.call(method, path, needs, also=[409 if body else 404], json=body)
        except ForbiddenError:
            return False
        return True


def _state(node: Mapping[str, str]) -> str:
    return (node.get("phase") or "pending").lower().replace("error", FAILED)


def _attempt_state(pod: Mapping[str, str], number: int) -> str:
    """Return the state of a task that is not over, with why its pod waits."""
    match _state(pod):
        case "failed":
            return "waiting to retry"
        case "pending" if pod.get("message"):
            return f"pending: {pod['message']}"
        case state:
            return state if number == 1 or state != "running" else f"running, attempt {number}"
