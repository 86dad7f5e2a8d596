"""Training throughput of coxa beside MONAI's loops, on the same network, scans and batch.

The plain loop reads, scales and resizes a scan each time that it is drawn, as a `Dataset` does.
The cached loop does that once, with a `CacheDataset`. The loops take turns, so that all see the
same machine.
"""

import itertools
import math
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from monai import data, losses, transforms

from coxa.cohort.samples import Samples
from coxa.settings.cohort import Cohort
from coxa.settings.files import check_settings
from coxa.settings.method import Method
from coxa.settings.workflow import Hardware
from coxa.simulate.infant import simulate_infant
from coxa.training.fit import fit
from coxa.training.hardware import precision
from coxa.workspace import profile_params

STEPS = 20
ROUNDS = 5
KEYS = ["image", "label"]

Files = list[dict[str, Path]]


def write_scans(folder: Path, cohort: Cohort, method: Method) -> Files:
    """Write one infant's scans as `.npy`, the cheapest format for MONAI to read."""
    files = []
    for number, sweep in enumerate(simulate_infant(cohort, seed=0, number=0)):
        masks = [sweep.labels[name].squeeze() for name in method.structures]
        arrays = sweep.scan.array.squeeze()[None], np.array(masks, np.uint8)
        files.append({key: folder / f"{key}{number}.npy" for key in KEYS})
        for path, array in zip(files[-1].values(), arrays, strict=True):
            np.save(path, array)
    return list(itertools.islice(itertools.cycle(files), STEPS * method.batch_size))


def preparation(method: Method) -> list[Callable]:
    return [
        transforms.LoadImaged(KEYS),
        transforms.ScaleIntensityd("image"),
        transforms.Resized(KEYS, method.size[::-1], mode=["area", "nearest"]),
    ]


def augmentation(method: Method) -> list[Callable]:
    limits = method.augmentation
    return [
        transforms.RandFlipd(KEYS, prob=0.5 * bool(method.dims == 3), spatial_axis=0),
        transforms.RandAffined(
            KEYS,
            prob=1,
            rotate_range=[math.radians(limits.rotation_deg)] * (3 if method.dims == 3 else 1),
            translate_range=[limits.shift] * method.dims,
            scale_range=[limits.zoom + limits.stretch] * method.dims,
            padding_mode="zeros",
        ),
        transforms.RandAdjustContrastd("image", prob=1, gamma=limits.gamma),
        transforms.RandScaleIntensityd("image", limits.gain, prob=1),
    ]


def coxa_rate(method: Method, files: Files, hardware: Hardware) -> float:
    """Return samples a second in the product's own Lightning loop, after an epoch of warming up."""
    prepared = map(transforms.Compose(preparation(method)), files)
    pictures = np.array([np.concatenate([item[key] for key in KEYS]) for item in prepared])
    known = np.ones((len(files), method.outputs), bool)
    samples = Samples(
        (pictures * 255).astype("u1"), known.astype("f4"), known, np.zeros(len(files))
    )
    ends: list[float] = []
    fit(method, samples, hardware, seed=0, on_epoch=lambda _: ends.append(time.perf_counter()))
    return len(files) / (ends[1] - ends[0])


def monai_rate(method: Method, files: Files, dataset: Callable) -> float:
    """Return the same for the loop of MONAI's tutorials."""
    steps_of_a_sample = transforms.Compose(preparation(method) + augmentation(method))
    loader = data.DataLoader(dataset(files, steps_of_a_sample), batch_size=method.batch_size)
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
    return len(files) / (time.perf_counter() - start)


def compare(profile: str, name: str, folder: Path, apart: Executor) -> None:
    def by_monai(dataset: Callable) -> Callable[[], float]:
        return lambda: apart.submit(monai_rate, method, files, dataset).result()

    settings = check_settings(profile_params(profile), profile)
    limits = settings.methods[name].augmentation.model_dump() | {"elastic": 0}
    method = settings.methods[name].changed({"epochs": 2, "least_steps": 0, "augmentation": limits})
    files = write_scans(folder, settings.simulations["infants"], method)
    loops = {
        "MONAI, plain": by_monai(data.Dataset),
        "MONAI, cached": by_monai(partial(data.CacheDataset, progress=False)),
    }
    for kind in dict.fromkeys([precision(Hardware(accelerator="cpu")), "32-true"]):
        loops[f"coxa, {kind}"] = partial(
            coxa_rate, method, files, Hardware(accelerator="cpu", precision=kind)
        )

    rounds = [{label: loop() for label, loop in loops.items()} for _ in range(ROUNDS)]
    print(f"\n{name} of the {profile} profile: {method.size}, batch {method.batch_size}")
    for label in loops:
        line = f"  {label:<18}{statistics.median(rates[label] for rates in rounds):7.1f}"
        for baseline in ("plain", "cached"):
            ratios = sorted(rates[label] / rates[f"MONAI, {baseline}"] for rates in rounds)
            spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}"
            line += f"   {statistics.median(ratios):.2f}x {baseline} ({spread})"
        print(line)


if __name__ == "__main__":
    print(f"{torch.get_num_threads()} threads, PyTorch {torch.__version__}; samples a second")
    # MONAI runs in a process of its own, because coxa tunes the memory allocator of this one.
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, get_context("spawn")) as apart,
    ):
        compare("demo", "unet3d", Path(scratch), apart)
        compare("frames", "unet2d", Path(scratch), apart)
