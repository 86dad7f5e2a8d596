"""Samples held on the training device, and the batches drawn from them."""

from typing import NamedTuple

import torch
from torch import Tensor

from coxa.cohort.samples import Samples
from coxa.settings.method import Method
from coxa.training.augment import move_spheres, retone, warp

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
        self._values = torch.from_numpy(samples.values).to(device)
        self._known = torch.from_numpy(samples.known).to(device, torch.float32)
        self._echoes = [
            index for index, name in enumerate(method.channels) if name.startswith("echo")
        ]

    def take(self, indices: Tensor, augment: bool) -> Batch:
        method, channels = self._method, len(self._method.channels)
        chosen = self._pictures[indices.to(self._pictures.device)]
        pictures = chosen.to(self._device).float().div_(255)
        values = self._values[indices]
        if augment:
            pictures, affine = warp(pictures, method.augmentation)
            pictures[:, self._echoes] = retone(pictures[:, self._echoes], method.augmentation)
            if method.task == "sphere":
                values = move_spheres(values, affine)
        targets = pictures[:, channels:] if method.task == "segment" else values
        return Batch(pictures[:, :channels], targets, self._known[indices])
