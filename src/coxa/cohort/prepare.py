"""From a checked study to a prepared one."""

from pathlib import Path

import pandas as pd

from coxa.cohort.prepared import INDEX
from coxa.cohort.sources import Sources, rows_of
from coxa.cohort.split import assign_folds
from coxa.io.files import digest
from coxa.io.records import write_records
from coxa.progress import track
from coxa.settings.workflow import Split

_KEPT_COLUMNS = ("patient_id", "side", "exam", "sweep", "adequacy", "age_days", "fault")


def prepare_study(
    study: pd.DataFrame, sources: Sources, split: Split, seed: int, folder: Path
) -> None:
    """Store every case with its references, fold and role.

    Cases are named by a running number, so that no identifier becomes a path.
    """
    folder.mkdir(parents=True, exist_ok=True)
    folds = assign_folds(study, split, seed)
    index: list[dict[str, object]] = []
    for number, row in track(
        sorted(rows_of(study).items(), key=lambda item: item[1]["scan"]), "Preparing"
    ):
        fold = folds[row["patient_id"]]
        role = (
            "test" if fold is None else "validation" if fold == split.validation_fold else "train"
        )
        for frame, case in sources.cases(row):
            name = f"case{len(index):05}"
            case.save(folder / f"{name}.npz")
            # In a stack whose labels cover some frames, a blank frame was skipped, not found empty.
            is_skipped = (
                frame is not None
                and "frame" not in row
                and not any(m.any() for m in case.masks.values())
            )
            index.append(
                {"case": name, "row": number, "frame": frame, "fold": fold, "role": role}
                | {"content": digest(folder / f"{name}.npz")}
                | {"is_labelled": bool(case.masks) and not is_skipped}
                | {column: row.get(column) for column in _KEPT_COLUMNS}
                | {column: cell for column, cell in row.items() if column.startswith("true_")}
            )
    write_records(folder / INDEX, index)
