"""Reading settings as DVC does: YAML 1.2, in which `1e-5` is a number and `no` is text."""

import io
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError

from coxa.core.errors import InputError
from coxa.io.guards import read_text, reading
from coxa.settings.workflow import WORKSPACE_FORMAT, Settings


def parse_yaml(text: str, source: object, keep_comments: bool = False) -> Any:
    with reading(Path(str(source)), "YAML"):
        try:
            return YAML(typ="rt" if keep_comments else "safe", pure=True).load(text)
        except MarkedYAMLError as error:
            line = error.problem_mark.line + 1
            raise InputError(f"{source}: line {line}: {error.problem}. Correct the YAML.") from None


def read_yaml(path: Path, keep_comments: bool = False) -> Any:
    return parse_yaml(read_text(path), path, keep_comments)


def dump_yaml(document: Any, version: tuple[int, int] | None = None) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.version = version
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width, yaml.default_flow_style = 4096, None
    yaml.representer.ignore_aliases = lambda _: True  # `dvc exp run -S` would change both ends
    yaml.dump(document, text)
    return text.getvalue()


def check_settings(values: Any, source: object) -> Settings:
    """Return typed settings, or raise one error that lists every wrong one."""
    found = str(values.get("format", 1) if isinstance(values, dict) else WORKSPACE_FORMAT)
    if found != str(WORKSPACE_FORMAT):
        remedy = "Run `coxa upgrade` in its folder" if found == "1" else "Upgrade coxa"
        raise InputError(
            f"{source}: has format {found}, and this coxa's is {WORKSPACE_FORMAT}. {remedy}."
        )
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        faults = [
            ".".join(map(str, fault["loc"])) + ": " * bool(fault["loc"]) + _explain(fault)
            for fault in error.errors()
        ]
        raise InputError(f"{source}: has wrong settings.\n  " + "\n  ".join(faults)) from None


def read_settings(path: Path) -> Settings:
    return check_settings(read_yaml(path), path)


def _explain(fault: Any) -> str:
    if fault["type"] == "extra_forbidden":
        return "is not a setting; check its spelling"
    message = fault["msg"].removeprefix("Value error, ")
    return message if isinstance(fault["input"], dict) else f"{message}; found {fault['input']!r}"
