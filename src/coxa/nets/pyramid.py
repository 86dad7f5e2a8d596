"""A feature pyramid on any of timm's encoders, which both 2D papers build on."""

import os
from pathlib import Path

from torch import Tensor, nn
from torchvision.ops import FeaturePyramidNetwork

from coxa.core.errors import InputError

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
import timm

STRIDES = (4, 8, 16, 32)
_MEAN, _SD = 0.45, 0.25  # about ImageNet's


class Pyramid(nn.Module):
    """Gives a map of `out_channels` at each of `STRIDES`, finest first, named "0" to "3"."""

    def __init__(self, backbone: str, channels: int, width: int) -> None:
        super().__init__()
        self.encoder, self.out_channels = _encoder(backbone, channels), width
        self.pyramid = FeaturePyramidNetwork(self.encoder.feature_info.channels(), width)

    def forward(self, image: Tensor) -> dict[str, Tensor]:
        levels = self.encoder((image - _MEAN) / _SD)
        return self.pyramid({str(number): level for number, level in enumerate(levels)})


def _encoder(backbone: str, channels: int) -> timm.models.FeatureListNet:
    source = "local-dir:" if Path(backbone).is_dir() else "hf-hub:" if "/" in backbone else ""
    try:
        return timm.create_model(
            source + backbone,
            pretrained=bool(source),
            features_only=True,
            in_chans=channels,
            out_indices=range(-len(STRIDES), 0),
        )
    except Exception as error:  # the hub's client and timm raise many kinds
        raise InputError(
            f"params.yaml: the backbone {backbone!r} cannot be loaded ({type(error).__name__}). "
            "Name one of timm's architectures, one of its models on the Hugging Face hub, or a "
            "folder with such a model's config.json and weights."
        ) from error
