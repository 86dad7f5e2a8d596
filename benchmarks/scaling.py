"""Every stage, command and Python call, on a cohort and on one ten times as large."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import coxa
from benchmarks.timing import Cost, call, command, workspace
from coxa.pipelines.graph import read_stages

PATIENTS = 9


def run(scratch: Path, options: Namespace) -> None:
    usual, large = (dict(_costs(scratch / str(size), size * PATIENTS)) for size in (1, 10))
    print(
        f"{'the smoke profile':<32}{PATIENTS:>3} patients{'ten times':>14}{'growth':>9}   peak MB"
    )
    for label, cost in usual.items():
        times = f"{cost.seconds:12.2f} s{large[label].seconds:12.2f} s"
        peaks = f"{cost.peak_mb:.0f}, {large[label].peak_mb:.0f}" if cost.peak_mb else ""
        print(f"{label:<30}{times}{large[label].seconds / cost.seconds:8.1f}x   {peaks}")


def _costs(folder: Path, patients: int) -> Iterator[tuple[str, Cost]]:
    changes = {
        "simulations": {"infants": {"patients": patients}},
        "methods": {"unet3d": {"epochs": 12}},
    }
    yield "coxa init", command("init", folder / "unused")
    folder, stages = workspace(folder / "workspace", "smoke", changes), []
    for stage in read_stages(folder):
        stages.append(command("repro", "-s", stage.address, folder=folder, module="dvc"))
        yield f"stage {stage.address}", stages[-1]
    yield "all stages", Cost(sum(cost.seconds for cost in stages), max(c.peak_mb for c in stages))

    data, rng = Path("data/simulated/infants"), np.random.default_rng(0)
    ratings = pd.DataFrame(
        [(n, rater, n + rng.random()) for n in range(100 * patients) for rater in "ab"]
    )
    ratings.to_csv(folder / "ratings.csv", header=["hip", "rater", "alpha"], index=False)
    for arguments in (
        ("simulate", "frames", "--kind", "frames", "--patients", patients // 3),
        ("simulate", "legs", "--kind", "legs", "--patients", patients // 3),
        ("check", data / "study.csv"),
        ("measure", data / "scans"),
        ("measure", "--out", "measured", data / "scans"),
        ("measure", "--labels", data / "labels", data / "scans"),
        ("legs", "--labels", "legs/labels", "legs/scans"),
        ("exam", data / "study.csv", "--out", "exams"),
        ("score", data / "labels", data / "labels"),
        ("agreement", "ratings.csv", "--subject", "hip", "--rater", "rater", "--value", "alpha"),
        ("compile", "--to", "argo", "--out", "argo.yaml"),
    ):
        shown = [word for word in arguments[:2] if isinstance(word, str) and "." not in word]
        yield f"coxa {' '.join(shown)}", command(*arguments, folder=folder)
    yield from _calls(folder / data, folder / "models")


def _calls(data: Path, models: Path) -> Iterator[tuple[str, Cost]]:
    study, measurer = coxa.read_study(data / "study.csv"), coxa.Measurer(models)
    scans = [coxa.read_scan(data / path) for path in study["scan"]]
    pairs = [(scan, data / path) for scan, path in zip(scans, study["labels"], strict=True)]
    labelled = [(scan, coxa.read_labels(path, scan)) for scan, path in pairs]
    works = {
        "read_study": lambda: coxa.read_study(data / "study.csv"),
        "read_scan": lambda: [coxa.read_scan(scan.name) for scan in scans],
        "read_labels": lambda: [coxa.read_labels(path, scan) for scan, path in pairs],
        "measure": lambda: [coxa.measure(*pair) for pair in labelled],
        "Measurer": lambda: list(map(measurer, scans)),
        "score": lambda: [coxa.score(own["pelvis"], own["labrum"], 0.7) for _, own in labelled],
    }
    for name, work in works.items():
        yield f"coxa.{name}", call(work)
