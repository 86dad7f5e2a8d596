"""What each task does in its pod: make sure of the run's workspace, and run one stage in it.

Every combination of pipeline, study and overrides has a workspace of its own on the shared volume,
so runs cannot disturb each other. They share DVC's cache, so no stage is computed twice.
"""

import os
import shutil
from pathlib import Path

from coxa.core import layout
from coxa.core.errors import InputError
from coxa.core.machine import CORES
from coxa.io.files import read_json, write_json
from coxa.io.lineage import code_hash, fingerprint
from coxa.pipelines.bundle import Bundle, gpus_needed
from coxa.pipelines.exclusion import locked, reproduce
from coxa.pipelines.graph import Stage, read_stages
from coxa.pipelines.overrides import apply_overrides
from coxa.settings.files import check_settings, parse_yaml
from coxa.settings.workflow import Settings
from coxa.workspace.create import use_study, write_workspace

_STAGES = ".coxa/stages.json"


def run_folder(root: Path, bundle: Bundle, study: str, overrides: str) -> Path:
    return root / "runs" / fingerprint(bundle.encode(), study, overrides)[:12]


def run_task(address: str, bundle: Bundle, root: Path, study: str, overrides: str) -> int:
    """Run one stage, and return the task's exit status."""
    if bundle.code != code_hash():
        raise InputError(
            "this image holds other code than the pipeline was compiled with. Run `make image`, "
            "and compile again."
        )
    folder = run_folder(root, bundle, study, overrides)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
    except PermissionError:
        raise InputError(
            f"{root}: user {os.getuid()} may not write to the volume. Apply k8s/own-volume.yaml."
        ) from None
    with locked(folder.with_suffix(".lock"), "the new workspace"):
        if not (folder / _STAGES).exists():
            _set_up(folder, bundle, root, study, overrides)
    print(f"Workspace: {folder}", flush=True)
    stages = read_json(folder / _STAGES)
    if address not in stages:
        return 0  # such as the simulation, when a study was given
    os.environ.setdefault("OMP_NUM_THREADS", str(CORES))  # libraries count the node's cores
    upstream = [stage for stage in stages if stage in bundle.upstream[address]]
    return 0 if reproduce(folder, address, upstream) else 1


def _set_up(folder: Path, bundle: Bundle, root: Path, study: str, overrides: str) -> None:
    params, graph = (
        parse_yaml(text, "the pipeline", keep_comments=True)
        for text in (bundle.params, bundle.graph)
    )
    apply_overrides(params, overrides)
    # A workspace that was made for a real study has extra cohorts only by choice, and keeps them.
    is_real = set(params["simulations"]) <= set(params["study"].get("extra", []))
    if study or is_real:
        use_study(params, graph, folder, root / (study or params["study"]["table"]), is_real)
    shutil.rmtree(folder, ignore_errors=True)  # a set-up that was killed; no stage has run in it
    write_workspace(folder, params, graph)
    (folder / ".dvc" / "config.local").write_text("[cache]\n    dir = ../../../cache\n")

    stages = read_stages(folder)
    if change := _change_to_pods(bundle, stages, check_settings(params, "the overrides")):
        raise InputError(
            f"the overrides change {change}, which is fixed when compiling. Give them to "
            f"`coxa submit --set`, or put them in {layout.PARAMS} and compile again."
        )
    write_json(folder / _STAGES, [stage.address for stage in stages])


def _change_to_pods(bundle: Bundle, stages: list[Stage], settings: Settings) -> str | None:
    """Return what the run would need that its pipeline was not compiled for."""
    if fingerprint(settings.cluster.model_dump()) != bundle.cluster:
        return "the section cluster"
    if settings.hardware.nodes > 1:
        return "hardware.nodes"
    for stage in stages:
        compiled = bundle.upstream.get(stage.address)
        if compiled is None or not set(stage.upstream) <= set(compiled):
            return f"the graph at {stage.address}"
        if gpus_needed(stage, settings) not in (0, bundle.gpus[stage.address]):
            return f"the number of GPUs of {stage.address}"
    return None
