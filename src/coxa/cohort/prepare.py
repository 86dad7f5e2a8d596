"""From a checked study to a prepared one."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from coxa.cohort.prepared import INDEX
from coxa.cohort.samples import EXTRA_FOLD
from coxa.cohort.sources import Sources
from coxa.cohort.split import Part, assign_folds, role_of
from coxa.core.errors import InputError
from coxa.core.progress import track
from coxa.io.files import digest
from coxa.io.records import write_records
from coxa.io.study import read_study, rows_of
from coxa.settings.workflow import Settings, Split, Study

_KEPT_COLUMNS = ("patient_id", "side", "exam", "sweep", "adequacy", "age_days", "fault")


def prepare_study(settings: Settings, extra: list[Path], folder: Path) -> None:
    """Store every case with its references, fold and role.

    Cases are named by a running number, so that no identifier becomes a path.

    Args:
        extra: The tables of simulated cohorts that only train.

    Raises:
        InputError: One of those has a patient of the study.
    """
    folder.mkdir(parents=True, exist_ok=True)
    study = read_study(settings.study.table)
    folds = assign_folds(study, settings.split, settings.seed, settings.study.subject)
    index: list[dict[str, object]] = []
    _add(index, study, Sources(settings.study), folds, settings.split, folder)
    for table in extra:
        cohort = read_study(table)
        if not folds.keys().isdisjoint(cohort["patient_id"]):
            raise InputError(f"{table}: has patients of the study. Raise its first_patient.")
        plain = settings.study.model_dump(include={"kind", "subject", "ribbon_mm"})
        sources = Sources(Study(table=str(table), **plain))
        _add(
            index,
            cohort,
            sources,
            dict.fromkeys(cohort["patient_id"], EXTRA_FOLD),
            settings.split,
            folder,
        )
    write_records(folder / INDEX, index)


def _add(
    index: list[dict[str, object]],
    study: pd.DataFrame,
    sources: Sources,
    folds: Mapping[str, Part],
    split: Split,
    folder: Path,
) -> None:
    for number, row in track(
        sorted(rows_of(study).items(), key=lambda item: item[1]["scan"]), "Preparing"
    ):
        part = folds[row["patient_id"]]
        fold, role = part if isinstance(part, int) else None, role_of(part, split)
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
                | {"side": case.side or row.get("side")}
                | {column: cell for column, cell in row.items() if column.startswith("true_")}
            )
