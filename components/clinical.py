"""Measure error and test-retest reliability on the test patients."""

from coxa.core import layout
from coxa.evaluation.measurements import measures_in, read_measurements
from coxa.evaluation.reliability import assess_reliability
from coxa.evaluation.results import AdequacyResults
from coxa.settings.workflow import Settings
from coxa.tracking.tracker import Run


def run(settings: Settings, log: Run) -> None:
    scans = read_measurements()
    measures, adequacy = measures_in(scans, settings.subject), AdequacyResults.read(layout.ADEQUACY)
    found = assess_reliability(scans, list(measures), adequacy)
    found.write(layout.CLINICAL)
    log.log_metrics(found.filters[found.default].model_dump())
