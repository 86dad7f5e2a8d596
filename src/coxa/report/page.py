"""The report of a pipeline run: one HTML file that needs no other."""

from collections.abc import Iterator
from typing import Any

from coxa.evaluation.trials import best_trial
from coxa.report import plots
from coxa.report.adequacy_chapter import adequacy_chapter
from coxa.report.blocks import MEASURE_LABELS, Chapter, Figure, Table, cell, render
from coxa.report.intervals_chapter import intervals_chapter
from coxa.report.methods_chapter import method_chapters
from coxa.report.outcome import Outcome
from coxa.report.study_chapter import study_chapter


def render_report(outcome: Outcome) -> str:
    headlines, is_hip = outcome.headlines(), outcome.settings.study.subject == "hip"
    tiles = {label: value for label, value in _tiles(outcome, headlines) if value is not None}
    of_hips = [intervals_chapter(outcome), adequacy_chapter(outcome)] if is_hip else []
    return render(
        "report.html",
        profile=outcome.settings.profile,
        is_hip=is_hip,
        headlines=headlines,
        tiles=tiles,
        chapters=[
            study_chapter(outcome),
            *of_hips,
            *method_chapters(outcome),
            _training_chapter(outcome),
        ],
    )


def _tiles(outcome: Outcome, headlines: dict[str, Any]) -> Iterator[tuple[str, float | None]]:
    measures = headlines["adequate"]
    if outcome.settings.study.subject == "legs":
        for name in ("hka_deg", "mldfa_deg", "mmpta_deg", "jlca_deg", "leg_length_mm"):
            yield f"mean error, {MEASURE_LABELS[name]}", measures[name]["mae"]
        return
    yield "alpha's mean error (°)", measures["alpha_deg"]["mae"]
    yield "alpha's test-retest ICC", measures["alpha_deg"]["icc"]
    for structure, name in outcome.settings.measurer.segmenters.items():
        scores = headlines["methods"].get(name, {}).get(structure, {})
        yield f"Dice, {structure.replace('_', ' ')}", scores.get("dice")
    yield "adequacy AUC", headlines["adequacy_auc"][outcome.adequacy["chosen"]]


def _training_chapter(outcome: Outcome) -> Chapter:
    roles = outcome.index.groupby("role")["patient_id"]
    split = [[role, len(patients), patients.nunique()] for role, patients in roles]
    trials = [
        [
            name,
            trial["trial"],
            ", ".join(
                f"{key} {value:.3g}" if isinstance(value, float) else f"{key} {value}"
                for key, value in trial["changes"].items()
            )
            or "as set",
            len(trial["running_errors"]),
            cell(trial["error"], 4),
            "best" if trial is best_trial(own) else "pruned" * trial["is_pruned"],
        ]
        for name, own in outcome.trials.items()
        for trial in own
    ]
    chapter = Chapter(
        "Training",
        "Every split is by patient. The validation fold is left out of the final training. "
        "Calibration and test patients train nothing and choose nothing.",
    )
    chapter.blocks.append(Table("The split", ["Role", "Scans", "Patients"], split))
    if trials:
        chapter.blocks.append(
            Table("Tuning", ["Method", "Trial", "Settings", "Folds", "Mean error", ""], trials)
        )
    chapter.blocks.append(Figure("Curves", plots.training_curves(outcome.curves)))
    chapter.blocks.append(Table("Versions", ["Of", "Version"], list(outcome.lineage.items())))
    return chapter
