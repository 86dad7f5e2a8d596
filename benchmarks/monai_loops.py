"""Training as MONAI's tutorials do it: the plain loop, the cached one, and the fast recipe."""

import itertools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import torch
from monai import data, losses, transforms

from coxa.settings.method import Method

Files = list[dict[str, Path]]
Recipe = Literal["plain", "cached", "fast"]


def keys_of(method: Method) -> list[str]:
    return ["image", "label"] if method.task == "segment" else ["image"]


def preparation(method: Method) -> list[Callable]:
    keys = keys_of(method)
    return [
        transforms.LoadImaged(keys),
        transforms.ScaleIntensityd("image"),
        transforms.Resized(keys, method.size[::-1], mode=["area", "nearest"][: len(keys)]),
    ]


def augmentation(method: Method) -> list[Callable]:
    keys, limits = keys_of(method), method.augmentation
    return [
        transforms.RandFlipd(keys, prob=0.5 * bool(method.dims == 3), spatial_axis=0),
        transforms.RandAffined(
            keys,
            prob=1,
            rotate_range=[math.radians(limits.rotation_deg)] * (3 if method.dims == 3 else 1),
            translate_range=[limits.shift] * method.dims,
            scale_range=[limits.zoom + limits.stretch] * method.dims,
            padding_mode="zeros",
        ),
        transforms.RandAdjustContrastd("image", prob=1, gamma=limits.gamma),
        transforms.RandScaleIntensityd("image", limits.gain, prob=1),
    ]


def epochs(method: Method, files: Files, recipe: Recipe, device: str) -> Callable[[], None]:
    """Return a function that trains for an epoch, having warmed up.

    `plain` reads and resizes a scan each time that it is drawn, and `cached` does so once. `fast`
    also keeps and augments the scans on the device, loads in a thread, and mixes precision.
    """
    is_fast, size = recipe == "fast", method.batch_size
    to_device = [transforms.EnsureTyped(keys_of(method), device=device)] * is_fast
    steps = transforms.Compose(preparation(method) + to_device + augmentation(method))
    items = [{key: item[key] for key in keys_of(method)} for item in files]
    if recipe == "plain":
        dataset = data.Dataset(items, steps)
    else:
        dataset = data.CacheDataset(
            items, steps, progress=False, copy_cache=not is_fast, hash_as_key=True
        )
    loader = (data.ThreadDataLoader if is_fast else data.DataLoader)(dataset, batch_size=size)
    data.set_track_meta(not is_fast)
    torch.backends.cudnn.benchmark = True

    network = method.network.build(method.dims, 1, method.outputs).to(device)
    optimizer = torch.optim.AdamW(network.parameters(), method.learning_rate)
    scaler = torch.amp.GradScaler(enabled=is_fast and device == "cuda")
    dice, bce = losses.DiceLoss(sigmoid=True, squared_pred=True), torch.nn.BCEWithLogitsLoss()
    terms = {"dice": [dice], "dice_bce": [dice, bce], "bce": [bce], "mse": [torch.nn.MSELoss()]}

    def epoch(most: int | None = None) -> None:
        for batch in itertools.islice(loader, most):
            optimizer.zero_grad()
            with torch.autocast(device, enabled=is_fast):
                found = network(batch["image"].to(device))
                target = batch["label"].to(device) if "label" in batch else torch.ones_like(found)
                loss = sum(term(found, target) for term in terms[method.loss])
            scaler.scale(loss).backward()
            scaler.step(optimizer)
            scaler.update()
        loss.item()  # waits for the device

    epoch(3)
    return epoch
