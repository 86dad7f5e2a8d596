import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings
from servers import free_port

from coxa.cli import main

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
os.environ |= {
    "DVC_NO_ANALYTICS": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "OMP_WAIT_POLICY": "passive",  # spinning threads crawl when processes share the cores
}
os.environ.pop("MLFLOW_TRACKING_URI", None)

ROOT = Path(__file__).parents[1]
WORKSPACES = {"trained", "frames_workspace", "legs_workspace"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Give one process all the tests of trained workspaces, so that each is trained once."""
    for item in items:
        named = getattr(getattr(item, "callspec", None), "params", {}).values()
        if WORKSPACES & {*item.fixturenames, *(own for own in named if isinstance(own, str))}:
            item.add_marker(pytest.mark.xdist_group("workspaces"))


@pytest.fixture(scope="session")
def public_data():
    folder = Path(os.environ.get("COXA_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data is not here; set COXA_DATA")
    return folder


@pytest.fixture(autouse=True)
def own_mlflow_store():
    """MLflow keeps its address in the environment, where the next test would find it."""
    yield
    os.environ.pop("MLFLOW_TRACKING_URI", None)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def coxa_command(monkeypatch, capsys):
    """Run the command in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["coxa", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Outcome(ending.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def dvc():
    def run(workspace, *arguments):
        command = [sys.executable, "-m", "dvc", *arguments]
        done = subprocess.run(command, cwd=workspace, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def trained(tmp_path_factory, dvc):
    """A workspace of the `smoke` profile, run to its end."""
    from coxa.workspace.create import create_workspace

    workspace = tmp_path_factory.mktemp("a workspace")
    create_workspace(workspace, "smoke")
    dvc(workspace, "repro")
    return workspace


@pytest.fixture(scope="session")
def frames_workspace(tmp_path_factory):
    import workspaces

    return workspaces.frames(tmp_path_factory.mktemp("frames"))


@pytest.fixture(scope="session")
def legs_workspace(tmp_path_factory):
    import workspaces

    return workspaces.legs(tmp_path_factory.mktemp("legs"))


@pytest.fixture
def unused_port():
    return free_port()
