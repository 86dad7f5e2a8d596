"""The test split, the calibration split and the folds, by patient."""

import hashlib
from collections import Counter
from typing import Final, Literal

import pandas as pd

from coxa.core.errors import InputError
from coxa.core.structures import SUBJECTS, SubjectName
from coxa.settings.workflow import Split
from coxa.subject.card import MIN_CALIBRATION_PATIENTS
from coxa.subject.protocol import subject_named

CALIBRATION: Final = "calibration"
Part = int | Literal["calibration"] | None  # a fold, counted from 0; None is the test split


def assign_folds(
    study: pd.DataFrame, split: Split, seed: int, subject: SubjectName = SUBJECTS[0]
) -> dict[str, Part]:
    """Return each patient's part of the study.

    What the table's `split` and `fold` columns say is kept, and the parts that it does not name
    are drawn. The draw goes by a hash of each identifier, so the order of the rows does not
    matter, and adding patients moves few of the others. Nobody is drawn for calibration if they
    would be too few for a 95% interval, or if no measure has one.

    Raises:
        InputError: There are too few labelled patients, or the table's folds do not suit.
    """
    truths = [column for column in study if column.startswith("true_")]
    given = (
        study.reindex(columns=["patient_id", "split", "fold", "labels", "points", *truths])
        .groupby("patient_id")
        .first()
    )

    def having(*columns: str) -> set[str]:
        return set(given.index[given[list(columns)].notna().any(axis=1)])

    test, calibration, validation = (
        set(given.index[given["split"] == name]) for name in ("test", CALIBRATION, "validation")
    )
    labelled, decided = having("labels", "points"), having("split")
    patients = sorted(
        given.index, key=lambda name: hashlib.sha256(f"{seed}/{name}".encode()).digest()
    )
    # Labelled patients are dealt out by themselves, so that every part has some.
    groups = [[name for name in patients if (name in labelled) == own] for own in (True, False)]
    folds, open_folds = _given_folds(given, split)

    if not test:
        counts = [round(split.test_share * len(group)) for group in groups]
        counts[0] = min(max(counts[0], 1), len(labelled) - split.folds)
        for group, count in zip(groups, counts, strict=True):
            test |= _draw([name for name in group if name not in decided], folds, count)
    if not calibration and any(own.interval for own in subject_named(subject).MEASURES.values()):
        referenced, taken = labelled | having(*truths), test | validation
        for group in ([name for name in own if name in referenced] for own in groups):
            candidates = [name for name in group if name not in taken]
            calibration |= _draw(candidates, folds, round(split.calibration_share * len(group)))
        if len(calibration) < MIN_CALIBRATION_PATIENTS:
            calibration = set()

    held_out: dict[str, Part] = {**dict.fromkeys(test), **dict.fromkeys(calibration, CALIBRATION)}
    folds = {name: fold for name, fold in folds.items() if name not in held_out}
    for group in groups:
        sizes = Counter(folds[name] for name in group if name in folds)
        for name in group:
            if name not in held_out and name not in folds:
                folds[name] = min(open_folds, key=sizes.__getitem__)
                sizes[folds[name]] += 1

    filled = {fold for name, fold in folds.items() if name in labelled}
    if len(filled) < split.folds or not test:
        raise InputError(
            f"too few patients: {split.folds} folds and a test split each need one with labels, "
            f"and the {len(labelled)} here fill {len(filled)} folds, "
            f"leaving {len(test)} for testing. "
            "Add patients, or lower split.folds."
        )
    return dict(sorted({**folds, **held_out}.items()))


def role_of(part: Part, split: Split) -> str:
    """Return train, validation, calibration or test."""
    if not isinstance(part, int):
        return part or "test"
    return "validation" if part == split.validation_fold else "train"


def names_validation(study: pd.DataFrame) -> bool:
    """Return whether a table says who is in the validation fold."""
    return "split" in study and bool((study["split"] == "validation").any())


def folds_in(study: pd.DataFrame) -> int | None:
    """Return how many folds a table has, if every patient who may train has one."""
    patients = study.reindex(columns=["patient_id", "split", "fold"]).groupby("patient_id").first()
    folds = _training_folds(patients)
    count = folds.nunique() + names_validation(study)
    return count if folds.notna().all() and count > 1 else None


def _training_folds(given: pd.DataFrame) -> pd.Series[int]:
    return given.loc[given["split"].isna() | (given["split"] == "train"), "fold"]


def _given_folds(given: pd.DataFrame, split: Split) -> tuple[dict[str, int], list[int]]:
    """Return the folds that the table gives, and the folds that other patients may join."""
    folds: dict[str, int] = {}
    if names_validation(given):
        if split.validation_fold is None:
            raise InputError(
                "the table has validation patients, and split.validation_fold is null. "
                "Set it to 0, or change their split."
            )
        folds = dict.fromkeys(given.index[given["split"] == "validation"], split.validation_fold)
    open_folds = sorted(set(range(split.folds)) - set(folds.values()))
    stated = _training_folds(given).dropna()
    numbers = sorted(stated.unique())
    if len(numbers) > len(open_folds):
        count = len(numbers) + bool(folds)
        raise InputError(f"the table has {count} folds, and split.folds is {split.folds}.")
    are_open = set(numbers) <= set(open_folds)
    for name, fold in stated.items():
        folds[str(name)] = int(fold) if are_open else open_folds[numbers.index(fold)]
    return folds, open_folds


def _draw(candidates: list[str], folds: dict[str, int], count: int) -> set[str]:
    """Take patients without a fold if there are any, and otherwise never the last of a fold."""
    last_of_each = {folds[name]: name for name in candidates if name in folds}.values()
    free = [name for name in candidates if name not in folds]
    return set((free or [name for name in candidates if name not in last_of_each])[: max(count, 0)])
