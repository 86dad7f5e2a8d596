"""SqueezeNet 1.1, as Paserin et al. (2018) use it on three neighbouring slices."""

from pathlib import Path
from typing import TYPE_CHECKING

from coxa.core.errors import InputError
from coxa.nets import Architecture

if TYPE_CHECKING:
    from torch.nn import Module

_IMAGENET_MEAN, _IMAGENET_SD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Options(Architecture):
    """SqueezeNet 1.1.

    Attributes:
        pretrained: `imagenet`, which torchvision downloads, or a file with its state dict. Only the
            last convolution is then trained. Without weights, every layer is.
    """

    pretrained: str | None = None

    def build(self, dims: int, channels: int, outputs: int) -> "Module":
        import torch
        from torch import nn
        from torchvision.models import squeezenet1_1

        from coxa.io.guards import reading

        if (dims, channels) != (2, 3):
            raise InputError("params.yaml: squeezenet needs a 2D size and three channels.")
        network = squeezenet1_1(weights="DEFAULT" if self.pretrained == "imagenet" else None)
        if self.pretrained not in (None, "imagenet"):
            with reading(Path(self.pretrained), "SqueezeNet 1.1 weights"):
                network.load_state_dict(torch.load(self.pretrained, "cpu", weights_only=True))
        network.features.requires_grad_(self.pretrained is None)

        # A fixed 1 x 1 convolution applies ImageNet's normalisation inside the exported model.
        normalise = nn.Conv2d(3, 3, 1, groups=3).requires_grad_(False)
        mean, sd = torch.tensor(_IMAGENET_MEAN), torch.tensor(_IMAGENET_SD)
        normalise.load_state_dict({"weight": (1 / sd).view(3, 1, 1, 1), "bias": -mean / sd})
        # The stock classifier ends in a ReLU, under which a single logit could never be negative.
        head = nn.Conv2d(512, outputs, 1), nn.AdaptiveAvgPool2d(1), nn.Flatten()
        return nn.Sequential(normalise, network.features, nn.Dropout(0.5), *head)
