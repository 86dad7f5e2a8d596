"""Making a method's samples from the prepared cases."""

import math
import tempfile
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from coxa.cohort.prepared import Prepared
from coxa.cohort.samples import Samples
from coxa.core.arrays import Array, Floats, Mask
from coxa.core.errors import InputError
from coxa.inference.inputs import network_input
from coxa.inference.resampler import Resampler
from coxa.settings.method import Method
from coxa.subject.case import Case
from coxa.subject.protocol import Subject

PredictedMasks = Callable[[str, Case], dict[str, Mask]]

_SHOWN_SHARE = 0.5  # of a structure's usual area in a slice


def write_samples(
    folder: Path,
    prepared: Prepared,
    subject: Subject,
    method: Method,
    seed: int,
    predicted: PredictedMasks = lambda name, case: {},
    needed: Collection[str] = (),
) -> None:
    """Store the samples of every case in the folds, holding few cases in memory.

    Args:
        needed: The structures that must have labels. Others may go unlearnt.

    Raises:
        InputError: Some fold has no labels of the kind that the method learns.
    """
    folder.mkdir(parents=True, exist_ok=True)
    rows, work = [], partial(_samples, subject, method, predicted, seed)
    with tempfile.TemporaryFile(dir=folder) as spool:
        for own in prepared.map(work, _usable(prepared.index, method, seed), "Sampling"):
            for pictures, *rest in own:
                spool.write(pictures.tobytes())
                rows.append(rest)
        values, known, folds = (np.array([row[part] for row in rows]) for part in range(3))
        is_needed = [name in needed for name in method.structures] or [False] * method.outputs
        lacks_fold = method.task != "pretrain" and set(prepared.index["fold"].dropna()) - set(folds)
        if not rows or lacks_fold or not known[:, is_needed].any(axis=0).all():
            wanted = {
                "segment": f"masks of {' and '.join(needed or method.structures)}",
                "adequacy": "adequacy labels",
            }
            raise InputError(
                f"some fold lacks {wanted.get(method.task, 'a labelled femoral head')}, which "
                f"{folder.name} needs. Add labels, or remove that method from params.yaml."
            )
        spool.flush()
        spooled = np.memmap(spool, np.uint8, "r", shape=(len(rows), *pictures.shape))
        Samples(spooled, values, known, folds).save(folder)


def _usable(index: pd.DataFrame, method: Method, seed: int) -> pd.Series[bool]:
    if method.task == "pretrain":
        return index["role"] == "train"
    usable = index["adequacy"].notna() if method.task == "adequacy" else index["is_labelled"]
    usable = usable & index["role"].isin(["train", "validation"])
    for _, patients in index[usable & (index["role"] == "train")].groupby("fold")["patient_id"]:
        drawn = np.random.default_rng(seed).permutation(patients.unique())
        usable &= ~index["patient_id"].isin(drawn[math.ceil(method.label_share * len(drawn)) :])
    return usable


def _samples(
    subject: Subject,
    method: Method,
    predicted: PredictedMasks,
    seed: int,
    name: str,
    row: Any,
    whole: Case,
) -> list[tuple[Array, Floats, Mask, int]]:
    rng, is_dense = np.random.default_rng([seed, *name.encode()]), method.task == "segment"
    samples: list[tuple[Array, Floats, Mask, int]] = []
    for _, case in subject.crops(
        whole, method.sees, method.structures, method.size, is_training=True
    ):
        resampler = Resampler(case.image.shape, case.affine, method.size)
        inputs = network_input(resampler, method.channels, case.image, predicted(name, case))
        for sample, target, known in _targets(subject, method, resampler, case, row, rng):
            pictures = np.concatenate([inputs[sample], target]) if is_dense else inputs[sample]
            values = np.zeros(len(known), np.float32) if is_dense else target.astype(np.float32)
            as_bytes = (pictures.clip(0, 1) * 255 + 0.5).astype(np.uint8)
            samples.append((as_bytes, values, known, int(row["fold"])))
    return samples


def adequate_slices(case: Case, structures: Collection[str]) -> Mask:
    """Return which slices show all these structures well: the three-slice network's truth."""
    shown = np.ones(len(case.image), bool)
    for name in structures:
        areas = np.count_nonzero(case.masks[name], axis=(1, 2))
        shown &= areas > _SHOWN_SHARE * areas.max()
    return shown


def _targets(
    subject: Subject,
    method: Method,
    resampler: Resampler,
    case: Case,
    row: Any,
    rng: np.random.Generator,
) -> Iterator[tuple[int, Floats, Mask]]:
    """Yield the chosen samples of one case, each with its target and which outputs are known."""
    all_known = np.ones(method.outputs, bool)
    match method.task:
        case "segment":
            known = np.array([name in case.masks for name in method.structures])
            blank = np.zeros(case.image.shape, bool)
            masks = np.stack([case.masks.get(name, blank) for name in method.structures])
            targets = resampler.to_network(masks).reshape(len(masks), -1, *resampler.size)
            shows = targets.reshape(*targets.shape[:2], -1).max(axis=(0, 2)) > 0
            for sample in _choose(rng, shows, method.slices, 0.8) if known.any() else ():
                yield sample, targets[:, sample], known
        case "pretrain":
            yield 0, np.zeros(1), all_known
        case "sphere" if case.sphere is not None:
            yield 0, resampler.encode(case.sphere), all_known
        case "adequacy" if not (row["adequacy"] == "maybe" and method.maybe == "ignore"):
            yield 0, np.array([row["adequacy"] == "yes"]), all_known
        case "slices" if set(subject.PARTS) <= set(case.masks):
            is_adequate = adequate_slices(case, subject.PARTS)
            for sample in _choose(rng, is_adequate, method.slices, 0.5):
                yield sample, is_adequate[sample, None].astype(float), all_known


def _choose(rng: np.random.Generator, is_positive: Mask, count: int, share: float) -> list[int]:
    """Draw slices, of which about `share` are positive."""
    positives, negatives = int(is_positive.sum()), int((~is_positive).sum())
    weights = np.where(is_positive, share / max(positives, 1), (1 - share) / max(negatives, 1))
    count = min(count, len(weights))
    return rng.choice(len(weights), count, replace=False, p=weights / weights.sum()).tolist()
