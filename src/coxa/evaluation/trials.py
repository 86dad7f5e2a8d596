"""The outcome of tuning."""

from typing import Any

from coxa.core import layout
from coxa.core.errors import InputError
from coxa.io.records import read_rows
from coxa.settings.method import Method
from coxa.settings.workflow import Settings

Trial = dict[str, Any]


def read_trials(settings: Settings, name: str) -> list[Trial]:
    folder, workers = layout.TRIALS / name, settings.tuning_workers
    trials = [trial for worker in workers for trial in read_rows(folder / f"{worker}.json")]
    return sorted(trials, key=lambda trial: trial["trial"])


def best_trial(trials: list[Trial]) -> Trial | None:
    """Return the finished trial of least cross-validated error, if there is one."""
    finished = [trial for trial in trials if not trial["is_pruned"]]
    return min(finished, key=lambda trial: trial["error"], default=None)


def tuned(settings: Settings, name: str) -> Method:
    """Return a method with its best trial's settings.

    Raises:
        InputError: Every trial diverged.
    """
    method, trials = settings.methods[name], read_trials(settings, name)
    best = best_trial(trials)
    if trials and best is None:
        raise InputError("params.yaml: every tuning trial diverged. Search lower learning rates.")
    return method.changed(best["changes"]) if best else method


def searched_settings(method: Method, trial: Trial) -> dict[str, Any]:
    """Return a trial's value of each searched setting. The first trial keeps the method's own."""
    settings = method.changed(trial["changes"]).model_dump(mode="json")
    return {name: settings[name] for name in method.tuning.search}


def excess_error(trial: Trial, best: Trial | None) -> float | None:
    """Return a trial's error over the best one's on the same folds; None if it finished no fold."""
    errors = trial["running_errors"]
    if best is None or not errors or errors[-1] is None:
        return None
    return errors[-1] - best["running_errors"][len(errors) - 1]
