"""Profiles: short overlays of `params.yaml`."""

from typing import Any

from coxa.core import layout
from coxa.core.errors import InputError
from coxa.settings.files import read_yaml

PROFILES = layout.PACKAGE / "pipelines" / "profiles"


def profile_names() -> list[str]:
    return sorted(path.stem for path in PROFILES.glob("*.yaml"))


def profile_params(profile: str) -> Any:
    """Return `params.yaml` with a profile laid over it, whose `methods` replace the demo's."""
    if profile not in profile_names():
        raise InputError(
            f"there is no profile {profile!r}; choose from {', '.join(profile_names())}."
        )
    params = read_yaml(layout.TEMPLATE / layout.PARAMS, keep_comments=True)
    overlay = read_yaml(PROFILES / f"{profile}.yaml") or {}
    if "methods" in overlay:
        params["methods"] = overlay.pop("methods")
    merge(params, overlay | {"profile": profile})
    params["simulations"] = {name: own for name, own in params["simulations"].items() if own}
    return params


def merge(target: Any, overlay: dict[str, Any]) -> None:
    for key, value in overlay.items():
        if isinstance(value, dict) and value and isinstance(target.get(key), dict):
            merge(target[key], value)
        else:
            target[key] = value
