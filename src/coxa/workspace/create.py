"""Making a folder in which `dvc repro` runs, from coxa's own `dvc.yaml` and `params.yaml`."""

import os
import shutil
import sysconfig
from pathlib import Path
from typing import Any

from coxa.cohort.split import folds_in, names_validation
from coxa.core import layout
from coxa.core.errors import InputError
from coxa.io.files import PARTIAL, write_text
from coxa.io.study import files_of, read_study
from coxa.settings.files import check_settings, dump_yaml, read_yaml
from coxa.settings.profiles import profile_params
from coxa.settings.workflow import Measuring
from coxa.subject.card import CRITERIA

LINKS = Path(".coxa")  # to the installed package and its command
_MADE_BY_RUNS = (
    "data",
    "models",
    "results",
    "reports",
    "state",
    "mlruns",
    "mlflow.db",
    "dvc_plots",
)
_MIN_VALIDATION_PATIENTS = 19  # a smaller 2D study needs them more for training
_DVC_CONFIG = "[core]\n    analytics = false\n    check_update = false\n"


def create_workspace(
    folder: Path, profile: str = "demo", study: Path | None = None, with_simulated: bool = False
) -> None:
    """Write a workspace into a folder, which may hold other things.

    Args:
        with_simulated: Whether the profile's extra simulated cohorts train beside the study.

    Raises:
        InputError: The profile or the study is wrong, or something would be overwritten.
    """
    params, graph = (
        profile_params(profile),
        read_yaml(layout.TEMPLATE / layout.GRAPH, keep_comments=True),
    )
    if with_simulated and not params["study"]["extra"]:
        raise InputError(
            f"the profile {profile} has no simulated cohort to add; volumes, frames and legs do."
        )
    watch_segmenters(params, graph)
    if study is not None:
        use_study(
            params, graph, folder.resolve(), study.parent.resolve() / study.name, with_simulated
        )
    write_workspace(folder, params, graph)


def write_workspace(folder: Path, params: Any, graph: Any) -> None:
    """Write the given `params.yaml` and `dvc.yaml`, and all that DVC needs beside them."""
    check_settings(params, folder / layout.PARAMS)
    local = {"code": f"{LINKS}/code", "coxa": f'env PATH="{LINKS}:$PATH" coxa'}
    for variables in graph["vars"]:
        variables.update({name: value for name, value in local.items() if name in variables})
    has_git = (folder / ".git").exists()
    files = {
        layout.PARAMS: dump_yaml(params),
        layout.GRAPH: dump_yaml(graph),
        Path(".dvc/config"): _DVC_CONFIG + "    no_scm = true\n" * (not has_git),
        Path(".dvc/.gitignore"): "/config.local\n/tmp\n/cache\n",
        Path(".dvcignore"): f"__pycache__/\n{PARTIAL}*\n/mlruns/\n/state/\n",
    }
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file. Name a folder.")
    for name in map(str, (*files, LINKS, "dvc.lock", *_MADE_BY_RUNS)):
        if os.path.lexists(folder / name):
            raise InputError(
                f"{folder / name}: exists already, and coxa would overwrite it. Name a new folder."
            )
    if not (folder / ".gitignore").exists():
        files[Path(".gitignore")] = "".join(f"/{name}\n" for name in (LINKS, *_MADE_BY_RUNS))
    for path, text in files.items():
        write_text(folder / path, text)
    link_installation(folder)


def link_installation(folder: Path) -> None:
    """Point a workspace at this coxa, so that `dvc repro` runs it and notices when it changes."""
    command = shutil.which("coxa", path=sysconfig.get_path("scripts")) or shutil.which("coxa")
    (folder / LINKS).mkdir(exist_ok=True)
    for name, target in (("code", layout.PACKAGE), ("coxa", command)):
        (folder / LINKS / name).unlink(missing_ok=True)
        if target is not None:
            (folder / LINKS / name).symlink_to(target)


def watch_segmenters(params: Any, graph: Any) -> None:
    """Make the stages watch the parts of this profile's measurer, and `measure` wait for them."""
    parts = [f"measurer.{part}" for part in Measuring(**params["measurer"]).segmenters]
    stages = graph["stages"]
    for stage in (stages["sample"]["do"], stages["evaluate"]["do"], stages["measure"]):
        stage["params"] = [
            key for key in stage["params"] if not key.startswith("measurer.")
        ] + parts
    others = [dep for dep in stages["measure"]["deps"] if not dep.startswith("models/")]
    stages["measure"]["deps"] = [*(f"models/${{{name}}}" for name in parts), *others]


def use_study(params: Any, graph: Any, workspace: Path, table: Path, with_simulated: bool) -> None:
    """Replace the simulation by a user's study, and make DVC watch its files."""
    study = read_study(table)
    if "scan" not in study:
        raise InputError(f"{table}: has no column named scan. Check its header row.")
    extra = params["study"].get("extra", []) if with_simulated else []
    params["study"].update(table=str(table), extra=extra)
    params["simulations"] = {name: params["simulations"][name] for name in extra}
    params["split"]["folds"] = folds_in(study) or params["split"]["folds"]
    split = params["split"]
    in_a_fold = study["patient_id"].nunique() * (1 - split["test_share"]) / split["folds"]
    if names_validation(study):
        split["validation_fold"] = split["validation_fold"] or 0
    elif params["study"]["kind"] == "frames" and in_a_fold < _MIN_VALIDATION_PATIENTS:
        split["validation_fold"] = None
    if "adequacy" not in study:
        for name in [
            name for name, method in params["methods"].items() if method["task"] == "adequacy"
        ]:
            del params["methods"][name]
        params["crossfit"] = []
        if params["measurer"]["adequacy"] not in (CRITERIA, *params["methods"]):
            params["measurer"]["adequacy"] = "best"

    def watched(file: Path) -> Path:
        """Return a file's folder, unless the workspace's own outputs would be in it."""
        path = Path(os.path.abspath(file))  # noqa: PTH100
        is_tangled = workspace.is_relative_to(path.parent.resolve())
        return path if is_tangled or path.parent == table.parent else path.parent

    deps = graph["stages"]["check"]["deps"]
    sources = sorted({str(watched(file)).replace("${", "\\${") for file in files_of(study, table)})
    deps[:] = [*sources, *(dep for dep in deps if extra or dep.startswith("${"))]
