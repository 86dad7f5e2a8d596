"""Architectures and losses.

An architecture is a module of this package with a class `Options`, which checks its settings and
builds it. PyTorch is imported only in `build`, so that settings can be checked in an instant.
"""

from abc import abstractmethod
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field

if TYPE_CHECKING:
    from torch.nn import Module

    from coxa.nets.pyramid import Pyramid

PRIOR_LOGIT = -3.0  # most voxels are background; starting there saves the first hundred steps


class Architecture(BaseModel):
    """The settings of one network.

    Attributes:
        dense: Whether it gives its outputs for every voxel, rather than once for the image.
        has_own_loss: Whether it trains by its method `loss(inputs, targets, known)`.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)
    dense: ClassVar[bool] = False
    has_own_loss: ClassVar[bool] = False

    name: str

    @property
    def multiple(self) -> int:
        """What each side of its input must be a multiple of."""
        return 1

    @abstractmethod
    def build(self, dims: int, channels: int, outputs: int) -> "Module":
        """Return the network, which gives logits or regressed values."""

    def faults(self, dims: int, structures: tuple[str, ...]) -> Iterator[str]:
        """Yield why it does not suit a method."""
        yield from ()


class OnPyramid(Architecture):
    """A 2D network on a feature pyramid.

    Attributes:
        backbone: One of timm's architectures, which starts untrained; one of its models on the
            Hugging Face hub, such as `timm/resnet18.a1_in1k`; or a folder with such a model.
        width: The channels of each level of the pyramid.
    """

    backbone: str = "resnext50_32x4d"
    width: int = Field(256, ge=8)

    @property
    def multiple(self) -> int:
        return 32

    def faults(self, dims: int, structures: tuple[str, ...]) -> Iterator[str]:
        if dims != 2:
            yield f"{self.name} needs a 2D size"

    def pyramid(self, channels: int) -> "Pyramid":
        from coxa.nets.pyramid import Pyramid

        return Pyramid(self.backbone, channels, self.width)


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
