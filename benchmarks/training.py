"""coxa's own Lightning loop beside MONAI's, on the same network, scans, batch and augmentations."""

import itertools
import time
from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from monai import data, transforms
from torch.utils.flop_counter import FlopCounterMode

from benchmarks import monai_loops
from benchmarks.monai_loops import Files, Recipe
from benchmarks.timing import Cost, call, side_by_side
from coxa.cohort.samples import Samples
from coxa.core.parallel import CORES
from coxa.inference.network import Network
from coxa.settings.files import check_settings
from coxa.settings.method import Method
from coxa.settings.profiles import profile_params
from coxa.settings.workflow import Hardware
from coxa.simulate.hip.infant import simulate_infant
from coxa.training.export import export
from coxa.training.fit import fit
from coxa.training.gpu_inference import run_by_pytorch, save_weights
from coxa.training.hardware import precision

STEPS = 20
THESIS_NETWORKS = ("unet3d_pelvis", "densenet_bmode", "resnet_sphere")
UNET_2D = {
    "structures": ["pelvis", "femoral_head", "labrum", "chondro_osseous_border"],
    "network": {"name": "unet", "features": [16, 32, 64, 96, 128], "patch": 2},
    "size": [256, 192],
    "loss": "dice_bce",
    "batch_size": 4,
}


def run(scratch: Path, options: Namespace) -> None:
    print(f"{torch.get_num_threads()} threads, PyTorch {torch.__version__}")
    kinds = dict.fromkeys([precision(Hardware(accelerator="cpu")), "32-true"])
    ours = {kind: Hardware(accelerator="cpu", precision=kind) for kind in kinds}
    compare(*prepare(scratch, "demo", "unet3d"), ["plain", "cached"], ours)
    compare(*prepare(scratch, "demo", "unet2d", UNET_2D, "frames"), ["plain", "cached"], ours)


def run_on_gpu(scratch: Path, options: Namespace) -> None:
    if not torch.cuda.is_available():
        print("Not measured: there is no GPU.")
        return
    peak = _peak_flops()
    print(
        f"{torch.cuda.get_device_name()}: {peak / 1e12:.0f} TFLOP/s in large products of matrices"
    )
    ours = {launch: Hardware(accelerator="cuda", launch=launch) for launch in ("graph", "compiled")}
    compare_inference(scratch, *prepare(scratch, "thesis", THESIS_NETWORKS[0]), "cuda")
    for name in THESIS_NETWORKS:
        method, files = prepare(scratch, "thesis", name)
        seconds = compare(method, files, ["fast"], ours)
        for label, took in seconds.items():
            print(f"  {label}: {flops(method) * len(files) / took / peak:.1%} of that peak")


def prepare(
    folder: Path, profile: str, name: str, changes: dict | None = None, kind: str = "volumes"
) -> tuple[Method, Files]:
    """Return a method, and one infant's scans as `.npy`, the cheapest format for MONAI to read."""
    settings = check_settings(profile_params(profile), profile)
    limits = settings.methods[name].augmentation.model_dump() | {"elastic": 0}
    brief = {"epochs": 2, "min_steps": 0, "augmentation": limits}
    method = settings.methods[name].changed(brief | (changes or {}))
    cohort = settings.simulations["infants"].model_copy(update={"kind": kind})
    files = []
    for number, sweep in enumerate(simulate_infant(cohort, 0, 0)):
        masks = [sweep.labels[name].squeeze() for name in method.structures]
        arrays = {"image": sweep.scan.array.squeeze()[None], "label": np.array(masks, np.uint8)}
        files.append({key: folder / f"{name}-{key}{number}.npy" for key in arrays})
        for key, array in arrays.items():
            np.save(files[-1][key], array)
    return method, list(itertools.islice(itertools.cycle(files), STEPS * method.batch_size))


def compare(
    method: Method, files: Files, recipes: list[Recipe], ours: dict[str, Hardware]
) -> dict[str, float]:
    """Each loop has a process of its own, so that its memory and its allocator are its own too."""
    device = next(iter(ours.values())).accelerator
    loops = {f"MONAI, {recipe}": partial(_by_monai, recipe, device) for recipe in recipes}
    loops |= {f"coxa, {label}": partial(_by_coxa, hardware) for label, hardware in ours.items()}
    with ExitStack() as stack:

        def apart(loop: Callable[[Method, Files], Cost]) -> Callable[[], Cost]:
            process = stack.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
            return lambda: process.submit(loop, method, files).result()

        title = f"{method.network.name} at {method.size}, batch {method.batch_size}: samples"
        return side_by_side(title, {k: apart(loop) for k, loop in loops.items()}, 5, len(files))


def compare_inference(folder: Path, method: Method, files: Files, device: str) -> None:
    """Time one volume through a briefly trained network, as the stages `evaluate` and `measure`."""
    samples = _samples(method, files)
    learner = fit(method, samples, Hardware(accelerator=device, launch="plain"), 0)
    export(learner, folder, lineage={})
    save_weights(learner, folder / "weights.pt")
    on_cpu = Network(folder).forward
    run_by_pytorch(folder, folder / "weights.pt", device)
    on_gpu, volume = Network(folder).forward, samples.pictures[:1, :1].astype("f4") / 255
    gap = np.abs(on_gpu(volume) - on_cpu(volume)).max()
    passes = {f"ONNX Runtime, {CORES} cores": on_cpu, "PyTorch, on the GPU": on_gpu}
    works = {label: partial(call, partial(own, volume)) for label, own in passes.items()}
    side_by_side(f"Inference of {method.network.name}, equal to within {gap:.0e}", works, 5)


def flops(method: Method) -> float:
    """Return the operations of one sample's pass forwards and back."""
    with torch.device("meta"), FlopCounterMode(display=False) as counter:
        network = method.network.build(method.dims, 1, method.outputs)
        network(torch.zeros(2, 1, *method.size[::-1])).sum().backward()
    return counter.get_total_flops() / 2


def _samples(method: Method, files: Files) -> Samples:
    keys, known = monai_loops.keys_of(method), np.ones((len(files), method.outputs), bool)
    steps = transforms.Compose(monai_loops.preparation(method))
    prepared = data.CacheDataset(files, steps, progress=False, hash_as_key=True)
    pictures = np.array([np.concatenate([item[key] for key in keys]) for item in prepared])
    return Samples((pictures * 255).astype("u1"), known.astype("f4"), known, np.zeros(len(files)))


def _by_coxa(hardware: Hardware, method: Method, files: Files) -> Cost:
    """Time the second epoch."""
    samples = _samples(method, files)
    ends: list[float] = []
    learner = fit(method, samples, hardware, 0, on_epoch=lambda _: ends.append(time.perf_counter()))
    if learner.launch_fault:
        raise RuntimeError(learner.launch_fault)
    return Cost(ends[1] - ends[0], _peak_mb(hardware.accelerator))


def _by_monai(recipe: Recipe, device: str, method: Method, files: Files) -> Cost:
    return Cost(call(monai_loops.epochs(method, files, recipe, device)).seconds, _peak_mb(device))


def _peak_mb(device: str) -> float:
    if device == "cuda":
        return torch.cuda.max_memory_reserved() / 2**20
    return float(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def _peak_flops(side: int = 8192, products: int = 50) -> float:
    matrix = torch.randn(side, side, device="cuda", dtype=torch.float16)

    def multiply() -> None:
        for _ in range(products):
            matrix @ matrix
        torch.cuda.synchronize()

    return 2 * side**3 * products / min(call(multiply).seconds for _ in range(3))
