"""The workflow as a Kubeflow pipeline."""

import tempfile
from pathlib import Path
from typing import Any

from kfp import compiler, dsl, kubernetes

from coxa.pipelines.bundle import CONFIG_MAP, POD_LABEL, RETRY_DELAY, USER_ID, Pipeline, as_text
from coxa.pipelines.graph import Stage

_RETRY_WINDOW = "720h"  # from a task's start; Kubeflow's own hour would end a long training


def run_stage(stage: str, bundle: str, root: str, study: str, overrides: str) -> None:
    # Kubeflow copies this function's source into each task, so it imports what it needs.
    import subprocess
    import sys

    step = [sys.executable, "-m", "coxa", "step", "--", stage, bundle, root, study, overrides]
    if status := subprocess.run(step, check=False).returncode:
        sys.exit(status)  # a traceback would push the stage's own last lines out of view


def compile_kubeflow(pipeline: Pipeline, retry_policy: str | None = "Always") -> str:
    """Return the pipeline's IR, as YAML.

    Args:
        retry_policy: None for a server before 2.18, which knows no such field.
    """
    mount_path, encoded = pipeline.settings.cluster.mount_path, pipeline.bundle.encode()

    @dsl.pipeline(name=pipeline.name, description="coxa. Research software, not a medical device.")
    def workflow(
        study: str = "", overrides: str = "", root: str = mount_path, bundle: str = encoded
    ) -> None:
        tasks: dict[str, Any] = {}
        for stage in pipeline.stages:
            task = _task(
                pipeline, stage, bundle=bundle, root=root, study=study, overrides=overrides
            )
            retries = pipeline.needs(stage)[0].retries
            task.set_retry(retries, RETRY_DELAY, 1, _RETRY_WINDOW, retry_policy)
            tasks[stage.task] = task.after(*(tasks[name] for name in pipeline.after(stage)))

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pipeline.yaml")
        compiler.Compiler().compile(workflow, str(path))
        return path.read_text()


def _task(pipeline: Pipeline, stage: Stage, **parameters: str) -> Any:
    cluster, (pool, gpus) = pipeline.settings.cluster, pipeline.needs(stage)
    component = dsl.component(run_stage, base_image=pool.image, install_kfp_package=False)
    component.component_spec.name = stage.task
    task = component(stage=as_text(stage.address), **parameters)
    # Kubeflow's cache cannot see the volume's content. DVC's can.
    task.set_caching_options(False)
    task.set_cpu_request(pool.cpu).set_cpu_limit(pool.cpu)
    task.set_memory_request(pool.memory).set_memory_limit(pool.memory)
    if gpus:
        task.set_accelerator_type(cluster.gpu_resource).set_accelerator_limit(gpus)
    kubernetes.mount_pvc(task, cluster.volume_claim, cluster.mount_path)
    kubernetes.empty_dir_mount(task, "shared-memory", "/dev/shm", "Memory", pool.shared_memory)
    kubernetes.use_config_map_as_env(
        task, CONFIG_MAP, {"MLFLOW_TRACKING_URI": "MLFLOW_TRACKING_URI"}
    )
    kubernetes.add_pod_label(task, *POD_LABEL)
    kubernetes.set_security_context(task, USER_ID, USER_ID, run_as_non_root=True)
    for key, value in pool.node_selector.items():
        kubernetes.add_node_selector(task, key, value)
    for toleration in pool.tolerations:
        kubernetes.add_toleration(task, **toleration.model_dump())
    return task
