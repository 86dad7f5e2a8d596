"""Where a result comes from: its code, its data and its settings."""

import hashlib
import json
import os
import shutil
import subprocess
from functools import cache
from importlib.metadata import version
from pathlib import Path

from coxa.core import layout
from coxa.io.files import digest, read_json


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:20]


@cache
def code_hash() -> str:
    walk = os.walk(layout.PACKAGE, followlinks=True)
    sources = (
        Path(folder, name)
        for folder, _, names in walk
        for name in names
        if name.endswith((".py", ".pyi"))
    )
    return digest(*sorted(sources))


@cache
def commit() -> str | None:
    """Return the commit of coxa's checkout, or the one that its image was built from."""
    root = layout.PACKAGE.resolve().parents[1]
    if not ((root / ".git").exists() and shutil.which("git")):
        return os.environ.get("COXA_COMMIT")
    command = [
        "git",
        "-C",
        str(root),
        "describe",
        "--always",
        "--dirty",
        "--abbrev=40",
        "--exclude=*",
    ]
    return (
        subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip() or None
    )


def lineage() -> dict[str, object]:
    """Return the versions of the code and, once the study is checked, of its data and its split."""
    checked = read_json(layout.CHECKED) if layout.CHECKED.is_file() else {}
    return {"version": version("coxa"), "commit": commit(), "code": code_hash(), **checked}
