"""The report's chapter on the intervals."""

from coxa.evaluation.outcome import Outcome
from coxa.report import plots
from coxa.report.blocks import Chapter, Figure, Table, cell, with_interval
from coxa.subject.card import MIN_CALIBRATION_PATIENTS


def intervals_chapter(outcome: Outcome) -> Chapter:
    patients, measures = outcome.adequacy.intervals.patients, outcome.adequacy.intervals.measures
    text = f"{patients} calibration patients had a measured scan with a reference."
    if not measures:
        return Chapter(
            "Intervals", f"{text} Calibrating takes {MIN_CALIBRATION_PATIENTS}, so there are none."
        )
    rows = [
        [
            outcome.measures[name].label,
            found.scans,
            with_interval(found.coverage, found.coverage_ci95, 3),
            found.half_width[1],
            cell(found.half_width[::2]),
        ]
        for name, found in measures.items()
    ]
    headings = ["Measure", "Test scans", "Covered", "Median half-width", "10th to 90th percentile"]
    curves = {outcome.measures[name].label: found.reliability for name, found in measures.items()}
    blocks: list[Table | Figure] = [
        Table("The 95% intervals, on the test scans that are measured", headings, rows),
        Figure("Reliability", plots.reliability_plot(curves)),
    ]
    return Chapter("Intervals", f"{text} They set how wide the intervals are.", blocks)
