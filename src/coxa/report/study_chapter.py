"""The report's chapter on the clinical study."""

from typing import Any

from PIL import Image

from coxa.evaluation.sweeps import BY_THESIS, geometry_gaps
from coxa.metrics.icc import FORMS, form_label
from coxa.report import paper, plots
from coxa.report.blocks import MEASURE_LABELS, Chapter, Figure, Table, cell, p_value, with_interval
from coxa.report.outcome import Outcome

_GAPS_LISTED = 6


def study_chapter(outcome: Outcome) -> Chapter:
    clinical = outcome.clinical
    ours, thesis = clinical["filters"][clinical["reference"]], clinical.get("thesis_geometry")
    labels = {name: MEASURE_LABELS[name] for name in outcome.measures}
    text = (
        f"{ours['sweeps']} adequate test cases (by {clinical['reference']}), of which "
        f"{ours['unmeasured']} gave no {outcome.main_measure}. The reference is "
        + (
            "the simulator's truth."
            if outcome.lineage["is_simulated"]
            else "the study table's true values or, without them, what their labels measure."
        )
    )
    chapter = Chapter("Measurements", text)
    truths = {label: ours[name]["truth"] or {} for name, label in labels.items()}
    if any(truths.values()):
        chapter.blocks.append(_truth_table(labels, ours, thesis))
    if agreed := {label: truth for label, truth in truths.items() if "pairs" in truth}:
        plot = plots.bland_altman_plots(
            agreed, "Mean with the reference", "Measured minus reference"
        )
        chapter.blocks += [
            _agreement_table(agreed),
            Figure("Each adequate case against its reference", plots.truth_plots(agreed)),
            Figure("Bland-Altman plots against the reference", plot, is_folded=thesis is not None),
        ]
    if thesis is not None:
        chapter.blocks += _retest_blocks(labels, ours, thesis)

    title = "Test scans, as measured"
    if len(gaps := geometry_gaps(outcome.sweeps)):
        title = "The sweeps on which the two geometries differ most (section 4.3.4)"
        rows = outcome.sweeps.loc[gaps.index[:_GAPS_LISTED]]
        keys = ["row", "patient_id", "alpha_deg", BY_THESIS + "alpha_deg", "true_alpha_deg"]
        headings = ["Row of the study", "Infant", "Our alpha", "By the thesis's recipe", "Truth"]
        chapter.blocks.append(
            Table(title, headings, rows.reindex(columns=keys).astype(object).to_numpy().tolist())
        )
    chapter.blocks.append(Figure(title, Image.open(outcome.pictures()["measurer"]), is_photo=True))
    return chapter


def _retest_blocks(
    labels: dict[str, str], ours: dict[str, Any], thesis: dict[str, Any]
) -> list[Table | Figure]:
    retests = {label: ours[name]["retest"] for name, label in labels.items()}
    paired = {label: retest for label, retest in retests.items() if "pairs" in retest}
    if not paired:
        return [
            Table("No test-retest study", ["Reason"], [[ours["alpha_deg"]["retest"]["reason"]]])
        ]
    plot = plots.bland_altman_plots(paired, "Mean of two exams", "Second minus first")
    figure = Figure("Bland-Altman plots of two exams, each the mean of its scans", plot)
    return [_icc_table(ours, thesis), _sd_table(ours, thesis), figure, _forms_table(paired)]


def _agreement_table(agreed: dict[str, Any]) -> Table:
    rows = [
        [
            label,
            *(with_interval(found[key], found[f"{key}_ci95"], 3) for key in ("ccc", "icc_a1")),
            cell(found["pearson"], 3),
            *(found[key] for key in ("bias", "limits_of_agreement", "mae", "rmse")),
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


def _truth_table(
    labels: dict[str, str], ours: dict[str, Any], thesis: dict[str, Any] | None
) -> Table:
    rows = [
        [
            label,
            geometry,
            truth["sweeps"],
            truth["failures"],
            with_interval(truth["mae"], truth["mae_ci95"]),
            truth["bias"],
            truth["worst"],
        ]
        for geometry, study in (("ours", ours), ("the thesis's recipe", thesis))
        for name, label in labels.items()
        if study and (truth := study[name]["truth"]) and (truth["sweeps"] or study is ours)
    ]
    headings = ["Measure", "Geometry", "Scans", "Failures", "Mean absolute error", "Bias", "Worst"]
    return Table(
        "Error against the reference",
        headings,
        rows,
        "Intervals are from a bootstrap over patients.",
    )


def _icc_table(ours: dict[str, Any], thesis: dict[str, Any]) -> Table:
    rows = []
    for name, published in zip(paper.MEASURES, paper.TABLE_4_1, strict=True):
        own, other = ours[name]["retest"], thesis[name]["retest"]
        rows.append(
            [
                MEASURE_LABELS[name],
                own["hips"],
                with_interval(own.get("icc_a1"), own.get("icc_a1_ci95"), 3),
                cell(own.get("icc_a1_ci95_by_infant"), 3),
                with_interval(other.get("icc_a1"), other.get("icc_a1_ci95")),
                p_value(own.get("p_above_thesis")),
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
    note = "The first interval takes an infant's two hips as independent, as the thesis does."
    return Table("Test-retest ICC(A,1) (table 4.1)", headings, rows, note, paper_columns=[6])


def _sd_table(ours: dict[str, Any], thesis: dict[str, Any]) -> Table:
    keys = ("sd_differences", "sd_within", "bias", "limits_of_agreement")
    rows = [
        [
            MEASURE_LABELS[name],
            *map(ours[name]["retest"].get, keys),
            thesis[name]["retest"].get("sd_differences"),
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
        "The thesis does not say which SD it gives.",
        paper_columns=[6],
    )


def _forms_table(retests: dict[str, Any]) -> Table:
    rows = [
        [
            label,
            form_label(form),
            with_interval(retest[f"icc_{form}"], retest[f"icc_{form}_ci95"], 3),
            *(retest[f"icc_{form}_{part}"] for part in ("f", "df1", "df2")),
            p_value(retest[f"icc_{form}_p"]),
        ]
        for label, retest in retests.items()
        for form in FORMS
    ]
    return Table(
        "All six forms of the ICC",
        ["Measure", "Form", "ICC", "F", "df1", "df2", "p"],
        rows,
        is_folded=True,
    )
