"""Which Python the project asks for, and which the training loop must still run on."""

import shutil
import subprocess
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def test_every_file_asks_for_the_same_python():
    version = (ROOT / ".python-version").read_text().strip()

    assert PROJECT["project"]["requires-python"] == f">={version}"
    assert PROJECT["tool"]["mypy"]["python_version"] == version
    assert PROJECT["tool"]["ruff"]["target-version"] == "py" + version.replace(".", "")
    assert f"python:{version}-" in (ROOT / "Dockerfile").read_text()


def test_make_says_in_one_line_how_to_get_that_python(tmp_path):
    for name in ("Makefile", "pyproject.toml", "requirements.txt", ".python-version"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "bin").mkdir()
    for program in ("make", "cat", "grep"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))

    done = subprocess.run(
        ["make", "test"], cwd=tmp_path, env={"PATH": "bin"}, capture_output=True, text=True
    )

    assert done.returncode == 2 and "install python3.14, or uv" in done.stderr.splitlines()[0]
