"""The report of a pipeline run: one HTML file that needs no other."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from coxa.evaluation.trials import best_trial
from coxa.report import plots
from coxa.report.adequacy_chapter import adequacy_chapter
from coxa.report.blocks import Chapter, Figure, Table, cell
from coxa.report.methods_chapter import method_chapters
from coxa.report.outcome import Outcome
from coxa.report.study_chapter import study_chapter


def render_report(outcome: Outcome) -> str:
    pages = Environment(
        loader=PackageLoader("coxa.report"), autoescape=True, undefined=StrictUndefined
    )
    pages.filters["cell"] = cell
    headlines, measurer = outcome.headlines(), outcome.settings.measurer
    alpha = headlines["adequate"]["alpha_deg"]
    tiles = {
        "alpha's mean error (°)": alpha["mae"],
        "alpha's test-retest ICC": alpha["icc"],
        **{
            f"Dice, {structure.replace('_', ' ')}": headlines["methods"]
            .get(name, {})
            .get(structure, {})
            .get("dice")
            for structure, name in measurer.segmenters.items()
        },
        "adequacy AUC": headlines["adequacy_auc"][outcome.adequacy["chosen"]],
    }
    return pages.get_template("report.html").render(
        profile=outcome.settings.profile,
        headlines=headlines,
        tiles={label: value for label, value in tiles.items() if value is not None},
        chapters=[
            study_chapter(outcome),
            adequacy_chapter(outcome),
            *method_chapters(outcome),
            _training_chapter(outcome),
        ],
    )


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
        "Every split is by patient. The validation fold is left out of the final training.",
    )
    chapter.blocks.append(Table("The split", ["Role", "Scans", "Infants"], split))
    if trials:
        chapter.blocks.append(
            Table("Tuning", ["Method", "Trial", "Settings", "Folds", "Mean error", ""], trials)
        )
    chapter.blocks.append(Figure("Curves", plots.training_curves(outcome.curves)))
    chapter.blocks.append(Table("Versions", ["Of", "Version"], list(outcome.lineage.items())))
    return chapter
