"""The test split and the folds, by patient."""

import hashlib
from collections import Counter

import pandas as pd

from coxa.errors import InputError
from coxa.settings.workflow import Split


def assign_folds(study: pd.DataFrame, split: Split, seed: int) -> dict[str, int | None]:
    """Return each patient's fold, counted from 0, or None for the test split.

    What the table's `split` and `fold` columns say is kept; the other patients are drawn. The
    draw goes by a hash of each identifier, so the order of the rows does not matter, and adding
    patients moves few of the others.

    Raises:
        InputError: There are too few labelled patients, or the table's folds do not suit.
    """
    given = (
        study.reindex(columns=["patient_id", "split", "fold", "labels", "points"])
        .groupby("patient_id")
        .first()
    )
    labelled = set(given.index[given[["labels", "points"]].notna().any(axis=1)])
    patients = sorted(
        given.index, key=lambda name: hashlib.sha256(f"{seed}/{name}".encode()).digest()
    )

    numbers = sorted(given["fold"].dropna().unique())
    if len(numbers) > split.folds:
        raise InputError(f"the table has {len(numbers)} folds, and split.folds is {split.folds}.")
    is_from_zero = max(numbers, default=0) < split.folds
    folds = {
        name: int(fold) if is_from_zero else numbers.index(fold)
        for name, fold in given["fold"].dropna().items()
    }
    test = set(given.index[given["split"] == "test"])
    draws_test, undecided = not test, set(given.index[given["split"].isna()])

    # Labelled patients are dealt out first and by themselves, so that every part has some.
    for is_labelled in (True, False):
        group = [name for name in patients if (name in labelled) == is_labelled]
        if draws_test:
            count = round(split.test_share * len(group))
            if is_labelled:
                count = min(max(count, 1), len(group) - split.folds)
            test |= _draw_test([name for name in group if name in undecided], folds, count)
        sizes = Counter(folds[name] for name in group if name in folds and name not in test)
        for name in group:
            if name in test:
                folds.pop(name, None)
            elif name not in folds:
                folds[name] = min(range(split.folds), key=sizes.__getitem__)
                sizes[folds[name]] += 1

    filled = {fold for name, fold in folds.items() if name in labelled}
    if len(filled) < split.folds or not test:
        raise InputError(
            f"too few patients: {split.folds} folds and a test split each need one with labels, "
            f"and the {len(labelled)} here fill {len(filled)} folds, "
            f"leaving {len(test)} for testing. "
            "Add patients, or lower split.folds."
        )
    return {name: folds.get(name) for name in sorted(patients)}


def folds_in(study: pd.DataFrame) -> int | None:
    """Return how many folds a table has, if every patient outside its test split has one."""
    if "fold" not in study:
        return None
    rows = study[study["split"] != "test"] if "split" in study else study
    folds = rows.groupby("patient_id")["fold"].first()
    return folds.nunique() if folds.notna().all() and folds.nunique() > 1 else None


def _draw_test(candidates: list[str], folds: dict[str, int], count: int) -> set[str]:
    """Take patients without a fold if there are any, and otherwise never the last of a fold."""
    last_of_each = {folds[name]: name for name in candidates if name in folds}.values()
    free = [name for name in candidates if name not in folds]
    return set((free or [name for name in candidates if name not in last_of_each])[: max(count, 0)])
