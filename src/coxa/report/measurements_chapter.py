"""The report's chapter on the measures' errors and their test-retest reliability."""

from typing import Any

from PIL import Image

from coxa.evaluation.measurements import geometry_gaps
from coxa.evaluation.outcome import Outcome
from coxa.evaluation.results import Accuracy, Retest, Subset
from coxa.metrics.icc import FORMS, form_label
from coxa.report import paper, plots
from coxa.report.blocks import Chapter, Figure, Table, cell, p_value, with_interval
from coxa.subject.measures import BY_THESIS, TRUE

_GAPS_LISTED = 6
_ERRORS = ("Scans", "Without a value", "Mean absolute error", "Bias", "Worst")


def measurements_chapter(outcome: Outcome) -> Chapter:
    reliability, main = outcome.reliability, outcome.main_measure
    ours, thesis = reliability.filters[reliability.reference], reliability.thesis_geometry
    labels = {name: measure.label for name, measure in outcome.measures.items()}
    delivered = reliability.filters[reliability.default]
    reference = (
        "the simulator's truth"
        if outcome.lineage["is_simulated"]
        else "the study table's true values or, without them, what their labels measure"
    )
    chapter = Chapter(
        "Measurements",
        f"Unless a table says otherwise, these are the {delivered.scans} test scans that the "
        f"measurer accepts. The reference is {reference}.",
    )
    truths = {label: own for name, label in labels.items() if (own := delivered[name].truth)}
    if truths:
        rows = [[label, *_errors(truth)] for label, truth in truths.items()]
        note = "Intervals are from a bootstrap over patients."
        chapter.blocks.append(
            Table("Error against the reference", ["Measure", *_ERRORS], rows, note)
        )
    if agreed := {label: truth for label, truth in truths.items() if truth.pairs}:
        plot = plots.bland_altman_plots(
            agreed, "Mean with the reference", "Measured minus reference"
        )
        chapter.blocks += [
            _agreement_table(agreed),
            Figure("Each answer against its reference", plots.truth_plots(agreed)),
            Figure("Bland-Altman plots against the reference", plot, is_folded=thesis is not None),
        ]
    if thesis is not None:
        scans = _scans_of(outcome)
        chapter.blocks.append(_geometries_table(labels, ours, thesis, scans))
        chapter.blocks += _retest_blocks(labels, ours, thesis, scans)

    title = "Test scans, as measured"
    if len(gaps := geometry_gaps(outcome.scans, main)):
        title = "The scans on which the two geometries differ most (section 4.3.4)"
        rows = outcome.scans.loc[gaps.index[:_GAPS_LISTED]]
        keys = ["row", "patient_id", main, BY_THESIS + main, TRUE + main]
        headings = [
            "Row of the study",
            "Infant",
            "By our geometry",
            "By the thesis's recipe",
            "Truth",
        ]
        chapter.blocks.append(
            Table(title, headings, rows.reindex(columns=keys).astype(object).to_numpy().tolist())
        )
    picture = Image.open(outcome.pictures()["measurer"])
    title = "Those scans, as measured" if len(gaps) else title
    chapter.blocks.append(Figure(title, picture, is_photo=True, is_folded=True))
    return chapter


def _scans_of(outcome: Outcome) -> str:
    """Return on which scans the two geometries are compared."""
    reliability = outcome.reliability
    count = reliability.filters[reliability.reference].scans
    if reliability.reference == reliability.default:
        return f"Of the {count} accepted test scans."
    return f"Of all {count} test scans labelled adequate, whether the measurer accepts them or not."


def _retest_blocks(
    labels: dict[str, str], ours: Subset, thesis: Subset, scans: str
) -> list[Table | Figure]:
    retests = {label: ours[name].retest for name, label in labels.items()}
    paired = {label: retest for label, retest in retests.items() if retest.pairs}
    if not paired:
        return [Table("No test-retest study", ["Reason"], [[next(iter(retests.values())).reason]])]
    plot = plots.bland_altman_plots(paired, "Mean of two exams", "Second minus first")
    figure = Figure("Bland-Altman plots of two exams, each the mean of its scans", plot)
    return [
        _icc_table(labels, ours, thesis, scans),
        _sd_table(labels, ours, thesis, scans),
        figure,
        _forms_table(paired),
    ]


def _agreement_table(agreed: dict[str, Accuracy]) -> Table:
    rows = [
        [
            label,
            with_interval(found.ccc, found.ccc_ci95, 3),
            with_interval(found.icc_a1, found.icc_a1_ci95, 3),
            cell(found.pearson, 3),
            *(found.bias, found.limits_of_agreement, found.mae, found.rmse),
        ]
        for label, found in agreed.items()
    ]
    headings = [
        "Measure",
        "CCC",
        "ICC(A,1)",
        "Pearson",
        "Bias",
        "Limits of agreement",
        "MAE",
        "RMSE",
    ]
    return Table("Agreement with the reference", headings, rows)


def _errors(truth: Accuracy) -> list[Any]:
    error = with_interval(truth.mae, truth.mae_ci95)
    return [truth.scans, truth.failures, error, truth.bias, truth.worst]


def _geometries_table(labels: dict[str, str], ours: Subset, thesis: Subset, scans: str) -> Table:
    rows = [
        [label, geometry, *_errors(truth)]
        for geometry, subset in (("ours", ours), ("the thesis's recipe", thesis))
        for name, label in labels.items()
        if (truth := subset[name].truth) and truth.scans
    ]
    note = (
        f"{scans} Both measure the same masks. These errors judge the geometry, not the measurer."
    )
    return Table(
        "Our geometry and the thesis's recipe",
        ["Measure", "Geometry", *_ERRORS],
        rows,
        note,
        is_folded=True,
    )


def _icc_table(labels: dict[str, str], ours: Subset, thesis: Subset, scans: str) -> Table:
    rows = []
    for name, published in zip(paper.MEASURES, paper.TABLE_4_1, strict=True):
        own, other = ours[name].retest, thesis[name].retest
        rows.append(
            [
                labels[name],
                own.hips,
                with_interval(own.icc_a1, own.icc_a1_ci95, 3),
                cell(own.icc_a1_ci95_by_infant, 3),
                with_interval(other.icc_a1, other.icc_a1_ci95),
                p_value(own.p_above_thesis),
                published,
            ]
        )
    headings = [
        "Measure",
        "Hips",
        "Our geometry",
        "Interval over infants",
        "The thesis's recipe",
        "p, ours higher",
        "Thesis",
    ]
    note = f"{scans} The first interval takes an infant's two hips as independent."
    return Table("Test-retest ICC(A,1) (table 4.1)", headings, rows, note, paper_columns=[6])


def _sd_table(labels: dict[str, str], ours: Subset, thesis: Subset, scans: str) -> Table:
    keys = ("sd_differences", "sd_within", "bias", "limits_of_agreement")
    rows = [
        [
            labels[name],
            *(getattr(ours[name].retest, key) for key in keys),
            thesis[name].retest.sd_differences,
            published,
        ]
        for name, published in zip(paper.MEASURES, paper.TABLE_D_1, strict=True)
    ]
    headings = [
        "Measure",
        "SD of differences",
        "Within-hip SD",
        "Bias",
        "Limits of agreement",
        "SD by the thesis's recipe",
        "Thesis",
    ]
    return Table(
        "Spread between exams (table D.1)",
        headings,
        rows,
        f"{scans} The thesis does not say which SD it gives.",
        paper_columns=[6],
    )


def _forms_table(retests: dict[str, Retest]) -> Table:
    rows = [
        [
            label,
            form_label(form),
            with_interval(parts[f"icc_{form}"], parts[f"icc_{form}_ci95"], 3),
            *(parts[f"icc_{form}_{part}"] for part in ("f", "df1", "df2")),
            p_value(parts[f"icc_{form}_p"]),
        ]
        for label, parts in zip(retests, map(dict, retests.values()), strict=True)
        for form in FORMS
    ]
    return Table(
        "All six forms of the ICC",
        ["Measure", "Form", "ICC", "F", "df1", "df2", "p"],
        rows,
        is_folded=True,
    )
