"""The report's chapter on the intervals."""

from coxa.measurement.intervals import LEAST_PATIENTS
from coxa.report import plots
from coxa.report.blocks import MEASURE_LABELS, Chapter, Figure, Table, cell, with_interval
from coxa.report.outcome import Outcome


def intervals_chapter(outcome: Outcome) -> Chapter:
    patients, measures = (outcome.adequacy["intervals"][key] for key in ("patients", "measures"))
    text = f"{patients} calibration patients had a measured scan with a reference."
    if not measures:
        return Chapter(
            "Intervals", f"{text} Calibrating takes {LEAST_PATIENTS}, so there are none."
        )
    rows = [
        [
            MEASURE_LABELS[name],
            found["scans"],
            with_interval(found["coverage"], found["coverage_ci95"], 3),
            found["half_width"][1],
            cell(found["half_width"][::2]),
        ]
        for name, found in measures.items()
    ]
    headings = ["Measure", "Test scans", "Covered", "Median half-width", "10th to 90th percentile"]
    curves = {MEASURE_LABELS[name]: found["reliability"] for name, found in measures.items()}
    blocks: list[Table | Figure] = [
        Table("The 95% intervals, on the test scans that are measured", headings, rows),
        Figure("Reliability", plots.reliability_plot(curves)),
    ]
    return Chapter("Intervals", f"{text} They set how wide the intervals are.", blocks)
