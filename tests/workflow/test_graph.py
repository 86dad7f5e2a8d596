"""A stage reruns when code that it imports changes, and only then."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from coxa.core import layout
from coxa.settings.files import read_yaml
from coxa.workspace.code import stage_files

STAGES = read_yaml(layout.TEMPLATE / layout.GRAPH)["stages"]


@pytest.fixture
def own_code(trained, tmp_path, monkeypatch, dvc):
    """A finished workspace that runs a copy of the package."""
    package = shutil.copytree(layout.PACKAGE, tmp_path / "code/coxa")
    workspace = shutil.copytree(trained, tmp_path / "workspace", symlinks=True)
    (workspace / ".coxa/code").unlink()
    (workspace / ".coxa/code").symlink_to(package)
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    return package, workspace


def test_editing_a_module_reruns_exactly_the_stages_that_import_it(own_code, dvc):
    package, workspace = own_code
    expected = {
        "report/plots.py": {"report"},
        "training/fit.py": {"tune", "train", "crossfit"},
        "hip/adequacy/criteria.py": {"measure", "adequacy", "report", "register"},
        "legs/verdict.py": set(),
    }
    for module, stages in expected.items():
        source = (package / module).read_text()
        (package / module).write_text(source + "# edited\n")

        dvc(workspace, "repro", "code")

        stale = json.loads(dvc(workspace, "status", "--json"))
        assert {address.partition("@")[0] for address in stale} == stages, module
        (package / module).write_text(source)


def test_a_stage_refuses_to_run_under_the_hash_of_other_code(own_code):
    package, workspace = own_code
    (package / "report/templates/report.html").write_text("edited")

    done = subprocess.run(
        [".coxa/coxa", "stage", "report"], cwd=workspace, capture_output=True, text=True
    )

    assert done.returncode == 2 and "dvc repro code" in done.stderr


@pytest.mark.parametrize("stage", ["prepare", "sample unet3d", "evaluate unet3d", "measure"])
def test_every_module_that_a_stage_really_loads_is_in_its_hash(own_code, stage):
    package, workspace = own_code
    script = (
        "import sys; from coxa.components import run_stage; run_stage(sys.argv[1], sys.argv[2:]);"
        "print(*(own.__file__ for name, own in sys.modules.items() if name.startswith('coxa')))"
    )

    done = subprocess.run(
        [sys.executable, "-c", script, *stage.split()],
        cwd=workspace,
        capture_output=True,
        text=True,
        check=True,
    )

    loaded = {os.path.relpath(path, package) for path in done.stdout.split()}
    hashed = {
        os.path.relpath(path, layout.PACKAGE) for path in stage_files(stage.split()[0], "hip")
    }
    assert len(loaded) > 20
    assert loaded - hashed <= {"nets/unet.py", "nets/densenet.py"}  # they only check the settings


def test_the_graph_names_no_module():
    deps = [
        dep for name, own in STAGES.items() if name != "code" for dep in own.get("do", own)["deps"]
    ]

    assert not [dep for dep in deps if "${code}" in dep]


def test_a_new_workspace_can_be_run_dry_and_keeps_no_trace_of_it(tmp_path, coxa_command, dvc):
    coxa_command("init", tmp_path, "--profile", "smoke")

    assert "stage register" in dvc(tmp_path, "repro", "--dry")

    dvc(tmp_path, "repro", "code")
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["code"]
    assert not (tmp_path / "models").exists()
