"""Samples held on the training device, and the batches drawn from them."""

from typing import NamedTuple

import torch
from torch import Tensor

from coxa.cohort.samples import Samples
from coxa.settings.method import Method
from coxa.training.augment import move_spheres, retone, warp

_TONED = ("echo", "clahe")
_DEVICE_SHARE = 0.5  # of its free memory, that samples may take


class Batch(NamedTuple):
    inputs: Tensor
    targets: Tensor
    known: Tensor


class Batches:
    """Keeps the pictures as bytes on the device if they fit there, and otherwise where they are."""

    def __init__(self, samples: Samples, method: Method, device: torch.device) -> None:
        self._method, self._device = method, device
        self._pictures = torch.from_numpy(samples.pictures)
        if (
            device.type == "cuda"
            and samples.pictures.nbytes < _DEVICE_SHARE * torch.cuda.mem_get_info(device)[0]
        ):
            self._pictures = self._pictures.to(device)
        self._values, self._known = (
            torch.from_numpy(samples.values),
            torch.from_numpy(samples.known),
        )

    def take(self, indices: Tensor, augment: bool) -> Batch:
        """What is small is worked out on the host, so that nothing here waits for the device."""
        method, channels = self._method, len(self._method.channels)
        chosen = self._pictures.index_select(
            0, indices.to(self._pictures.device, non_blocking=True)
        )
        pictures, values = self._moved(chosen).float().div_(255), self._values[indices]
        if augment:
            pictures, affine = warp(pictures, method.augmentation)
            names = enumerate(method.channels)
            retone(
                [pictures[:, n] for n, name in names if name.startswith(_TONED)],
                method.augmentation,
            )
            if method.task == "sphere":
                values = move_spheres(values, affine)
        targets = pictures[:, channels:] if method.task == "segment" else self._moved(values)
        return Batch(pictures[:, :channels], targets, self._moved(self._known[indices].float()))

    def _moved(self, tensor: Tensor) -> Tensor:
        return tensor.to(self._device, non_blocking=True)
