"""Simulate a cohort."""

from coxa.core import layout
from coxa.settings.workflow import Settings
from coxa.simulate.cohort import write_cohort
from coxa.tracking.tracker import Run


def run(settings: Settings, log: Run, name: str) -> None:
    cohort = settings.simulations[name]
    scans = write_cohort(layout.SIMULATED / name, cohort, settings.seed)
    log.log_params(cohort.model_dump())
    log.log_metrics({"scans": scans})
