"""Making a method's samples from the prepared cases."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from coxa.cohort.case import Case
from coxa.cohort.prepared import Prepared
from coxa.cohort.samples import Samples
from coxa.core.arrays import Array, Floats, Mask
from coxa.core.structures import FEMORAL_HEAD, PELVIS
from coxa.errors import InputError
from coxa.inference.canvas import Canvas
from coxa.inference.inputs import network_input
from coxa.settings.method import Method

PredictedMasks = Callable[[str, Case], dict[str, Mask]]

_SHOWN_SHARE = 0.5  # of a structure's usual area in a slice


def write_samples(
    folder: Path, prepared: Prepared, method: Method, predicted: PredictedMasks, seed: int
) -> None:
    """Store the samples of every case outside the test split, holding one case in memory.

    Raises:
        InputError: Some fold has no labels of the kind that the method learns.
    """
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    with tempfile.TemporaryFile(dir=folder) as spool:
        for pictures, *rest in _samples(prepared, method, predicted, np.random.default_rng(seed)):
            spool.write(pictures.tobytes())
            rows.append(rest)
        values, known, folds = (np.array([row[part] for row in rows]) for part in range(3))
        if len(set(folds)) < prepared.index["fold"].nunique() or not known.any(axis=0).all():
            wanted = {
                "segment": f"masks of {' and '.join(method.structures)}",
                "adequacy": "adequacy labels",
            }
            raise InputError(
                f"some fold lacks {wanted.get(method.task, 'a labelled femoral head')}, which "
                f"{folder.name} needs. Add labels, or remove that method from params.yaml."
            )
        spool.flush()
        spooled = np.memmap(spool, np.uint8, "r", shape=(len(rows), *pictures.shape))
        Samples(spooled, values, known, folds).save(folder)


def _samples(
    prepared: Prepared, method: Method, predicted: PredictedMasks, rng: np.random.Generator
) -> Iterator[tuple[Array, Floats, Mask, int]]:
    index, is_dense = prepared.index, method.task == "segment"
    usable = index["adequacy"].notna() if method.task == "adequacy" else index["is_labelled"]
    for name, row, case in prepared.cases(usable & (index["role"] != "test"), "Sampling"):
        canvas = Canvas(case.image.shape, case.grid, method.size)
        inputs = network_input(canvas, method.channels, case.image, predicted(name, case))
        for sample, target, known in _targets(method, canvas, case, row, rng):
            pictures = np.concatenate([inputs[sample], target]) if is_dense else inputs[sample]
            values = np.zeros(len(known), np.float32) if is_dense else target.astype(np.float32)
            yield (
                (pictures.clip(0, 1) * 255 + 0.5).astype(np.uint8),
                values,
                known,
                int(row["fold"]),
            )


def adequate_slices(case: Case) -> Mask:
    """Return which slices show both the bone and the head well: the three-slice network's truth."""
    shown = np.ones(len(case.image), bool)
    for name in (PELVIS, FEMORAL_HEAD):
        areas = np.count_nonzero(case.masks[name], axis=(1, 2))
        shown &= areas > _SHOWN_SHARE * areas.max()
    return shown


def _targets(
    method: Method, canvas: Canvas, case: Case, row: Any, rng: np.random.Generator
) -> Iterator[tuple[int, Floats, Mask]]:
    """Yield the chosen samples of one case, each with its target and which outputs are known."""
    all_known = np.ones(method.outputs, bool)
    match method.task:
        case "segment":
            known = np.array([name in case.masks for name in method.structures])
            blank = np.zeros(case.image.shape, bool)
            masks = np.stack([case.masks.get(name, blank) for name in method.structures])
            targets = canvas.shrink(masks).reshape(len(masks), -1, *canvas.size)
            shows = targets.reshape(*targets.shape[:2], -1).max(axis=(0, 2)) > 0
            for sample in _choose(rng, shows, method.slices, 0.8) if known.any() else ():
                yield sample, targets[:, sample], known
        case "sphere" if case.sphere is not None:
            yield 0, canvas.encode(case.sphere), all_known
        case "adequacy" if not (row["adequacy"] == "maybe" and method.maybe == "ignore"):
            yield 0, np.array([row["adequacy"] == "yes"]), all_known
        case "slices" if {PELVIS, FEMORAL_HEAD} <= set(case.masks):
            is_adequate = adequate_slices(case)
            for sample in _choose(rng, is_adequate, method.slices, 0.5):
                yield sample, is_adequate[sample, None].astype(float), all_known


def _choose(rng: np.random.Generator, is_positive: Mask, count: int, share: float) -> list[int]:
    """Draw slices, of which about `share` are positive."""
    weights = np.where(
        is_positive, share / max(is_positive.sum(), 1), (1 - share) / max((~is_positive).sum(), 1)
    )
    count = min(count, len(weights))
    return rng.choice(len(weights), count, replace=False, p=weights / weights.sum()).tolist()
