"""A run's overrides: lines of `dotted.name=YAML value`."""

from typing import Any

from coxa.core.errors import InputError
from coxa.settings.files import parse_yaml
from coxa.settings.profiles import merge


def apply_overrides(params: Any, overrides: str) -> None:
    """Change the settings in place.

    Raises:
        InputError: A line is no override.
    """
    for line in filter(str.strip, overrides.splitlines()):
        name, has_value, text = line.partition("=")
        if not has_value or name.strip() == "profile":
            raise InputError(
                f"the override {line!r} must look like methods.unet3d.epochs=20. "
                "The profile is fixed."
            )
        change = parse_yaml(text, f"the override {line!r}")
        for key in reversed(name.strip().split(".")):
            change = {key: change}
        merge(params, change)
