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

    test = set(given.index[given["split"] == "test"])
    if not test:
        # Each group gives its share, so that the test split is never without labels.
        for group in (labelled, set(patients) - labelled):
            free = [name for name in patients if name in group and pd.isna(given.at[name, "split"])]
            # A table that gives a fold to all has not set any patient aside yet.
            free = [name for name in free if pd.isna(given.at[name, "fold"])] or free
            count = max(round(split.test_share * len(group)), group is labelled)
            test |= set(free[: min(count, max(len(group) - split.folds * (group is labelled), 0))])

    given_folds = given["fold"].drop(list(test)).dropna()
    numbers = sorted(given["fold"].dropna().unique())
    if len(numbers) > split.folds:
        raise InputError(f"the table has {len(numbers)} folds, and split.folds is {split.folds}.")
    is_from_zero = max(numbers, default=0) < split.folds
    folds = {
        name: int(fold) if is_from_zero else numbers.index(fold)
        for name, fold in given_folds.items()
    }
    for name in sorted(patients, key=lambda name: name not in labelled):
        if name not in test and name not in folds:
            sizes = Counter(
                fold for other, fold in folds.items() if (other in labelled) == (name in labelled)
            )
            folds[name] = min(range(split.folds), key=sizes.__getitem__)

    filled = {fold for name, fold in folds.items() if name in labelled}
    if len(filled) < split.folds or not test:
        raise InputError(
            f"too few patients: {split.folds} folds and a test split each need one with labels, "
            f"and the {len(labelled)} here fill {len(filled)} folds, "
            f"leaving {len(test)} for testing. "
            "Add patients, or lower split.folds."
        )
    return {name: folds.get(name) for name in sorted(patients)}
