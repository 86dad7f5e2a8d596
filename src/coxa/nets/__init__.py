"""Architectures and losses.

An architecture is a module of this package with a class `Options`, which checks its settings and
builds it. PyTorch is imported only in `build`, so that settings can be checked in an instant.
"""

from abc import abstractmethod
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel, ConfigDict

if TYPE_CHECKING:
    from torch.nn import Module


class Architecture(BaseModel):
    """The settings of one network.

    Attributes:
        dense: Whether it gives its outputs for every voxel, rather than once for the image.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)
    dense: ClassVar[bool] = False

    name: str

    @abstractmethod
    def build(self, dims: int, channels: int, outputs: int) -> "Module":
        """Return the network, which gives logits or regressed values."""


def parse_architecture(settings: Any) -> Architecture:
    """Return the checked settings of the architecture that `settings["name"]` names."""
    if isinstance(settings, Architecture):
        return settings
    name = settings.get("name") if isinstance(settings, dict) else None
    exists = isinstance(name, str) and name.isidentifier() and find_spec(f"{__name__}.{name}")
    options = exists and getattr(import_module(f"{__name__}.{name}"), "Options", None)
    if not options:
        raise ValueError(f"its name, {name!r}, is not that of an architecture in {__name__}")
    return options.model_validate(settings)
