"""A module for each stage of `dvc.yaml`: it reads inputs, calls the library, writes outputs, logs.

Each has `run(settings, log, *arguments)`, and runs in the workspace's folder.
"""

from importlib import import_module
from importlib.util import find_spec

from coxa.core import layout
from coxa.core.errors import InputError
from coxa.core.machine import is_first_process
from coxa.settings.files import read_settings
from coxa.tracking.tracker import Tracker
from coxa.workspace.code import check_hash_is_current


def run_stage(stage: str, arguments: list[str]) -> None:
    """Run one stage, as a child of the pipeline's MLflow run."""
    if not stage.isidentifier() or find_spec(f"{__name__}.{stage}") is None:
        raise InputError(f"{layout.GRAPH}: there is no stage named {stage!r}.")
    settings = read_settings(layout.PARAMS)
    check_hash_is_current(stage, settings.study.subject)
    with Tracker(settings, is_first_process()).pipeline.child(" ".join([stage, *arguments])) as log:
        try:
            import_module(f"{__name__}.{stage}").run(settings, log, *arguments)
        except (FileNotFoundError, IsADirectoryError) as error:
            raise InputError(
                f"{error.filename}: is missing. Run `dvc repro`, which runs earlier stages first."
            ) from None
