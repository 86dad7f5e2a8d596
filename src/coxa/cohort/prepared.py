"""The prepared study: a file for each case, and an index of them."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from coxa.core.arrays import Mask
from coxa.core.parallel import in_threads
from coxa.core.progress import track
from coxa.io.records import read_records
from coxa.subject.case import Case, pack_masks, unpack_masks

INDEX = "cases.json"


class Prepared:
    """Reads the folder that `prepare_study` writes.

    Attributes:
        index: A row for each case, by its name. `role` is train, validation, calibration or test;
            `fold` is null for the last two; `is_labelled` says whether it has any reference.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.index = read_records(folder / INDEX).set_index("case")

    def case(self, name: str) -> Case:
        return Case.load(self._folder / f"{name}.npz")

    def cases(self, chosen: pd.Series[bool], doing: str) -> Iterator[tuple[str, Any, Case]]:
        """Yield the name, the row and the content of the chosen cases, under a progress bar."""
        for name, row in track(self.index[chosen].iterrows(), doing, int(chosen.sum())):
            yield str(name), row, self.case(str(name))

    def map[Outcome](
        self, work: Callable[[str, Any, Case], Outcome], chosen: pd.Series[bool], doing: str
    ) -> Iterator[Outcome]:
        """Yield `work` of what `cases` gives, in order but on every core."""
        rows = {str(name): row for name, row in self.index[chosen].iterrows()}
        outcomes = in_threads(lambda name: work(name, rows[name], self.case(name)), rows)
        return track(outcomes, doing, len(rows))


def save_masks(folder: Path, name: str, masks: dict[str, Mask]) -> None:
    """Store a case's predicted masks."""
    folder.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(folder / f"{name}.npz", **pack_masks(masks))  # type: ignore[arg-type]


def load_masks(folder: Path, segmenters: dict[str, str], name: str, case: Case) -> dict[str, Mask]:
    """Return a case's predicted masks, given {structure: its segmenter's subfolder}."""
    masks = {}
    for structure, segmenter in segmenters.items():
        with np.load(folder / segmenter / f"{name}.npz") as stored:
            masks[structure] = unpack_masks(stored, case.image.shape)[structure]
    return masks
