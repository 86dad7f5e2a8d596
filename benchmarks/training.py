"""Training throughput of coxa beside a plain MONAI loop, on the same network, data and batch.

Run it with `make bench`. The loops take turns, so that both see the same machine.
"""

import itertools
import math
import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from monai import data, losses, transforms

from coxa.cohort.samples import Samples
from coxa.settings.files import check_settings
from coxa.settings.method import Method
from coxa.settings.workflow import Hardware
from coxa.training.fit import fit
from coxa.training.hardware import precision
from coxa.workspace import profile_params

STEPS = 20
ROUNDS = 3


def random_samples(method: Method) -> Samples:
    count, channels = STEPS * method.batch_size, len(method.channels) + method.outputs
    pictures = np.random.default_rng(0).integers(
        256, size=(count, channels, *method.size[::-1]), dtype=np.uint8
    )
    known = np.ones((count, method.outputs), bool)
    return Samples(pictures, known.astype(np.float32), known, np.zeros(count, int))


def coxa_rate(method: Method, samples: Samples, hardware: Hardware) -> float:
    """Return samples a second in the product's own Lightning loop, after an epoch of warming up."""
    ends: list[float] = []
    fit(method, samples, hardware, seed=0, on_epoch=lambda _: ends.append(time.perf_counter()))
    return len(samples.folds) / (ends[1] - ends[0])


def monai_rate(method: Method, samples: Samples) -> float:
    """Return the same for MONAI's tutorial loop. Its data is already resized and in memory."""
    limits, keys = method.augmentation, ["image", "label"]
    augment = transforms.Compose(
        [
            transforms.RandFlipd(keys, prob=0.5, spatial_axis=0),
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
    )
    pictures = torch.from_numpy(samples.pictures) / 255
    items = [{"image": picture[:1], "label": picture[1:]} for picture in pictures]
    loader = data.DataLoader(data.Dataset(items, augment), method.batch_size, shuffle=True)
    network = method.network.build(method.dims, 1, method.outputs)
    optimizer = torch.optim.AdamW(network.parameters(), method.learning_rate)
    dice, bce = losses.DiceLoss(sigmoid=True, squared_pred=True), torch.nn.BCEWithLogitsLoss()

    for steps in (3, STEPS):
        start = time.perf_counter()
        for batch in itertools.islice(loader, steps):
            optimizer.zero_grad()
            logits = network(batch["image"])
            (dice(logits, batch["label"]) + bce(logits, batch["label"])).backward()
            optimizer.step()
    return len(items) / (time.perf_counter() - start)


def main() -> None:
    fastest = Hardware(accelerator="cpu")
    print(f"{torch.get_num_threads()} threads, PyTorch {torch.__version__}; samples a second")
    for profile, name in (("demo", "unet3d"), ("frames", "unet2d")):
        method = check_settings(profile_params(profile), profile).methods[name]
        limits = method.augmentation.model_dump() | {"elastic": 0}
        method = method.changed({"epochs": 2, "least_steps": 0, "augmentation": limits})
        samples = random_samples(method)
        loops: dict[str, Callable[[], float]] = {
            "plain MONAI": partial(monai_rate, method, samples)
        }
        for kind in dict.fromkeys([precision(fastest), "32-true"]):
            hardware = fastest.model_copy(update={"precision": kind})
            loops[f"coxa, {kind}"] = partial(coxa_rate, method, samples, hardware)

        rounds = [{label: loop() for label, loop in loops.items()} for _ in range(ROUNDS)]
        print(f"\n{name} of the {profile} profile: {method.size}, batch {method.batch_size}")
        for label in loops:
            rate = statistics.median(rates[label] for rates in rounds)
            ratios = sorted(rates[label] / rates["plain MONAI"] for rates in rounds)
            spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}"
            print(f"  {label:<18}{rate:7.1f}   {statistics.median(ratios):.2f}x ({spread})")


if __name__ == "__main__":
    main()
