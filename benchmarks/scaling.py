"""Every stage, command and Python call, on a cohort and on one ten times as large."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import coxa
from benchmarks.timing import Cost, call, command, workspace
from coxa.core import layout
from coxa.pipelines.graph import read_stages
from coxa.settings.profiles import profile_params

Work = tuple[str, Callable[[], Cost]]

DATA = layout.SIMULATED / "infants"


def run(scratch: Path, options: Namespace) -> None:
    """The cohorts take turns, and share one model: a weaker one would decline more, and sooner."""
    sizes = options.patients, 10 * options.patients
    folders = [_workspace(scratch / str(patients), patients) for patients in sizes]
    models = folders[1] / "models"

    def compare(works: Callable[[Path, int], Iterator[Work]]) -> list[list[Cost]]:
        rows = []
        for (label, usual), (_, large) in zip(*map(works, folders, sizes), strict=True):
            rows.append([usual(), large()])
            _print_row(label, *rows[-1])
        return rows

    print(f"{'patients':<32}{sizes[0]:>10}{sizes[1]:>12}{'growth':>11}   peak MB")
    stages = np.array(compare(_stages))
    _print_row("all stages", *map(Cost, stages[..., 0].sum(axis=0), stages[..., 1].max(axis=0)))
    compare(partial(_commands, models))
    compare(partial(_calls, models))


def _workspace(folder: Path, patients: int) -> Path:
    """Return the smoke profile, with the demo's network for drafts."""
    methods = {"unet3d": {"epochs": 12}, "unet2d": profile_params("demo")["methods"]["unet2d"]}
    changes = {"simulations": {"infants": {"patients": patients}}, "methods": methods}
    return workspace(folder, "smoke", changes)


def _print_row(label: str, usual: Cost, large: Cost) -> None:
    times = f"{usual.seconds:10.3f} s{large.seconds:10.3f} s{large.seconds / usual.seconds:8.1f}x"
    peaks = f"{usual.peak_mb:.0f}, {large.peak_mb:.0f}" if usual.peak_mb else ""
    print(f"{label:<32}{times}   {peaks}", flush=True)


def _stages(folder: Path, patients: int) -> Iterator[Work]:
    for stage in read_stages(folder):
        repro = partial(command, "repro", "-s", stage.address, folder=folder, module="dvc")
        yield f"stage {stage.address}", repro


def _commands(models: Path, folder: Path, patients: int) -> Iterator[Work]:
    rng = np.random.default_rng(0)
    ratings = [(n, rater, n + rng.random()) for n in range(100 * patients) for rater in "ab"]
    pd.DataFrame(ratings, columns=["hip", "rater", "alpha"]).to_csv(folder / "a.csv", index=False)
    command("stage", "register", folder=folder)  # a second run, to compare with
    study, scans, labels = DATA / "study.csv", DATA / "scans", DATA / "labels"
    for label, arguments in {
        "init": ("unused", "--study", study),
        "simulate --kind frames": ("frames", "--patients", patients // 4),
        "simulate --kind legs": ("legs", "--patients", patients // 4),
        "check": (study,),
        "measure": (scans, "--models", models),
        "measure --out": ("measured", scans, "--models", models),
        "measure --labels": (labels, scans),
        "legs --labels": ("legs/labels", "legs/scans"),
        "exam": (study, "--out", "exams", "--models", models),
        "draft": (scans, "--out", "drafts", "--network", models / "unet2d"),
        "score": (labels, labels),
        "agreement": ("a.csv", "--subject", "hip", "--rater", "rater", "--value", "alpha"),
        "compile --to argo": ("--out", "argo.yaml"),
        "compare": (),
    }.items():
        yield f"coxa {label}", partial(command, *label.split(), *arguments, folder=folder)


def _calls(models: Path, folder: Path, patients: int) -> Iterator[Work]:
    data, measurer = folder / DATA, coxa.Measurer(models)
    study = coxa.read_study(data / "study.csv")
    scans = [coxa.read_scan(data / path) for path in study["scan"]]
    pairs = [(scan, data / path) for scan, path in zip(scans, study["labels"], strict=True)]
    labelled = [(scan, coxa.read_labels(path, scan)) for scan, path in pairs]
    for name, work in {
        "read_study": lambda: coxa.read_study(data / "study.csv"),
        "read_scan": lambda: [coxa.read_scan(scan.name).kind for scan in scans],
        "read_labels": lambda: [len(coxa.read_labels(path, scan)) for scan, path in pairs],
        "measure": lambda: [coxa.measure(*pair) for pair in labelled],
        "Measurer": lambda: list(map(measurer, scans)),
        "score": lambda: [coxa.score(own["pelvis"], own["labrum"], 0.7) for _, own in labelled],
    }.items():
        yield f"coxa.{name}", partial(_steadily, work)


def _steadily(work: Callable[[], object]) -> Cost:
    """Return the median of as many runs as fill five seconds."""
    seconds: list[float] = []
    while sum(seconds) < 5:
        seconds.append(call(work).seconds)
    return Cost(float(np.median(seconds)))
