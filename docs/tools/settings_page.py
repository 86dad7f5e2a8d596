"""Print docs/settings.md: names, types and defaults from the typed settings.

A meaning comes from the class's docstring, or else from the setting's comment in params.yaml.
"""

import inspect
import json
import pkgutil
import re
import typing
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from coxa import nets
from coxa.core import layout
from coxa.settings.workflow import Settings

_INTRODUCTION = """# Settings

Every setting of `params.yaml`. A misspelt key is an error, and one without a default is needed. \
[The demo's file](../params.yaml) is an example. `make docs` writes this page \
from the typed settings.
"""
_TYPES = {"string": "text", "integer": "whole number", "boolean": "true or false", "array": "list"}
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def page() -> str:
    modules = (import_module(f"coxa.nets.{own.name}") for own in _architectures())
    networks = {f"network: {own.__name__.rpartition('.')[2]}": own.Options for own in modules}
    sections = {}
    for title, model in _sections("params.yaml", Settings):
        sections.setdefault(model, title)
    titled = {title: model for model, title in sections.items()} | networks
    return _INTRODUCTION + "".join(_table(title, model) for title, model in titled.items())


def _architectures() -> Iterator[pkgutil.ModuleInfo]:
    for module in pkgutil.iter_modules(nets.__path__):
        if "class Options(" in (layout.PACKAGE / f"nets/{module.name}.py").read_text():
            yield module


def _sections(title: str, model: type[BaseModel]) -> Iterator[tuple[str, type[BaseModel]]]:
    yield title, model
    prefix = "" if model is Settings else f"{title}."
    for name, field in model.model_fields.items():
        inner = (typing.get_args(field.annotation) or [field.annotation])[-1]
        if inspect.isclass(inner) and issubclass(inner, BaseModel) and name != "network":
            is_named = typing.get_origin(field.annotation) is dict
            yield from _sections(prefix + name + ".NAME" * is_named, inner)


def _table(title: str, model: type[BaseModel]) -> str:
    schema, meanings = model.model_json_schema(), _meanings(model)
    rows = []
    for name, field in model.model_fields.items():
        default = (
            "" if field.is_required() else f"`{json.dumps(to_jsonable_python(field.default))}`"
        )
        kind = _type(schema["properties"][name])
        if name != "name" and kind != "section":
            meaning = meanings.get(name) or _comment(name)
            rows.append(f"| `{name}` | {kind} | {default} | {meaning} |\n")
    headings = "| setting | type | default | meaning |\n|---|---|---|---|\n"
    return f"\n## `{title}`\n\n{headings}{''.join(rows)}"


def _meanings(model: type[BaseModel]) -> dict[str, str]:
    texts = "\n".join(inspect.cleandoc(own.__doc__ or "") for own in model.__mro__[-3::-1])
    entries = re.findall(r"^    ([\w, ]+): (.*(?:\n        .*)*)", texts, re.MULTILINE)
    return {name: " ".join(text.split()) for names, text in entries for name in names.split(", ")}


def _comment(name: str) -> str:
    found = re.search(
        rf"^ *{name}:.*  # (.*)", (layout.TEMPLATE / layout.PARAMS).read_text(), re.MULTILINE
    )
    return "" if found is None else f"{found[1][0].upper()}{found[1][1:]}."


def _type(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    if choices := schema.get("enum") or schema.get("items", {}).get("enum"):
        return "list of " * ("items" in schema) + ", ".join(f"`{own}`" for own in choices)
    bounds = [f" {sign} {schema[key]:g}" for key, sign in _BOUNDS.items() if key in schema]
    kind = schema.get("type", "section").replace("object", "mapping")
    return _TYPES.get(kind, kind) + ",".join(bounds)


if __name__ == "__main__":
    print(page(), end="")
