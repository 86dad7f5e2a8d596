"""The three uses of a feature pyramid in the semi-supervised Graf paper (2024)."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import Conv2dNormActivation

from coxa.nets import PRIOR_LOGIT
from coxa.nets.pyramid import STRIDES, Pyramid

_CROP = (0.65, 1.0)  # of the image's side
_NOISE, _GAMMA = 0.08, (0.5, 2.0)


class Segmenter(nn.Module):
    def __init__(self, pyramid: Pyramid, outputs: int) -> None:
        super().__init__()
        self.pyramid, width, stride = pyramid, pyramid.out_channels, STRIDES[0]
        ending = nn.Conv2d(width, outputs * stride**2, 1)
        nn.init.constant_(ending.bias, PRIOR_LOGIT)  # type: ignore[arg-type]
        self.head = nn.Sequential(
            Conv2dNormActivation(width, width), ending, nn.PixelShuffle(stride)
        )

    def forward(self, image: Tensor) -> Tensor:
        return self.head(self.pyramid(image)["0"])


class Classifier(nn.Module):
    def __init__(self, pyramid: Pyramid, outputs: int) -> None:
        super().__init__()
        self.pyramid, width = pyramid, pyramid.out_channels
        self.head = Conv2dNormActivation(width, width)
        self.verdict = nn.Linear(width, outputs)

    def forward(self, image: Tensor) -> Tensor:
        # The maximum, since a plane is standard by whether small structures show anywhere.
        return self.verdict(self.head(self.pyramid(image)["1"]).amax(dim=(2, 3)))


class Siamese(nn.Module):
    """Predicts the features of one view of an image from another's, place by place."""

    def __init__(self, pyramid: Pyramid) -> None:
        super().__init__()
        self.pyramid, width = pyramid, pyramid.out_channels
        self.projector = nn.Sequential(
            Conv2dNormActivation(width, 2 * width, 1),
            Conv2dNormActivation(2 * width, 2 * width, 1, activation_layer=None),
        )
        self.predictor = nn.Sequential(
            Conv2dNormActivation(2 * width, width // 2, 1), nn.Conv2d(width // 2, 2 * width, 1)
        )

    def loss(self, images: Tensor, targets: Tensor, known: Tensor) -> Tensor:
        """Return the paper's equation 6, plus 1 so that it is never negative."""
        side = images.new_empty(len(images), 2).uniform_(*_CROP)
        shift = (1 - side) * torch.empty_like(side).uniform_(-1, 1)
        crop = torch.cat([side.diag_embed(), shift[..., None]], dim=2)

        views = _corrupted(images), _corrupted(_cropped(images, crop))
        z1, z2 = (self.projector(self.pyramid(view)["0"]) for view in views)
        p1, p2 = self.predictor(z1), self.predictor(z2)
        return 1 + (_distance(_cropped(p1, crop), z2) + _distance(p2, _cropped(z1, crop))) / 2


def _distance(predicted: Tensor, projected: Tensor) -> Tensor:
    """Return the negative cosine. A gradient to the projection would collapse all features."""
    return -functional.cosine_similarity(predicted.float(), projected.detach().float()).mean()


def _cropped(maps: Tensor, crop: Tensor) -> Tensor:
    with torch.autocast(maps.device.type, enabled=False):
        grid = functional.affine_grid(crop, list(maps.shape), align_corners=False)
        return functional.grid_sample(
            maps.float(), grid, padding_mode="border", align_corners=False
        )


def _corrupted(images: Tensor) -> Tensor:
    gamma, noise = (
        images.new_empty(len(images), 1, 1, 1).uniform_(*limits) for limits in (_GAMMA, (0, _NOISE))
    )
    return images.clamp(min=0) ** gamma + noise * torch.randn_like(images)
