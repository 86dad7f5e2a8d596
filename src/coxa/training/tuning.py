"""Optuna over cross-validation by patient, with pruning after a short run and after each fold."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import optuna
from filelock import FileLock
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend
from optuna.trial import FrozenTrial, TrialState

from coxa.settings.method import LogRange, Method

# A method's error on one fold, when it is trained on the rest for a share of a trial's steps.
CrossValidate = Callable[[Method, int, float], float]

_SCREENED_FROM = 6  # trials; among fewer, screening would cost more than it saves
_KEPT_SHARE = 0.25  # of the screened trials
_LEAD = 0.015  # of the best trial's error; a smaller lead is luck, and not worth another fold

optuna.logging.set_verbosity(optuna.logging.WARNING)


class _Race(optuna.pruners.BasePruner):
    """Stops a trial that screens poorly, or that does not lead the best one on the same folds.

    Optuna's own pruners judge a trial by its best step, so that one easy fold would carry it
    through all the others.
    """

    def prune(self, study: optuna.Study, trial: FrozenTrial) -> bool:
        if not study.get_trials(deepcopy=False, states=[TrialState.COMPLETE]):
            return False
        step, error = max(trial.intermediate_values.items())
        if step:
            return error > (1 - _LEAD) * study.best_trial.intermediate_values[step]
        alive = (other for other in study.trials if other.state != TrialState.FAIL)
        screened = [other.intermediate_values.get(0, math.nan) for other in alive]
        return bool(error > np.nanquantile(screened, _KEPT_SHARE))


def tune(
    method: Method,
    error_on_fold: CrossValidate,
    folds: int,
    journal: Path,
    seed: int,
    worker: int = 0,
    workers: int = 1,
) -> list[dict[str, Any]]:
    """Run one worker's share of the trials, and return a record of each.

    Workers meet in the journal. A worker that was killed goes on where it stopped, so that the
    study ends with exactly the trials asked for.
    """
    journal.parent.mkdir(parents=True, exist_ok=True)
    lock: Any = FileLock(f"{journal}.flock")  # Optuna's own is a link, and outlives its holder
    study = optuna.create_study(
        study_name="tuning",
        storage=JournalStorage(JournalFileBackend(str(journal), lock)),
        pruner=_Race(),
        load_if_exists=True,
    )

    def own(*states: TrialState) -> list[FrozenTrial]:
        return [
            trial
            for trial in study.get_trials(states=states)
            if trial.user_attrs.get("worker") == worker
        ]

    for abandoned in own(TrialState.RUNNING):
        study.tell(abandoned.number, state=TrialState.FAIL)
    for number in range(worker, method.tuning.trials, workers)[
        len(own(TrialState.COMPLETE, TrialState.PRUNED)) :
    ]:
        study.sampler = optuna.samplers.TPESampler(
            n_startup_trials=4, seed=(seed * 10_007 + number) % 2**32
        )
        trial = study.ask()
        trial.set_user_attr("worker", worker)
        changes = _suggest(trial, method) if number else {}
        trial.set_user_attr("record", {"trial": number, "changes": changes})
        _run(study, trial, method.changed(changes), error_on_fold, folds)

    return [
        trial.user_attrs["record"]
        | {"is_pruned": trial.state == TrialState.PRUNED, "error": trial.value}
        | {
            "running_errors": [
                error for step, error in sorted(trial.intermediate_values.items()) if step
            ]
        }
        for trial in own(TrialState.COMPLETE, TrialState.PRUNED)
    ]


def _suggest(trial: optuna.Trial, method: Method) -> dict[str, Any]:
    changes = {}
    for name, space in method.tuning.search.items():
        if isinstance(space, LogRange):
            changes[name] = trial.suggest_float(name, space.low, space.high, log=True)
        else:  # Optuna stores plain values, and a choice may be a whole network
            changes[name] = json.loads(
                trial.suggest_categorical(name, [json.dumps(c) for c in space])
            )
    return changes


def _run(
    study: optuna.Study,
    trial: optuna.Trial,
    method: Method,
    error_on_fold: CrossValidate,
    folds: int,
) -> None:
    """Step 0 is the screening, and each further step the mean of so many folds."""

    def goes_on(error: float, step: int) -> bool:
        trial.report(error, step)
        if math.isfinite(error) and (step == folds or not trial.should_prune()):
            return True
        study.tell(trial, state=TrialState.PRUNED)
        return False

    screening = method.tuning.screening if method.tuning.trials >= _SCREENED_FROM else None
    if screening and not goes_on(error_on_fold(method, 0, screening), 0):
        return
    errors = []
    for fold in range(folds):
        errors.append(error_on_fold(method, fold, 1.0))
        if not goes_on(fmean(errors), fold + 1):
            return
    study.tell(trial, fmean(errors))
