"""The report of a pipeline run: one HTML file that needs no other."""

from collections.abc import Iterator
from typing import Any

from coxa.evaluation.outcome import Outcome
from coxa.evaluation.trials import best_trial
from coxa.report import paper, plots
from coxa.report.adequacy_chapter import adequacy_chapter
from coxa.report.blocks import Chapter, Figure, Table, cell, render
from coxa.report.intervals_chapter import intervals_chapter
from coxa.report.measurements_chapter import measurements_chapter
from coxa.report.methods_chapter import method_chapters

__loads__ = ("report/templates/*",)


def render_report(outcome: Outcome) -> str:
    headlines, chapters = outcome.headlines(), [measurements_chapter(outcome)]
    if any(measure.interval for measure in outcome.measures.values()):
        chapters.append(intervals_chapter(outcome))
    if quotes_thesis := set(paper.MEASURES) <= set(outcome.measures):
        chapters.append(adequacy_chapter(outcome))
    return render(
        "coxa.report",
        "report.html",
        profile=outcome.settings.profile,
        quotes_thesis=quotes_thesis,
        headlines=headlines,
        tiles={label: value for label, value in _tiles(outcome, headlines) if value is not None},
        chapters=[*chapters, *method_chapters(outcome), _training_chapter(outcome)],
    )


def _tiles(outcome: Outcome, headlines: dict[str, Any]) -> Iterator[tuple[str, float | None]]:
    for name, measure in outcome.measures.items():
        if measure.is_headline:
            yield f"mean error, {measure.label}", headlines["adequate"][name]["mae"]
            yield f"test-retest ICC, {measure.title}", headlines["adequate"][name]["icc"]
    for structure, name in outcome.settings.measurer.segmenters.items():
        scores = headlines["methods"].get(name, {}).get(structure, {})
        yield f"Dice, {structure.replace('_', ' ')}", scores.get("dice")
    yield "adequacy AUC", headlines["adequacy_auc"][outcome.adequacy.chosen]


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
