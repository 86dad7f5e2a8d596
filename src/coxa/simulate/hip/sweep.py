"""One simulated scan of a hip, and how adequate it is to be."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from numpy.random import Generator

from coxa.core.arrays import Floats, Mask
from coxa.core.scan import Scan
from coxa.settings.cohort import Cohort

_SEVERITY = {"yes": (0.0, 0.0), "maybe": (0.0, 0.25), "no": (0.45, 1.0)}


@dataclass(frozen=True, eq=False)
class Sweep:
    """A scan, with its labels and its row of the study table. Points are in millimetres."""

    scan: Scan
    labels: dict[str, Mask]
    head_points: Floats
    row: dict[str, Any]
    landmarks: dict[str, Floats] = field(default_factory=dict)


def verdicts(rng: Generator, cohort: Cohort) -> Iterator[tuple[str, float]]:
    """Yield the adequacy of each of an exam's sweeps, and the severity of its fault."""
    shares = [1 - cohort.doubtful - cohort.inadequate, cohort.doubtful, cohort.inadequate]
    for _ in range(cohort.sweeps):
        adequacy = str(rng.choice(list(_SEVERITY), p=shares))
        yield adequacy, rng.uniform(*_SEVERITY[adequacy])
