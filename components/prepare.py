"""Prepare labels, the test split and the folds."""

from coxa import layout
from coxa.cohort.prepare import prepare_study
from coxa.cohort.prepared import Prepared
from coxa.cohort.sources import Sources
from coxa.io.study import read_study
from coxa.settings.workflow import Settings
from coxa.tracking import Run


def run(settings: Settings, log: Run) -> None:
    study = read_study(settings.study.table)
    prepare_study(study, Sources(settings.study), settings.split, settings.seed, layout.PREPARED)
    roles = Prepared(layout.PREPARED).index.groupby("role")["patient_id"]
    log.log_metrics({"cases": roles.size().to_dict(), "patients": roles.nunique().to_dict()})
