"""Tuning with pruning, beside the same trials run in full on every fold."""

from argparse import Namespace
from functools import partial
from pathlib import Path
from statistics import fmean, median
from time import perf_counter

from benchmarks.timing import Cost, command, print_costs, workspace
from coxa.cohort.samples import Samples
from coxa.core import layout
from coxa.evaluation.trials import best_trial
from coxa.settings.files import read_settings
from coxa.training.fit import error_on_fold
from coxa.training.tuning import tune

SEARCHES = 3  # each of another seed: how much is pruned is partly luck
SEARCH = {"learning_rate": {"low": 1e-4, "high": 0.1}, "weight_decay": {"low": 1e-3, "high": 1}}
SMALL = {
    "structures": ["pelvis", "femoral_head"],
    "network": {"features": [16, 16, 32, 32, 32]},
    "size": [96, 64],
    "epochs": 1,
    "min_steps": 200,
    "augmentation": {"shift": 6, "elastic": 0},
    "tuning": {"trials": 16, "share": 1, "search": SEARCH},
}


def run(scratch: Path, options: Namespace) -> None:
    cohorts = {"infants": {"patients": 80}, "more_infants": {"patients": 1}}
    folder = workspace(
        scratch / "w", "frames", {"simulations": cohorts, "methods": {"unet2d": SMALL}}
    )
    command("repro", "sample@unet2d", folder=folder, module="dvc")
    settings = read_settings(folder / layout.PARAMS)
    method, folds = settings.methods["unet2d"], range(settings.split.folds)
    samples = Samples.load(folder / layout.SAMPLES / "unet2d")
    error = partial(error_on_fold, samples, settings.hardware, settings.seed)
    error(method, 0, 0.05)  # warms up

    costs, outcomes = [], []
    for seed in range(SEARCHES):
        start = perf_counter()
        trials = tune(method, error, len(folds), scratch / f"{seed}.log", seed)
        tuned = perf_counter()
        each = (method.changed(trial["changes"]) for trial in trials)
        errors = [fmean(error(own, fold, 1) for fold in folds) for own in each]
        costs.append({"in full": Cost(perf_counter() - tuned), "coxa": Cost(tuned - start)})
        chosen = errors[trials.index(best_trial(trials))]
        outcomes.append(
            f"  Errors: chosen {chosen:.4f}, best {min(errors):.4f}, median {median(errors):.4f}"
        )
    title = f"{method.tuning.trials} trials of {len(folds)} folds; both have their data loaded once"
    print_costs(title, costs)
    print(*outcomes, sep="\n")
