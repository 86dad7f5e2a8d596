"""Bringing a workspace of an earlier release up to date."""

import os
from pathlib import Path
from typing import Any

from coxa.core import layout
from coxa.core.errors import InputError
from coxa.io.files import write_text
from coxa.settings.files import check_settings, dump_yaml, read_yaml
from coxa.settings.workflow import WORKSPACE_FORMAT
from coxa.workspace.create import LINKS, link_installation, watch_segmenters
from coxa.workspace.placeholders import add_placeholders

_BACKUP = LINKS / "before-upgrade"
_RENAMED_SETTINGS = {"least_steps": "min_steps"}
_WATCHED_SECTIONS = ("study", "split", "hardware")  # `dvc.yaml` names their keys one by one
_NEW_STAGES = ("code", "pretrain")  # any other that is missing, the user has removed
_CODE = "${code}"


def upgrade_workspace(folder: Path) -> Path | None:
    """Upgrade `params.yaml` and `dvc.yaml`, and return where the old ones went, if they changed.

    Raises:
        InputError: It is no workspace, or its settings are wrong. Nothing has changed then.
    """
    files = [folder / layout.PARAMS, folder / layout.GRAPH]
    params, graph = (read_yaml(path, keep_comments=True) for path in files)
    if not (isinstance(params, dict) and isinstance(graph, dict) and "stages" in graph):
        raise InputError(f"{folder}: is not a workspace of coxa. Name one that `coxa init` made.")
    is_old = "format" not in params
    if is_old:
        _upgrade_params(params)
    check_settings(params, files[0])
    if os.path.lexists(folder / LINKS / "code"):
        link_installation(folder)
    if not is_old:
        return None

    _upgrade_graph(graph, params)
    _restore_outputs(folder)
    (folder / _BACKUP).mkdir(parents=True, exist_ok=True)
    # The settings hold the format, so they go last: an interrupted upgrade is done again.
    for path, document in zip(files[::-1], (graph, params), strict=True):
        if not (backup := folder / _BACKUP / f"{path.name}.bak").exists():  # DVC runs any dvc.yaml
            path.copy(backup)
        write_text(path, dump_yaml(document))
    add_placeholders(folder)
    return folder / _BACKUP


def _upgrade_params(params: Any) -> None:
    template = read_yaml(layout.TEMPLATE / layout.PARAMS)
    params.insert(0, "format", WORKSPACE_FORMAT)
    params.setdefault("pretraining", {})
    for section in _WATCHED_SECTIONS:
        for key, value in template[section].items():
            params.setdefault(section, {}).setdefault(key, value)
    _rename_settings(params)


def _rename_settings(section: Any) -> None:
    for position, (key, value) in enumerate(list(section.items())):
        if key in _RENAMED_SETTINGS:
            section.insert(position, _RENAMED_SETTINGS[key], section.pop(key))
        elif isinstance(value, dict):
            _rename_settings(value)


def _upgrade_graph(graph: Any, params: Any) -> None:
    """Give coxa's stages today's inputs beside the user's own, and leave added stages alone."""
    template = read_yaml(layout.TEMPLATE / layout.GRAPH, keep_comments=True)
    watch_segmenters(params, template)
    for position, name in enumerate(template["stages"]):
        if name in _NEW_STAGES and name not in graph["stages"]:
            graph["stages"].insert(position, name, template["stages"][name])
    for name, entry in graph["stages"].items():
        stage = entry.get("do", entry)
        if name not in template["stages"]:  # the modules that it lists may have moved
            for number, dep in enumerate(stage.get("deps", [])):
                if (
                    dep.startswith(_CODE)
                    and not Path(dep.replace(_CODE, str(layout.PACKAGE))).exists()
                ):
                    stage["deps"][number] = _CODE
            continue
        current = template["stages"][name].get("do", template["stages"][name])
        own = [dep for dep in stage["deps"] if not dep.startswith(_CODE)]
        hashes = [dep for dep in current["deps"] if dep.startswith((_CODE, str(layout.CODE)))]
        stage["deps"] = list(dict.fromkeys(own + hashes))
        for field in current.keys() & {"params", "outs"}:
            listed = stage.setdefault(field, [])
            listed.extend([entry for entry in current[field] if entry not in listed])
        if "meta" in current:
            stage.setdefault("meta", current["meta"])


def _restore_outputs(folder: Path) -> None:
    """Check out what DVC removed before it ran the stage that asked for this upgrade."""
    from dvc.repo import Repo

    with Repo(str(folder)) as repo:
        recorded = (out for out in repo.index.outs if out.hash_info and out.use_cache)
        if lost := [out.fs_path for out in recorded if not out.exists and not out.changed_cache()]:
            repo.checkout(lost)
