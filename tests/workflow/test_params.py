"""A stage reruns when a setting that it reads changes."""

import inspect
import re
from importlib import import_module
from operator import attrgetter

import pytest

from coxa.core import layout
from coxa.settings.files import read_yaml
from coxa.settings.workflow import Settings
from coxa.workspace.create import create_workspace

STAGES = read_yaml(layout.PACKAGE / "template" / layout.GRAPH)["stages"]
# A baseline shares its module with `evaluate`, but is no method and reads no masks.
# Where a network infers changes no score.
UNUSED = {
    "baseline": {"methods", "measurer", "hardware"},
    "evaluate": {"hardware"},
    "measure": {"hardware"},
}


def settings_read(code, variable="settings"):
    """Return the settings that some code names, itself or in what it hands them all to."""
    source, found = inspect.getsource(getattr(code, "fget", code)), set()
    for section, key in re.findall(rf"\b{variable}\.(\w+)\.?(\w*)", source):
        if field := Settings.model_fields.get(section):
            is_setting = key in getattr(field.annotation, "model_fields", ())
            found.add(f"{section}.{key}" if is_setting else section)
        elif section in vars(Settings):
            found |= settings_read(getattr(Settings, section), "self")
    for name in set(re.findall(r"(?<!def )\b([\w.]+)\((?:name, )?settings[,)]", source)):
        found |= settings_read(attrgetter(name)(inspect.getmodule(code)))
    return found


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_lists_the_settings_that_it_reads(name):
    stage = STAGES[name].get("do", STAGES[name])
    listed = stage.get("params", [])
    if {"params.yaml": None} in listed:
        return
    read = settings_read(import_module(f"coxa.components.{stage['cmd'].split()[2]}"))

    assert not {
        key
        for key in read - UNUSED.get(name, set())
        if not any(f"{key}.".startswith(f"{own}.") or own.startswith(f"{key}.") for own in listed)
    }


@pytest.mark.parametrize(("profile", "part"), [("thesis-small", "pelvis"), ("legs", "bones")])
def test_a_workspaces_samples_and_scores_follow_the_measurers_segmenters(tmp_path, profile, part):
    create_workspace(tmp_path, profile)

    stages = read_yaml(tmp_path / "dvc.yaml")["stages"]

    for name in ("sample", "evaluate"):
        assert f"measurer.{part}" in stages[name]["do"].get("params", [])


def test_a_fresh_workspace_lists_its_stages_without_running_them(tmp_path, dvc):
    create_workspace(tmp_path, "smoke")

    assert "coxa stage register" in dvc(tmp_path, "repro", "--dry", "--force")
    assert not (tmp_path / "data").exists()
