"""Time to a measurement, of a volume, a cine and a radiograph; and the surface metrics."""

import warnings
from argparse import Namespace
from pathlib import Path

import numpy as np
import torch
from monai import metrics
from PIL import Image, ImageOps
from scipy import ndimage

import coxa
from benchmarks.timing import call, command, side_by_side, workspace
from benchmarks.training import THESIS_NETWORKS
from coxa.io.nrrd import write_volume
from coxa.io.radiographs import write_radiograph
from coxa.settings.cohort import Cohort
from coxa.settings.files import check_settings
from coxa.settings.profiles import profile_params
from coxa.simulate.hip.infant import simulate_infant
from coxa.simulate.legs.radiograph import simulate_radiograph

VOLUME, FRAME, FRAMES, RADIOGRAPH = (200, 253, 253), (1024, 768), 120, (8000, 3000)
_SOUND = {"doubtful": 0, "inadequate": 0}
_UNTUNED = {"tuning": {"trials": 0}, "epochs": 1}

# Each profile with its own networks, trained just enough for the geometry to have work to do.
PROFILES = {
    "demo": {"simulations": {"infants": {"patients": 30}}, "methods": {"unet3d": _UNTUNED}},
    "frames": {
        "simulations": {"infants": {"patients": 40}, "more_infants": {"patients": 300}},
        "methods": {"unet2d": _UNTUNED},
    },
    "legs": {
        "simulations": {"patients": {"patients": 10}, "more_patients": {"patients": 60}},
        "methods": {
            "detector": {"min_steps": 1500},
            "segmenter": _UNTUNED | {"min_steps": 2500},
        },
    },
}


def run(scratch: Path, options: Namespace) -> None:
    models = {}
    for profile, changes in PROFILES.items():
        models[profile] = getattr(options, profile)
        if models[profile] is None:
            print(f"Training the networks of {profile} briefly; --{profile} DIR skips that.")
            folder = workspace(scratch / profile, profile, changes)
            command("repro", "adequacy", folder=folder, module="dvc")
            models[profile] = folder / "models"
    volume(scratch, models["demo"])
    cine(scratch, models["frames"])
    radiograph(scratch, models["legs"])
    side_by_side("The command's own start", {"coxa --help": lambda: command("--help")})


def volume(scratch: Path, models: Path) -> None:
    sweep = next(simulate_infant(Cohort(**_SOUND), seed=1, number=0))
    zoom = np.divide(VOLUME, sweep.scan.array.shape)
    affine = np.diag([*np.diag(sweep.scan.probe_affine) / zoom[::-1], 1])
    scan = coxa.Scan(ndimage.zoom(sweep.scan.array, zoom, order=1), "volume", affine)
    write_volume(scratch / "hip.nrrd", scan)
    thesis = check_settings(profile_params("thesis"), "thesis").methods[THESIS_NETWORKS[0]]
    network, measurer = thesis.network.build(3, 1, 1).eval(), coxa.Measurer(models)

    @torch.no_grad()
    def two_passes() -> None:
        for _ in range(2):
            network(torch.rand(1, 1, *thesis.size))

    works = {
        "MONAI: two passes of the thesis's": lambda: call(two_passes),
        "coxa measure, from a cold start": lambda: command(
            "measure", scratch / "hip.nrrd", "--models", models
        ),
        "coxa.Measurer, loaded": lambda: call(lambda: measurer(scan)),
    }
    side_by_side(f"A volume of {VOLUME}: {measurer(scan)[0].status}", works)
    for name in ("pelvis", "femoral_head"):
        surfaces(name, ndimage.zoom(sweep.labels[name], zoom, order=0), scan)


def surfaces(name: str, reference: np.ndarray, scan: coxa.Scan) -> None:
    prediction = np.roll(reference, (1, 2, 3), axis=(0, 1, 2))
    pair = [torch.from_numpy(mask)[None, None] for mask in (prediction, reference)]
    given = {"include_background": True, "spacing": np.diag(scan.probe_affine)[::-1].tolist()}

    def by_monai() -> list[float]:
        with warnings.catch_warnings(action="ignore"):
            return [
                metrics.compute_hausdorff_distance(*pair, **given).item(),
                metrics.compute_hausdorff_distance(*pair, percentile=95, **given).item(),
                metrics.compute_average_surface_distance(*pair, symmetric=True, **given).item(),
            ]

    def by_coxa() -> list[float | None]:
        found = coxa.score(reference, prediction, scan.spacing_mm)
        return [found.hausdorff_mm, found.hd95_mm, found.assd_mm]

    np.testing.assert_allclose(by_coxa(), by_monai(), rtol=1e-5)
    works = {
        "MONAI: HD, HD95 and ASSD": lambda: call(by_monai),
        "coxa.score: every metric": lambda: call(by_coxa),
    }
    side_by_side(f"The {name} in that volume, with the same values", works, rounds=5)


def cine(scratch: Path, models: Path) -> None:
    """Its frames are of different hips, so that nothing can be carried from one to the next."""
    cohort, frames = Cohort(kind="frames", **_SOUND), []
    for sweep in (one for n in range(FRAMES // 8) for one in simulate_infant(cohort, 1, n)):
        picture = Image.fromarray(sweep.scan.array[0])
        frames.append(ImageOps.pad(picture, FRAME, Image.Resampling.BILINEAR))
    frames[0].save(path := scratch / "cine.tif", save_all=True, append_images=frames[1:])
    scan, measurer = coxa.read_scan(path), coxa.Measurer(models)
    measured = sum(result.status == "ok" for result in measurer(scan))
    title = f"A cine of {FRAMES} frames of {FRAME}, {measured} of them measured: frames"
    works = {
        "coxa measure, from a cold start": lambda: command("measure", path, "--models", models),
        "coxa.Measurer, loaded": lambda: call(lambda: measurer(scan)),
    }
    side_by_side(title, works, items=FRAMES)


def radiograph(scratch: Path, models: Path) -> None:
    small = simulate_radiograph(Cohort(kind="legs", **_SOUND), seed=1, number=0).scan
    zoom = np.divide(RADIOGRAPH, small.array.shape[1:])
    array = ndimage.zoom(small.array[0], zoom, order=1)[None]
    scan = coxa.Scan(array, "frames", np.diag([*np.diag(small.probe_affine) / zoom[::-1], 1, 1]))
    write_radiograph(scratch / "legs.dcm", scan, magnification=1.1)
    measurer = coxa.Measurer(models)
    works = {
        "coxa legs, from a cold start": lambda: command(
            "legs", scratch / "legs.dcm", "--models", models
        ),
        "coxa.Measurer, loaded": lambda: call(lambda: measurer(scan)),
        "the same, and reading the DICOM": lambda: call(
            lambda: measurer(coxa.read_scan(scratch / "legs.dcm"))
        ),
    }
    measured = sum(leg.hka_deg is not None for leg in measurer(scan))
    side_by_side(f"A radiograph of {RADIOGRAPH[::-1]}, with {measured} legs measured", works)
