"""Where a stage keeps what it needs to resume after it was killed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from coxa.core import layout
from coxa.core.machine import is_first_process
from coxa.io.lineage import code_hash, fingerprint
from coxa.settings.method import Method
from coxa.settings.workflow import Settings


@contextmanager
def checkpoints(stage: str, settings: Settings, method: Method, data: str) -> Iterator[Path]:
    """Yield a folder for checkpoints of just this code, these settings and this digest of data.

    All of the stage's checkpoints go when it has succeeded.
    """
    chosen = settings.model_dump(include={"seed", "split", "hardware"})
    own = layout.STATE / "checkpoints" / stage
    yield own / fingerprint(method.model_dump(), chosen, data, code_hash())
    if is_first_process():
        shutil.rmtree(own, ignore_errors=True)
