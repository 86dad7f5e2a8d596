"""Which code a stage uses, found by following its imports.

Of the workspace's subject, it uses the modules whose members it names. A module that loads files by
name says so in `__loads__`, as patterns within the package.
"""

import ast
from functools import cache
from pathlib import Path

from coxa.core import layout
from coxa.core.errors import InputError
from coxa.core.structures import SubjectName
from coxa.io.files import digest
from coxa.io.guards import read_text


class _Uses(ast.NodeVisitor):
    """The modules that a source file imports, the files that it loads and the names it reads."""

    def __init__(self) -> None:
        self.modules: set[str] = set()
        self.patterns: list[str] = []
        self.attributes: set[str] = set()

    def visit_Import(self, node: ast.Import) -> None:
        self.modules |= {alias.name for alias in node.names}

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        self.modules |= {f"{node.module}.{alias.name}" for alias in node.names}

    def visit_Attribute(self, node: ast.Attribute) -> None:
        self.attributes.add(node.attr)
        self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> None:
        if getattr(node.targets[0], "id", None) == "__loads__":
            self.patterns += ast.literal_eval(node.value)
        self.generic_visit(node)

    def visit_If(self, node: ast.If) -> None:
        if getattr(node.test, "id", None) != "TYPE_CHECKING":
            self.generic_visit(node)


def stage_files(stage: str, subject: SubjectName) -> set[Path]:
    """Return every file of the package that a stage can run or read."""
    stub = layout.PACKAGE / subject / "__init__.pyi"
    imports = [
        node for node in ast.parse(stub.read_bytes()).body if isinstance(node, ast.ImportFrom)
    ]
    homes = {name.name: f"coxa.{subject}.{own.module}" for own in imports for name in own.names}
    found, waiting = {stub}, _files_of(f"coxa.components.{stage}")
    while waiting:
        found.add(path := waiting.pop())
        uses = _uses_of(path)
        for module in uses.modules | {homes[name] for name in uses.attributes & homes.keys()}:
            waiting |= _files_of(module) - found
        for file in (file for pattern in uses.patterns for file in layout.PACKAGE.glob(pattern)):
            waiting |= {file, *file.parent.glob("__init__.py")} - found
    return found


def stage_hash(stage: str, subject: SubjectName) -> str:
    return digest(*sorted(stage_files(stage, subject)))


def check_hash_is_current(stage: str, subject: SubjectName) -> None:
    """Refuse to run a stage whose outputs DVC would record under the hash of other code."""
    path = layout.CODE / stage
    if stage != "code" and path.is_file() and read_text(path) != stage_hash(stage, subject):
        raise InputError(f"{path}: coxa's code has changed since. Run `dvc repro code` first.")


def _files_of(name: str) -> set[Path]:
    """Return the files that importing a dotted name runs: a module's, and its packages'."""
    top, *parts = name.split(".")
    paths = (layout.PACKAGE.joinpath(*parts[:depth]) for depth in range(len(parts) + 1))
    files = (file for path in paths for file in (path / "__init__.py", Path(f"{path}.py")))
    return {file for file in files if file.is_file()} if top == "coxa" else set()


@cache
def _uses_of(path: Path) -> _Uses:
    uses = _Uses()
    if path.suffix == ".py":
        uses.visit(ast.parse(path.read_bytes()))
    return uses
