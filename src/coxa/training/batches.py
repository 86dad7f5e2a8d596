"""Samples held on the training device, and the batches drawn from them."""

from functools import lru_cache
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
        self._samples = samples
        self._on_device = _held_on(device, samples)

    def take(self, indices: Tensor, augment: bool) -> Batch:
        """Return a batch. What is small is computed on the host, which never waits for a GPU."""
        method, channels = self._method, len(self._method.channels)
        samples, rows = self._samples, indices.numpy()
        if self._on_device is None:
            chosen = self._moved(torch.from_numpy(samples.pictures[rows]))
        else:
            chosen = self._on_device[self._moved(indices)]
        pictures, values = chosen.float().div_(255), torch.from_numpy(samples.values[rows])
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
        return Batch(
            pictures[:, :channels],
            targets,
            self._moved(torch.from_numpy(samples.known[rows]).float()),
        )

    def _moved(self, tensor: Tensor) -> Tensor:
        return tensor.to(self._device, non_blocking=True)


@lru_cache(1)  # a search's trials and folds share one copy
def _held_on(device: torch.device, samples: Samples) -> Tensor | None:
    pictures = samples.pictures
    if (
        device.type != "cuda"
        or pictures.nbytes > _DEVICE_SHARE * torch.cuda.mem_get_info(device)[0]
    ):
        return None
    held = torch.empty(pictures.shape, dtype=torch.uint8, device=device)
    for number, picture in enumerate(pictures):  # the host need not hold them all
        held[number] = torch.tensor(picture)
    return held
