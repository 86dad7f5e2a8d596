"""Running one stage while other pods work in the same workspace, and may die at any moment.

DVC's lock on a stage's files names its holder by process id, which means nothing in another pod.
These locks are the file system's own: they reach across pods, and end with their holder.
"""

import fcntl
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from coxa.core.errors import InputError
from coxa.core.progress import console
from coxa.io.files import whole_file
from coxa.io.lineage import fingerprint

_LOCKS = Path(".coxa/locks")


@contextmanager
def locked(path: Path, what: str, is_shared: bool = False) -> Iterator[None]:
    """Wait for a lock, and hold it.

    Raises:
        InputError: The volume has no locks.
    """
    mode = fcntl.LOCK_SH if is_shared else fcntl.LOCK_EX
    with path.open("a+") as file:  # NFS wants both kinds of access, one for each kind of lock
        try:
            fcntl.flock(file, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            console.print(f"Waiting for another pod, which holds {what}.")
            fcntl.flock(file, mode)
        except OSError as error:
            raise InputError(
                f"{path}: cannot be locked: {error.strerror}. The shared volume needs flock, as "
                "NFS 4 and CephFS have it."
            ) from None
        yield


def reproduce(workspace: Path, address: str, upstream: Sequence[str]) -> bool:
    """Bring a stage up to date, alone with its outputs, and return whether that succeeded.

    Args:
        upstream: The stages that it reads from, in the graph's order, which rules out a deadlock.
    """
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    (workspace / _LOCKS).mkdir(exist_ok=True)
    with ExitStack() as stack:
        for stage in (*upstream, address):
            lock = workspace / _LOCKS / fingerprint(stage)
            stack.enter_context(locked(lock, stage, is_shared=stage != address))
        stack.enter_context(chdir(workspace))
        stack.enter_context(patch("dvc.dvcfile.modify_yaml", _modify_whole))
        repo = stack.enter_context(Repo(_wait_for_lock=True))
        # Its lock by process id moves where no other pod sees it. That of dvc.lock stays shared.
        repo.tmp_dir = stack.enter_context(tempfile.TemporaryDirectory())
        try:
            repo.reproduce(address, single_item=True)
        except DvcException as error:
            console.print(
                f"Error: {error}: {error.__cause__}" if error.__cause__ else f"Error: {error}"
            )
            return False
    return True


@contextmanager
def _modify_whole(path: str, fs: Any = None) -> Iterator[Any]:
    """Change a copy of `dvc.lock`. DVC rewrites it in place, and a kill would leave it torn."""
    from dvc.utils.serialize import modify_yaml

    with whole_file(Path(path)) as partial:
        if Path(path).exists():
            shutil.copy(path, partial)
        with modify_yaml(partial) as data:
            yield data
