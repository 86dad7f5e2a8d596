"""What each task does in its pod: make sure of the run's workspace, and run one stage in it.

Every combination of pipeline, study and overrides has a workspace of its own on the shared volume,
so runs cannot disturb each other. They share DVC's cache, so no stage is computed twice.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from filelock import FileLock

from coxa.core import layout
from coxa.core.errors import InputError
from coxa.io.files import read_json, write_json
from coxa.io.lineage import code_hash, fingerprint
from coxa.pipelines.bundle import Bundle
from coxa.pipelines.graph import read_stages
from coxa.settings.files import check_settings, parse_yaml
from coxa.settings.profiles import merge
from coxa.workspace.create import use_study, write_workspace

_STAGES = ".coxa/stages.json"


def run_folder(root: Path, bundle: Bundle, study: str, overrides: str) -> Path:
    return root / "runs" / fingerprint(bundle.encode(), study, overrides)[:12]


def run_task(address: str, bundle: Bundle, root: Path, study: str, overrides: str) -> int:
    """Run one stage, and return DVC's exit status."""
    if bundle.code != code_hash():
        raise InputError(
            "this image holds other code than the pipeline was compiled with. Run `make image`, "
            "and compile again."
        )
    folder = run_folder(root, bundle, study, overrides)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / _STAGES).exists():
            _set_up(folder, bundle, root, study, overrides)
    print(f"Workspace: {folder}", flush=True)
    if address not in read_json(folder / _STAGES):
        return 0  # such as the simulation, when a study was given
    environment = {"DVC_NO_ANALYTICS": "1"} | os.environ
    command = [
        sys.executable,
        "-m",
        "dvc",
        "--wait-for-lock",
        "repro",
        "--single-item",
        "--",
        address,
    ]
    return subprocess.run(command, cwd=folder, env=environment, check=False).returncode


def check_overrides(bundle: Bundle, overrides: str) -> None:
    """Refuse here what would otherwise fail in the first pod."""
    params = parse_yaml(bundle.params, layout.PARAMS)
    _apply_overrides(params, overrides)
    check_settings(params, "--set")


def _apply_overrides(params: Any, overrides: str) -> None:
    """Apply lines of `dotted.name=YAML value`."""
    for line in filter(str.strip, overrides.splitlines()):
        name, has_value, text = line.partition("=")
        if not has_value or name.strip() == "profile":
            raise InputError(
                f"the override {line!r} must look like methods.unet3d.epochs=20. "
                "The profile is fixed."
            )
        change = parse_yaml(text, f"the override {line!r}")
        for key in reversed(name.strip().split(".")):
            change = {key: change}
        merge(params, change)


def _set_up(folder: Path, bundle: Bundle, root: Path, study: str, overrides: str) -> None:
    params, graph = (
        parse_yaml(text, "the pipeline", keep_comments=True)
        for text in (bundle.params, bundle.graph)
    )
    _apply_overrides(params, overrides)
    # A workspace that was made for a real study has extra cohorts only by choice, and keeps them.
    is_real = set(params["simulations"]) <= set(params["study"].get("extra", []))
    if study or is_real:
        use_study(params, graph, folder, root / (study or params["study"]["table"]), is_real)
    shutil.rmtree(folder, ignore_errors=True)  # a set-up that was killed; no stage has run in it
    write_workspace(folder, params, graph)
    (folder / ".dvc" / "config.local").write_text("[cache]\n    dir = ../../../cache\n")

    stages = read_stages(folder)
    for stage in stages:
        if stage.address not in bundle.upstream or not set(stage.upstream) <= set(
            bundle.upstream[stage.address]
        ):
            raise InputError(
                f"the overrides change the graph at {stage.address}. Put them in {layout.PARAMS}, "
                "and compile again."
            )
    write_json(folder / _STAGES, [stage.address for stage in stages])
