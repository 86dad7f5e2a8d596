"""Test the differences between the methods, and choose among the regressors."""

from coxa.core import layout
from coxa.evaluation.comparisons import compare_methods
from coxa.evaluation.results import Comparisons, Regressors
from coxa.evaluation.trials import best_trial, read_trials
from coxa.io.records import read_records
from coxa.settings.workflow import Settings
from coxa.tracking.tracker import Run


def run(settings: Settings, log: Run) -> None:
    names = [*settings.baselines, *settings.methods_for("segment", "sphere")]
    scores = {name: read_records(layout.SCORES / name / layout.ROWS) for name in names}
    errors = {
        name: best["error"]
        for name in settings.methods_for("sphere")
        if (best := best_trial(read_trials(settings, name)))
    }
    regressors = Regressors(errors=errors, chosen=min(errors, key=errors.__getitem__, default=None))
    Comparisons(comparisons=compare_methods(scores), regressors=regressors).write(
        layout.COMPARISONS
    )
    log.log_files(layout.COMPARISONS)
