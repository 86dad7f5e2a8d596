"""Whether DVC watches a study's files."""

import os
from collections.abc import Iterable
from pathlib import Path

from coxa.core import layout
from coxa.core.errors import InputError
from coxa.settings.files import read_yaml


def check_watched(files: Iterable[Path]) -> None:
    """Refuse a study that has files whose changes DVC would not notice."""
    deps = read_yaml(layout.GRAPH)["stages"]["check"]["deps"]
    watched = {Path(os.path.abspath(dep.replace("\\${", "${"))) for dep in deps}  # noqa: PTH100
    for file in files:
        path = Path(os.path.abspath(file))  # noqa: PTH100
        if watched.isdisjoint([path, *path.parents]):
            raise InputError(
                f"{file}: DVC would not notice if it changed. Add its folder to the deps of the "
                f"stage `check` in {layout.GRAPH}."
            )
