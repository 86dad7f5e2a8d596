"""Run the test-retest study on the test patients."""

from coxa import layout
from coxa.evaluation.clinical import clinical_study
from coxa.io.files import read_json, write_json
from coxa.io.records import read_records
from coxa.settings.workflow import Settings
from coxa.tracking import Run


def run(settings: Settings, log: Run) -> None:
    sweeps = read_records(layout.SWEEPS / layout.ROWS).set_index("case")
    study = clinical_study(sweeps, read_json(layout.ADEQUACY))
    write_json(layout.CLINICAL, study)
    log.log_metrics(study["filters"][study["reference"]])
