"""The workflow as an Argo WorkflowTemplate."""

from typing import Any

from coxa.pipelines.bundle import CONFIG_MAP, POD_LABEL, RETRY_DELAY, USER_ID, Pipeline, as_text
from coxa.pipelines.graph import Stage

TASK_LABEL = "app.kubernetes.io/component"


def compile_argo(pipeline: Pipeline) -> dict[str, Any]:
    cluster = pipeline.settings.cluster
    parameters = {
        "bundle": pipeline.bundle.encode(),
        "root": cluster.mount_path,
        "study": "",
        "overrides": "",
    }
    tasks = [
        {"name": stage.task, "template": f"run-{stage.task}", "dependencies": pipeline.after(stage)}
        for stage in pipeline.stages
    ]
    arguments = [f"{{{{workflow.parameters.{name}}}}}" for name in parameters]
    return {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "WorkflowTemplate",
        "metadata": {"name": pipeline.name, "namespace": cluster.namespace},
        "spec": {
            "entrypoint": "coxa",
            "serviceAccountName": cluster.service_account,
            "podMetadata": {"labels": dict([POD_LABEL])},
            "securityContext": {
                "runAsNonRoot": True,
                "runAsUser": USER_ID,
                "runAsGroup": USER_ID,  # and no fsGroup: see k8s/own-volume.yaml
                "seccompProfile": {"type": "RuntimeDefault"},
            },
            "arguments": {
                "parameters": [{"name": name, "value": value} for name, value in parameters.items()]
            },
            "volumes": [
                {"name": "work", "persistentVolumeClaim": {"claimName": cluster.volume_claim}}
            ],
            "templates": [
                {"name": "coxa", "dag": {"tasks": tasks}},
                *(_template(pipeline, stage, arguments) for stage in pipeline.stages),
            ],
        },
    }


def _template(pipeline: Pipeline, stage: Stage, arguments: list[str]) -> dict[str, Any]:
    cluster, (pool, gpus) = pipeline.settings.cluster, pipeline.needs(stage)
    return {
        "name": f"run-{stage.task}",
        "metadata": {"labels": {TASK_LABEL: stage.task}},
        "nodeSelector": pool.node_selector,
        "tolerations": [
            toleration.model_dump(exclude_none=True) for toleration in pool.tolerations
        ],
        "retryStrategy": {
            "limit": str(pool.retries),
            "retryPolicy": "Always",
            "backoff": {"duration": RETRY_DELAY},
        },
        "volumes": [
            {
                "name": "shared-memory",
                "emptyDir": {"medium": "Memory", "sizeLimit": pool.shared_memory},
            }
        ],
        "container": {
            "image": pool.image,
            "command": ["coxa", "step", "--"],
            "args": [as_text(stage.address), *arguments],
            "envFrom": [{"configMapRef": {"name": CONFIG_MAP}}],
            "resources": {
                "requests": {"cpu": pool.cpu, "memory": pool.memory},
                "limits": {"cpu": pool.cpu, "memory": pool.memory}
                | ({cluster.gpu_resource: str(gpus)} if gpus else {}),
            },
            "securityContext": {
                "allowPrivilegeEscalation": False,
                "capabilities": {"drop": ["ALL"]},
            },
            "volumeMounts": [
                {"name": "work", "mountPath": cluster.mount_path},
                {"name": "shared-memory", "mountPath": "/dev/shm"},
            ],
        },
    }
