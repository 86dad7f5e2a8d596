"""Check the settings and the study, and record which data this is."""

from pathlib import Path

from coxa.cohort.check import check_study
from coxa.cohort.split import assign_folds
from coxa.core import layout
from coxa.io.files import digest, write_json
from coxa.io.lineage import fingerprint
from coxa.io.study import files_of, is_simulated, refuse_problems
from coxa.settings.workflow import Settings
from coxa.tracking.tracker import Run
from coxa.workspace.watched import check_watched


def run(settings: Settings, log: Run) -> None:
    table = Path(settings.study.table)
    study, problems = check_study(settings.study, settings.split)
    refuse_problems(table, problems)
    files = files_of(study, table)
    check_watched(files)

    folds = assign_folds(study, settings.split, settings.seed, settings.study.subject)
    is_test = study["patient_id"].map(folds).isna()
    extra = layout.simulated_tables(settings.study.extra)
    versions = {
        "data": digest(table, *files, *extra, *(path.parent / "scans" for path in extra)),
        "split": fingerprint(folds),
        "test_set": digest(*files_of(study[is_test], table)),
        "is_simulated": is_simulated(study, table),
    }
    write_json(layout.CHECKED, versions)
    log.log_metrics({"rows": len(study), "patients": len(folds)})
