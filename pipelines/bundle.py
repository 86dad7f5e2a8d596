"""What a compiled pipeline carries to its pods."""

import base64
import json
import tempfile
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from urllib.parse import quote

from coxa.core import layout
from coxa.core.errors import InputError
from coxa.io.files import write_text
from coxa.io.guards import read_text
from coxa.io.lineage import code_hash, fingerprint
from coxa.pipelines.graph import Stage, read_stages
from coxa.pipelines.overrides import apply_overrides
from coxa.settings.cluster import Pool
from coxa.settings.files import check_settings, dump_yaml, parse_yaml, read_settings
from coxa.settings.workflow import Settings

CONFIG_MAP = "coxa"  # the pods' environment, from k8s/base
POD_LABEL = ("app.kubernetes.io/name", "coxa-pipeline")
USER_ID = 1000  # as in the Dockerfile
RETRY_DELAY = "30s"


@dataclass(frozen=True)
class Bundle:
    """A workspace's two files, and what they were compiled with and for.

    Attributes:
        code, cluster: Hashes of coxa's source, and of the settings of the pods.
        upstream, gpus: For each stage, those that it follows, and how many GPUs its pod has.
    """

    params: str
    graph: str
    code: str
    cluster: str
    upstream: dict[str, list[str]]
    gpus: dict[str, int]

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
    def of(cls, workspace: Path, image: str | None = None, overrides: str = "") -> Pipeline:
        """Read a workspace.

        Args:
            image: Stands for both images: IMAGE-cpu and IMAGE-cuda.
            overrides: Those of the run to come, for which the graph and the pods are shaped.
        """
        read_settings(workspace / layout.PARAMS)  # so that its own faults name it
        params, graph = (read_text(workspace / name) for name in (layout.PARAMS, layout.GRAPH))
        values = parse_yaml(params, layout.PARAMS)
        apply_overrides(values, overrides)
        settings = check_settings(values, "--set")
        if settings.hardware.nodes > 1:
            raise InputError(
                f"{layout.PARAMS}: a task is one pod, on one node. Set hardware.nodes to 1."
            )
        with tempfile.TemporaryDirectory() as folder:  # a pod, too, gets only these two files
            write_text(folder / layout.PARAMS, dump_yaml(values))
            write_text(folder / layout.GRAPH, graph)
            stages = read_stages(Path(folder))
        bundle = Bundle(
            params,
            graph,
            code_hash(),
            fingerprint(settings.cluster.model_dump()),
            {stage.address: list(stage.upstream) for stage in stages},
            {stage.address: gpus_needed(stage, settings) for stage in stages},
        )
        if image is not None:
            values = settings.model_dump()
            values["cluster"]["cpu_pods"]["image"] = f"{image}-cpu"
            values["cluster"]["gpu_pods"]["image"] = f"{image}-cuda"
            settings = check_settings(values, "--image")
        return cls(settings, stages, bundle)

    @property
    def name(self) -> str:
        """A name that changes with the code, the images, the settings and the graph."""
        return f"coxa-{fingerprint(asdict(self.bundle), self.settings.cluster.model_dump())[:12]}"

    def needs(self, stage: Stage) -> tuple[Pool, int]:
        """Return a stage's kind of pod, and its number of GPUs."""
        gpus = self.bundle.gpus[stage.address]
        return self.settings.cluster.gpu_pods if gpus else self.settings.cluster.cpu_pods, gpus

    def after(self, stage: Stage) -> list[str]:
        return [other.task for other in self.stages if other.address in stage.upstream]


def gpus_needed(stage: Stage, settings: Settings) -> int:
    """Return those that `dvc.yaml` gives a stage, unless it would leave them idle."""
    name, _, key = stage.address.partition("@")
    method, _, worker = key.rpartition("-")
    is_tuning = name == "tune" and method in settings.methods
    has_no_trials = is_tuning and int(worker) >= settings.methods[method].tuning.trials
    return 0 if has_no_trials or settings.hardware.accelerator == "cpu" else stage.gpus


def as_text(value: str) -> str:
    """Percent-encode what an engine would expand: Argo's `{{`, Kubernetes' `$(`, and quotes.

    Kubeflow's local runner even replaces the word `python3`.
    """
    return quote(value, safe="/@=,:").replace("python3", "python%33")
