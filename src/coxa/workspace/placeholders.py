"""Empty folders for the outputs that a new workspace lacks.

`dvc repro --dry` hashes every stage's inputs, and fails on one that does not exist yet.
"""

import contextlib
import os
from pathlib import Path

from coxa.io.files import read_json, write_json

_LIST = Path(".coxa/placeholders.json")


def add_placeholders(folder: Path) -> None:
    from dvc.repo import Repo

    with Repo(str(folder)) as repo:
        paths = {Path(dep.fs_path) for stage in repo.index.stages for dep in stage.deps}
        root = Path(repo.root_dir)
    missing = sorted(
        path.relative_to(root) for path in paths if path.is_relative_to(root) and not path.exists()
    )
    for path in missing:
        (folder / path).mkdir(parents=True, exist_ok=True)
    write_json(folder / _LIST, list(map(str, missing)))


def remove_placeholders() -> None:
    """Remove those of the current workspace that are still empty."""
    for name in reversed(read_json(_LIST) if _LIST.exists() else []):
        with contextlib.suppress(OSError):
            os.removedirs(name)
    _LIST.unlink(missing_ok=True)
