"""Starting a run through an engine's own API."""

import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import requests
from ruamel.yaml import YAML

from coxa.core.errors import InputError
from coxa.pipelines.argo import compile_argo
from coxa.pipelines.bundle import Pipeline

TOKEN_VARIABLE = "COXA_CLUSTER_TOKEN"

_TIMEOUT_S = 15
_NAMED_COXA = '{"predicates": [{"operation": 1, "key": "display_name", "stringValue": "coxa"}]}'


class Server:
    """An Argo server, or Kubeflow Pipelines' API."""

    def __init__(self, host: str) -> None:
        address = urlsplit(host)
        if address.scheme not in ("http", "https") or "@" in address.netloc:
            raise InputError(
                f"--host must look like https://localhost:2746. A token goes in {TOKEN_VARIABLE}."
            )
        self.host = host.rstrip("/")

    def call(self, method: str, path: str, may_exist: bool = False, **options: Any) -> Any:
        token = os.environ.get(TOKEN_VARIABLE, "").removeprefix("Bearer ").strip()
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        try:
            reply = requests.request(
                method,
                self.host + path,
                headers=headers,
                timeout=_TIMEOUT_S,
                allow_redirects=False,
                **options,
            )
            if reply.status_code == 200 or (may_exist and reply.status_code == 409):
                return reply.json()
        except requests.exceptions.SSLError:
            raise InputError(
                f"{self.host}: its certificate is not trusted. Name its CA in REQUESTS_CA_BUNDLE."
            ) from None
        except requests.RequestException as error:
            raise InputError(
                f"{self.host}: the cluster is out of reach ({type(error).__name__}). Check --host, "
                "and that `kubectl port-forward` is running."
            ) from None
        is_login = reply.is_redirect or reply.status_code in (401, 403)
        remedy = (
            f"Put a valid token in {TOKEN_VARIABLE}."
            if is_login
            else "Check --to and the namespace."
        )
        raise InputError(
            f"{self.host}: answered {reply.status_code}: {reply.text[:300]!r}. {remedy}"
        )


def submit_argo(server: Server, pipeline: Pipeline, parameters: Mapping[str, str]) -> str:
    """Store the template, unless this version is there, start it, and return the run's link."""
    namespace = pipeline.settings.cluster.namespace
    server.call(
        "POST",
        f"/api/v1/workflow-templates/{namespace}",
        may_exist=True,
        json={"template": compile_argo(pipeline)},
    )
    request = {
        "resourceKind": "WorkflowTemplate",
        "resourceName": pipeline.name,
        "submitOptions": {"parameters": [f"{name}={value}" for name, value in parameters.items()]},
    }
    run = server.call("POST", f"/api/v1/workflows/{namespace}/submit", json=request)
    return f"{server.host}/workflows/{namespace}/{run['metadata']['name']}"


def submit_kubeflow(server: Server, pipeline: Pipeline, parameters: Mapping[str, str]) -> str:
    """Start a run in the experiment `coxa`, and return its link."""
    from coxa.pipelines.kubeflow import compile_kubeflow

    cluster, api = pipeline.settings.cluster, "/apis/v2beta1"
    scope = (
        {"namespace": cluster.namespace}
        if server.call("GET", f"{api}/healthz").get("multi_user")
        else {}
    )
    listed = server.call("GET", f"{api}/experiments", params=scope | {"filter": _NAMED_COXA}).get(
        "experiments"
    )
    experiment = (
        listed[0]
        if listed
        else server.call("POST", f"{api}/experiments", json={"display_name": "coxa"} | scope)
    )
    spec, platform = YAML(typ="safe", pure=True).load_all(compile_kubeflow(pipeline))
    request = {
        "display_name": pipeline.name,
        "experiment_id": experiment["experiment_id"],
        "pipeline_spec": {"pipeline_spec": spec, "platform_spec": platform},
        "runtime_config": {"parameters": dict(parameters)},
        "service_account": cluster.service_account,
    }
    return (
        f"{server.host}/#/runs/details/{server.call('POST', f'{api}/runs', json=request)['run_id']}"
    )
