"""What reading a scan gives: results with their reasons, and what an overlay shows."""

from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

from coxa.anatomy.head import Sphere
from coxa.core.arrays import Floats, Mask

Status = Literal["ok", "inadequate", "failed"]
Geometry = Literal["robust", "thesis"]


class Reason(NamedTuple):
    """Why something is missing or in doubt: a stable code for programs, and a sentence."""

    code: str
    text: str


def with_reasons[Verdict](result: Verdict, *reasons: Reason) -> Verdict:
    """Return a result that has just these reasons."""
    codes, texts = [own.code for own in reasons], [own.text for own in reasons]
    return replace(result, reasons=texts, reason_codes=codes)  # type: ignore[type-var]


def reasons_of(result: Any) -> list[Reason]:
    return [
        Reason(*pair) for pair in zip_longest(result.reason_codes, result.reasons, fillvalue="")
    ]


@dataclass(frozen=True, eq=False)
class Sketch:
    """What was measured, in probe coordinates.

    Attributes:
        lines: As pairs of points.
        surface: A mesh of a volume's fitted bone.
        notes: Text, and the point that each is about.
        points: The landmarks that the lines pass through, by name.
    """

    lines: tuple[tuple[Floats, Floats], ...] = ()
    head: Sphere | None = None
    surface: Floats | None = None
    notes: tuple[tuple[str, Floats], ...] = ()
    points: dict[str, Floats] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Reading[Verdict]:
    """A scan's results, with a sketch for each and the masks behind them."""

    results: list[Verdict]
    sketches: list[Sketch]
    masks: dict[str, Mask]
