"""Runs the manual's commands, on files like those that it names."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
import typer

from coxa.cli import app
from coxa.settings.files import read_settings
from coxa.workspace.placeholders import remove_placeholders

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_A_SERVER = re.compile(r"coxa (submit|compare)|models:/")  # their own tests stand one in


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.fixture
def workspaces(trained, frames_workspace, legs_workspace):
    return {"volume": trained, "frames": frames_workspace, "legs": legs_workspace}


@pytest.fixture
def home(tmp_path, monkeypatch, workspaces):
    """A checkout after `make demo`, with a user's own files beside it."""
    volumes, frames = (workspaces[kind] / "data/simulated/infants" for kind in ("volume", "frames"))
    shutil.copytree(frames, tmp_path / "my")
    shutil.copytree(workspaces["legs"] / "data/simulated/patients", tmp_path / "radiographs")
    shutil.copytree(workspaces["volume"] / "models", tmp_path / "models")
    first = min((volumes / "scans").iterdir())
    shutil.copy(first, tmp_path / "hip.nrrd")
    shutil.copy(volumes / f"labels/{first.stem}.seg.nrrd", tmp_path / "hip.seg.nrrd")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, heading in re.findall(
        r'(?:\]\(|src=")([^)"#]*)(?:#([^)]*))?[)"]', page.read_text()
    ):
        if target.startswith("http"):
            continue
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert heading in [
                re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in titles
            ]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name
)
def test_the_commands_work(page, home, workspaces, coxa_command, dvc, monkeypatch):
    if page.name == "README.md":  # it starts in a fresh clone
        Path("models").rename("demo")
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        match shlex.split(line, comments=True):
            case ["make", "demo"]:
                Path("demo").rename("models")
            case ["make", target, *_]:
                assert f"\n{target}:" in (ROOT / "Makefile").read_text()
            case ["cd", folder]:
                monkeypatch.chdir(folder)
            case ["dvc", "repro"]:  # the graph must load; a small run of its kind gives the models
                assert "report" in dvc(Path.cwd(), "stage", "list")
                study = read_settings(Path("params.yaml")).study
                source = workspaces["legs" if study.subject == "legs" else study.kind]
                remove_placeholders()
                shutil.copytree(source / "models", "models")
            case ["coxa", name, *arguments] if NEEDS_A_SERVER.search(line):
                typer.main.get_command(app).commands[name].make_context(name, arguments)
            case ["coxa", *arguments]:
                done = coxa_command(*arguments)
                assert done.status == 0, f"{line}\n{done.err}"


def test_the_python_examples_run(home):
    for block in blocks(ROOT / "docs/reference.md", "python"):
        names = {}
        exec(block, names)
        assert names["dice"] == 1


def test_the_settings_page_is_what_the_typed_settings_give():
    page = runpy.run_path(str(ROOT / "docs/tools/settings_page.py"))["page"]()

    assert page == (ROOT / "docs/settings.md").read_text(), "run `make docs`"
    assert "|  |\n" not in page


def test_the_reference_lists_every_reason_code():
    sources = " ".join(
        path.read_text()
        for part in ("hip", "legs")
        for path in (ROOT / "src/coxa" / part).rglob("*.py")
    )
    codes = set(re.findall(r'(?:Reason|Criterion)\(\s*"(\w+)"', sources))

    assert len(codes) > 25
    assert {
        code for code in codes if f"`{code}`" not in (ROOT / "docs/reference.md").read_text()
    } == set()
