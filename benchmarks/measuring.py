"""Time to a measurement, and the surface metrics beside MONAI's, on a volume of the thesis's size.

python benchmarks/measuring.py [MODELS]
"""

import statistics
import subprocess
import sys
import tempfile
import timeit
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from monai import metrics
from scipy import ndimage

import coxa
from coxa.io.nrrd import write_volume
from coxa.settings.cohort import Cohort
from coxa.simulate.infant import simulate_infant

SHAPE = (200, 253, 253)


def report(label: str, work: Callable[[], object]) -> float:
    seconds = timeit.repeat(work, number=1, repeat=3)
    print(
        f"{label:<44}{statistics.median(seconds):6.2f} s ({min(seconds):.2f} to {max(seconds):.2f})"
    )
    return statistics.median(seconds)


def main(models: Path) -> None:
    sweep = next(simulate_infant(Cohort(doubtful=0, inadequate=0), seed=1, number=0))
    zoom = np.divide(SHAPE, sweep.scan.array.shape)
    affine = np.diag([*np.diag(sweep.scan.grid) / zoom[::-1], 1])
    scan = coxa.Scan(ndimage.zoom(sweep.scan.array, zoom, order=1), "volume", affine)
    reference = ndimage.zoom(sweep.labels["pelvis"], zoom, order=0)
    prediction = np.roll(reference, (1, 2, 3), axis=(0, 1, 2))
    pair = [torch.from_numpy(mask)[None, None] for mask in (prediction, reference)]
    options = {"include_background": True, "spacing": np.diag(scan.grid)[::-1].tolist()}

    def by_monai() -> None:
        with warnings.catch_warnings(action="ignore"):
            metrics.compute_hausdorff_distance(*pair, **options)
            metrics.compute_hausdorff_distance(*pair, percentile=95, **options)
            metrics.compute_average_surface_distance(*pair, symmetric=True, **options)

    theirs = report("MONAI: HD, HD95 and ASSD", by_monai)
    ours = report(
        "coxa.score: every metric", lambda: coxa.score(reference, prediction, scan.spacing_mm)
    )
    print(f"{'':<44}{theirs / ours:6.1f}x")

    if not models.is_dir():
        print(f"{models} is missing, so measuring is not timed. Run `make demo` first.")
        return
    measurer = coxa.Measurer(models)
    report(f"coxa.Measurer, loaded ({measurer(scan)[0].status})", lambda: measurer(scan))
    with tempfile.TemporaryDirectory() as folder:
        write_volume(Path(folder, "hip.nrrd"), scan)
        command = [
            sys.executable,
            "-m",
            "coxa",
            "measure",
            f"{folder}/hip.nrrd",
            "--models",
            str(models),
        ]
        report("coxa measure, from a cold start", lambda: subprocess.check_output(command))


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "models"))
