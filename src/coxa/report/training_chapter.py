"""The report's chapter on the split, the tuning and the training."""

from coxa.evaluation.outcome import Outcome
from coxa.evaluation.trials import best_trial, excess_error, searched_settings
from coxa.report import plots
from coxa.report.blocks import Chapter, Figure, Table, cell
from coxa.report.search_plot import search_plot

_PRUNING = "Folds differ, so a trial is pruned unless it clearly leads the best on the same ones."
_VERSIONS = {
    "version": "coxa",
    "commit": "Its commit",
    "code": "Its source, hashed",
    "data": "The study's files, hashed",
    "split": "The split, hashed",
    "test_set": "The test scans, hashed",
}


def training_chapter(outcome: Outcome) -> Chapter:
    roles = outcome.index.groupby("role")["patient_id"]
    split = [[role, len(patients), patients.nunique()] for role, patients in roles]
    chapter = Chapter(
        "Training",
        "Every split is by patient. The validation fold is left out of the final training. "
        "Calibration and test patients train nothing and choose nothing.",
        [Table("The split", ["Role", "Scans", "Patients"], split)],
    )
    for name, trials in outcome.trials.items():
        method, best = outcome.settings.methods[name], best_trial(trials)
        rows = [
            [
                trial["trial"],
                *(
                    f"{own:.3g}" if isinstance(own, float) else str(own)
                    for own in searched_settings(method, trial).values()
                ),
                len(trial["running_errors"]),
                cell(trial["error"], 4),
                cell(excess_error(trial, best), 4),
                "best" if trial is best else "pruned" * trial["is_pruned"],
            ]
            for trial in trials
        ]
        if rows:
            headings = [
                "Trial",
                *method.tuning.search,
                "Folds",
                "Mean error",
                "Over the best's",
                "",
            ]
            chapter.blocks.append(Table(f"Tuning {name}", headings, rows, _PRUNING))
        if rows and method.tuning.search:
            chapter.blocks.append(Figure(f"The search of {name}", search_plot(method, trials)))
    versions = [[label, outcome.lineage[key]] for key, label in _VERSIONS.items()]
    chapter.blocks.append(Figure("Curves", plots.training_curves(outcome.curves)))
    chapter.blocks.append(Table("Versions", ["Of", "Version"], versions))
    return chapter
