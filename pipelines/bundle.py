"""What a compiled pipeline carries to its pods."""

import base64
import json
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from urllib.parse import quote

from coxa.core import layout
from coxa.core.errors import InputError
from coxa.io.guards import read_text
from coxa.io.lineage import code_hash, fingerprint
from coxa.pipelines.graph import Stage, read_stages
from coxa.settings.cluster import Pool
from coxa.settings.files import check_settings, read_settings
from coxa.settings.workflow import Settings

CONFIG_MAP = "coxa"  # the pods' environment, from k8s/base
POD_LABEL = ("app.kubernetes.io/name", "coxa-pipeline")
USER_ID = 1000  # as in the Dockerfile


@dataclass(frozen=True)
class Bundle:
    """A workspace's two files, and the code and the graph that they were compiled with."""

    params: str
    graph: str
    code: str
    upstream: dict[str, list[str]]

    def encode(self) -> str:
        return base64.b32encode(zlib.compress(json.dumps(asdict(self)).encode())).decode()

    @classmethod
    def decode(cls, text: str) -> Bundle:
        return cls(**json.loads(zlib.decompress(base64.b32decode(text))))


@dataclass(frozen=True)
class Pipeline:
    """All that either engine's compiler needs."""

    settings: Settings
    stages: list[Stage]
    bundle: Bundle

    @classmethod
    def of(cls, workspace: Path, image: str | None = None) -> Pipeline:
        """Read a workspace. `image` stands for both images: IMAGE-cpu and IMAGE-cuda."""
        settings = read_settings(workspace / layout.PARAMS)
        if settings.hardware.nodes > 1:
            raise InputError(
                f"{layout.PARAMS}: a task is one pod, on one node. Set hardware.nodes to 1."
            )
        if image is not None:
            values = settings.model_dump()
            values["cluster"]["cpu_pods"]["image"] = f"{image}-cpu"
            values["cluster"]["gpu_pods"]["image"] = f"{image}-cuda"
            settings = check_settings(values, "--image")
        stages = read_stages(workspace)
        params, graph = (read_text(workspace / name) for name in (layout.PARAMS, layout.GRAPH))
        return cls(
            settings,
            stages,
            Bundle(
                params,
                graph,
                code_hash(),
                {stage.address: list(stage.upstream) for stage in stages},
            ),
        )

    @property
    def name(self) -> str:
        """A name that changes with the code, the images, the settings and the graph."""
        return f"coxa-{fingerprint(asdict(self.bundle), self.settings.cluster.model_dump())[:12]}"

    def needs(self, stage: Stage) -> tuple[Pool, int]:
        """Return a stage's kind of pod, and its number of GPUs."""
        gpus = 0 if self.settings.hardware.accelerator == "cpu" else stage.gpus
        return self.settings.cluster.gpu_pods if gpus else self.settings.cluster.cpu_pods, gpus

    def after(self, stage: Stage) -> list[str]:
        return [other.task for other in self.stages if other.address in stage.upstream]


def as_text(value: str) -> str:
    """Percent-encode what an engine would expand: Argo's `{{`, Kubernetes' `$(`, and quotes.

    Kubeflow's local runner even replaces the word `python3`.
    """
    return quote(value, safe="/@=,:").replace("python3", "python%33")
