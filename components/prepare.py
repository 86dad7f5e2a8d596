"""Prepare labels, the test split and the folds."""

from coxa.cohort.prepare import prepare_study
from coxa.cohort.prepared import Prepared
from coxa.core import layout
from coxa.settings.workflow import Settings
from coxa.tracking.tracker import Run


def run(settings: Settings, log: Run) -> None:
    prepare_study(settings, layout.simulated_tables(settings.study.extra), layout.PREPARED)
    roles = Prepared(layout.PREPARED).index.groupby("role")["patient_id"]
    log.log_metrics({"cases": roles.size().to_dict(), "patients": roles.nunique().to_dict()})
