"""The report's chapters that put the segmenters and the regressors side by side."""

from collections.abc import Collection, Iterator
from typing import Any

from PIL import Image

from coxa.core.structures import FEMORAL_HEAD
from coxa.evaluation.outcome import Outcome
from coxa.evaluation.results import Comparison, Mean
from coxa.hip.angle_scores import ANGLES, FROM_BRANCH, FROM_MASKS
from coxa.hip.scoring import PELVIS_SLICES, WHOLE_HEAD
from coxa.hip.structures import PELVIS
from coxa.report import paper, plots
from coxa.report.blocks import Chapter, Figure, Table, cell, p_value, with_interval

_LABELS = {
    "dice": "Dice",
    "jaccard": "Jaccard",
    "precision": "Precision",
    "recall": "Recall",
    "dice_dilated": "Dice, dilated",
    "jaccard_dilated": "Jaccard, dilated",
    "precision_dilated": "Precision, dilated",
    "recall_dilated": "Recall, dilated",
    "med_r2p_mm": "MED to prediction (mm)",
    "med_p2r_mm": "MED to reference (mm)",
    "med_max_mm": "MED, larger (mm)",
    "hd_r2p_mm": "HD to prediction (mm)",
    "hd_p2r_mm": "HD to reference (mm)",
    "hausdorff_mm": "HD (mm)",
    "hd95_mm": "HD95 (mm)",
    "rms_mm": "RMS (mm)",
    "vrmse_mm": "VRMSE (mm)",
    "cai": "CAI",
    "cdi": "CDI",
    "centre_x_mm": "Centre error, x (mm)",
    "centre_y_mm": "Centre error, y (mm)",
    "centre_z_mm": "Centre error, z (mm)",
    "centre_mm": "Centre error (mm)",
    "radius_mm": "Radius error (mm)",
    "alpha_error_deg": "Alpha error (°)",
    "beta_error_deg": "Beta error (°)",
    "alpha_within_5": "Alpha within 5°",
    "beta_within_5": "Beta within 5°",
    "wrong_type": "Wrong on type I against II",
}
_OF_SOLIDS = (
    "dice",
    "jaccard",
    "precision",
    "recall",
    "hd95_mm",
    *(key for key in _LABELS if key.startswith(("centre", "radius"))),
)
_OF_OTHERS = ("dice", "hausdorff_mm", "hd95_mm")
_PLOTTED_BONE = ("dice", "dice_dilated", "hausdorff_mm", "vrmse_mm", "cai", "cdi")
_PLOTTED_SOLID = ("dice", "centre_mm", "radius_mm")
_PLOTTED_ANGLES = ("alpha_error_deg", "beta_error_deg")


def method_chapters(outcome: Outcome) -> Iterator[Chapter]:
    on_slices = ("The pelvis in 2D (table 3.1)", paper.TABLE_3_1)
    known = {
        ANGLES: ("Graf's angles, from one network's masks", paper.HU),
        FROM_MASKS: ("Graf's angles, by the landmarks that the masks give", {}),
        FROM_BRANCH: ("Graf's angles, by the landmark branch alone", {}),
        PELVIS_SLICES: on_slices,
        PELVIS: ("The pelvis in 3D (table B.1)", paper.TABLE_B_1)
        if outcome.settings.study.kind == "volume"
        else on_slices,
        FEMORAL_HEAD: ("The femoral head against its label (table C.1)", paper.TABLE_C_1_CUT),
        WHOLE_HEAD: (
            "The femoral head against the whole sphere (table C.1)",
            paper.TABLE_C_1_WHOLE,
        ),
    }
    chapter = Chapter(
        "Methods compared",
        "Each network by itself, with no adequacy gate, so an error here is not the measurer's. "
        "Mean (SD) over all labelled test scans that were not called doubtful or inadequate. A "
        "structure that is missed or invented is a failure, with an overlap of 0 and no distances.",
    )
    for comparison in known:
        if found := outcome.comparisons.get(comparison):
            chapter.blocks.extend(_blocks(outcome, comparison, found, *known[comparison]))
    chapter.blocks.extend(_further_tables(outcome, known))
    if chosen := outcome.regressors.chosen:
        rows = [
            [name, f"{error:.5f}", "yes" * (name == chosen)]
            for name, error in outcome.regressors.errors.items()
        ]
        chapter.blocks.append(
            Table(
                "The choice of sphere regressor", ["Method", "Cross-validated MSE", "Chosen"], rows
            )
        )
    yield chapter

    pictures = [
        Figure(
            f"By {name}",
            Image.open(path),
            is_photo=True,
            is_folded=name not in outcome.settings.measurer.segmenters.values(),
        )
        for name, path in outcome.pictures().items()
        if name != "measurer"
    ]
    yield Chapter(
        "Overlays",
        "Test scans, evenly spaced through the study and not picked by eye.",
        [*pictures],
    )


def _further_tables(outcome: Outcome, shown: Collection[str]) -> Iterator[Table]:
    """Yield a row for each method on each region's box, and on each further structure."""
    boxes, masks = [], []
    for comparison, found in outcome.comparisons.items():
        for method, own in found.methods.items() if comparison not in shown else ():
            start = [comparison.replace("_", " "), method, f"{own.failures} of {own.cases}"]
            if own.precisions:
                boxes.append([*start, *(cell(value, 3) for value in own.precisions.values())])
                continue
            summaries = (own.metrics.get(key) for key in _OF_OTHERS)
            masks.append([*start, *(s and with_interval(s.mean, s.ci95, 3) for s in summaries)])
    start = ["", "Method", "Failures"]
    if boxes:
        yield Table("Detection", [*start, "AP at IoU 0.5", "At 0.75", "Over 0.5 to 0.95"], boxes)
    if masks:
        note = "Means, with intervals from a bootstrap over patients."
        yield Table(
            "Further structures", [*start, *map(_LABELS.__getitem__, _OF_OTHERS)], masks, note
        )


def _blocks(
    outcome: Outcome, comparison: str, found: Comparison, title: str, published: dict[str, Any]
) -> Iterator[Table | Figure]:
    methods, tests = found.methods, found.tests
    is_solid = comparison.startswith(FEMORAL_HEAD)
    metrics = [key for key in (_OF_SOLIDS if is_solid else _LABELS) if key in tests]

    def spread(summary: Mean | None) -> str | None:
        return f"{cell(summary.mean)} ({cell(summary.sd)})" if summary else None

    rows = [
        [
            _LABELS[key],
            *(spread(own.metrics.get(key)) for own in methods.values()),
            p_value(tests[key].anova_p),
            *(column.get(key) for column in published.values()),
        ]
        for key in metrics
    ]
    rows.append(
        [
            "Failures",
            *(f"{own.failures} of {own.cases}" for own in methods.values()),
            *[""] * (len(published) + 1),
        ]
    )
    headings = [
        "",
        *methods,
        "ANOVA p",
        *(name if published is paper.HU else f"Thesis: {name}" for name in published),
    ]
    note = f"{found.infants} infants. Distances are taken where a scan is calibrated."
    yield Table(title, headings, rows, note, paper_columns=range(len(methods) + 2, len(headings)))

    plotted = {
        key: _LABELS[key]
        for key in (_PLOTTED_SOLID if is_solid else _PLOTTED_BONE + _PLOTTED_ANGLES)
        if key in tests
    }
    if plotted:
        scores = {name: outcome.scores(comparison, name) for name in methods}
        yield Figure("Box plots", plots.box_plots(scores, plotted))
    contrasts = [
        [
            _LABELS[key],
            pair.first,
            pair.second,
            with_interval(pair.difference, pair.ci95, 3),
            p_value(pair.p_unpaired),
            p_value(pair.p_paired_holm),
        ]
        for key in metrics
        for pair in tests[key].contrasts
    ]
    if contrasts:
        headings = [
            "Metric",
            "First",
            "Second",
            "Second minus first",
            "p, as in the thesis",
            "p, paired",
        ]
        note = (
            "The thesis's t-test takes scans as independent. "
            "The paired test uses each infant's mean "
            "difference, with Holm's correction; the interval is from a bootstrap over infants."
        )
        yield Table("Post hoc tests", headings, contrasts, note, is_folded=True)
