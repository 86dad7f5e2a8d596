"""The outcome of tuning."""

from pathlib import Path
from typing import Any

from coxa.errors import InputError
from coxa.io.records import read_rows
from coxa.settings.method import Method

Trial = dict[str, Any]


def read_trials(folder: Path, workers: list[int]) -> list[Trial]:
    trials = [trial for worker in workers for trial in read_rows(folder / f"{worker}.json")]
    return sorted(trials, key=lambda trial: trial["trial"])


def best_trial(trials: list[Trial]) -> Trial | None:
    """Return the finished trial of least cross-validated error, if there is one."""
    finished = [trial for trial in trials if not trial["is_pruned"]]
    return min(finished, key=lambda trial: trial["error"], default=None)


def tuned(method: Method, trials: list[Trial]) -> Method:
    """Return a method with its best trial's settings.

    Raises:
        InputError: Every trial diverged.
    """
    best = best_trial(trials)
    if trials and best is None:
        raise InputError("params.yaml: every tuning trial diverged. Search lower learning rates.")
    return method.changed(best["changes"]) if best else method
