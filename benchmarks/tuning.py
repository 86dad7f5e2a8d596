"""Tuning with pruning, beside the same trials run in full on every fold."""

from argparse import Namespace
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.timing import Cost, call, command, side_by_side, workspace
from coxa import layout
from coxa.cohort.samples import Samples
from coxa.evaluation.trials import Trial, best_trial
from coxa.settings.files import read_settings
from coxa.training.fit import error_on_fold
from coxa.training.tuning import tune

SEARCH = {"learning_rate": {"low": 1e-4, "high": 0.1}, "weight_decay": {"low": 1e-3, "high": 1}}
SMALL = {
    "structures": ["pelvis", "femoral_head"],
    "network": {"features": [16, 16, 32, 32, 32]},
    "size": [96, 64],
    "epochs": 1,
    "least_steps": 200,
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

    trials: list[Trial] = []
    pruned = call(lambda: trials.extend(tune(method, error, len(folds), scratch / "log", seed=0)))
    errors: list[float] = []

    def in_full() -> Cost:
        each = (method.changed(trial["changes"]) for trial in trials)
        return call(lambda: errors.extend(fmean(error(own, n, 1) for n in folds) for own in each))

    title = f"{len(trials)} trials of {len(folds)} folds; both have their data loaded once"
    side_by_side(title, {"in full": in_full, "coxa": lambda: pruned}, rounds=1)
    chosen = errors[trials.index(best_trial(trials))]
    print(f"  Error of the setting chosen: {chosen:.4f}; of the best in full: {min(errors):.4f};")
    print(f"  of the median trial: {sorted(errors)[len(errors) // 2]:.4f}.")
