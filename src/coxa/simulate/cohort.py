"""Writing a simulated study."""

from functools import partial
from pathlib import Path

from coxa.core.parallel import in_processes
from coxa.core.progress import track
from coxa.io.files import new_folder
from coxa.io.provenance import mark_simulated
from coxa.io.tables import write_csv
from coxa.settings.cohort import Cohort
from coxa.simulate.hip.files import write_infant
from coxa.simulate.legs.radiograph import write_patient

_FEW = 3  # patients, for whom processes would not pay


def write_cohort(folder: Path, cohort: Cohort, seed: int) -> int:
    """Write scans, labels and `study.csv` into a new folder, and return the number of scans."""
    numbers = range(cohort.first_patient - 1, cohort.first_patient - 1 + cohort.patients)
    write = write_patient if cohort.kind == "legs" else write_infant
    with new_folder(folder) as staging:
        spread = in_processes if cohort.patients > _FEW else map
        patients = spread(partial(write, staging, cohort, seed), numbers)
        rows = [row for own in track(patients, "Simulating", cohort.patients) for row in own]
        write_csv(staging / "study.csv", list(rows[0]), rows)
        scans = {staging / row["scan"] for row in rows}
        for scan in scans:
            mark_simulated(scan)
    return len(scans)
