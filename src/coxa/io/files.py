"""Writing files so that they appear whole or not at all."""

import hashlib
import json
import math
import re
import secrets
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from coxa.core.errors import InputError

PARTIAL = ".partial-"  # starts the name of what is still being written


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which becomes `path` only when the writing has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not the process's id, which pods on one volume have in common.
    partial = path.with_name(f"{PARTIAL}{secrets.token_hex(4)}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Yield a folder to fill, whose content moves into `folder` only when all has succeeded.

    Raises:
        InputError: `folder` holds something already, which might be overwritten.
    """
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: exists and is not empty. Name a new or an empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=PARTIAL) as staging:
        yield Path(staging)
        for entry in list(Path(staging).iterdir()):
            entry.rename(folder / entry.name)


def printable(text: str) -> str:
    r"""Return text that UTF-8 can hold: a file name's byte E9 that is not UTF-8 becomes `\xe9`."""
    escaped = re.sub("[\udc80-\udcff]", lambda byte: f"\\x{ord(byte[0]) & 0xFF:02x}", text)
    return escaped.encode("utf-8", "backslashreplace").decode()


def write_text(path: Path, text: str) -> None:
    with whole_file(path) as partial:
        partial.write_text(printable(text), encoding="utf-8", newline="")


def to_json(value: Any, indent: int | None = None) -> str:
    """Return strict JSON: NumPy numbers become plain ones, NaN null, and text printable."""
    return json.dumps(_plain(value), indent=indent, allow_nan=False)


def write_json(path: Path, value: Any) -> None:
    write_text(path, to_json(value, indent=2) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def digest(*paths: Path) -> str:
    """Return a hash of the content of files, and of the files directly in folders."""
    combined = hashlib.sha256()
    for path in paths:
        for file in sorted(path.iterdir()) if path.is_dir() else [path]:
            if file.is_file():
                with file.open("rb") as stream:
                    combined.update(hashlib.file_digest(stream, "sha256").digest())
    return combined.hexdigest()[:20]
