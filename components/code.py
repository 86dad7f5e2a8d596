"""Write a hash of each stage's code, on which that stage depends."""

import pkgutil
from pathlib import Path

from coxa.core import layout
from coxa.io.files import write_text
from coxa.settings.workflow import Settings
from coxa.tracking.tracker import Run
from coxa.workspace.code import stage_hash
from coxa.workspace.placeholders import remove_placeholders


def run(settings: Settings, log: Run) -> None:
    for stage in pkgutil.iter_modules([str(Path(__file__).parent)]):
        write_text(layout.CODE / stage.name, stage_hash(stage.name, settings.study.subject))
    remove_placeholders()
