"""One verdict on a hip, from all its standard frames or sweeps."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import median
from typing import Any

from coxa.anatomy.graf import MATURE_DAYS, Age, graf_type, types_between
from coxa.measurement.findings import DECENTRED
from coxa.measurement.result import INTERVALS, Result

_OTHERS = ("adequacy", "plane_alpha_deg", "plane_beta_deg", "plane_fhc_percent")
_MAX_SPREAD_DEG = 8.0  # the middle half of one hip's standard frames agree better than this


@dataclass(frozen=True)
class Summary(Result):
    """The medians of the measured `frames`, whose errors are alike: intervals are not narrowed."""

    frames: list[int] = field(default_factory=list)


def summarise(
    results: Sequence[Result], age_days: float | None = None, mature_days: float = MATURE_DAYS
) -> Summary:
    """Summarise one hip by the medians of all its measured frames.

    No frame's evidence of dysplasia is outvoted: a frame of a worse type makes the summary
    borderline, and a decentred one leaves it no type better than D.
    """
    age = Age(age_days, mature_days)
    standard = [result for result in results if result.status == "ok"]
    if not standard:
        closest = max(results, key=lambda result: result.adequacy or 0, default=Result())
        reasons = ["no frame or sweep can be measured"] * (len(results) != 1) + closest.reasons
        return Summary(None, closest.status, reasons, adequacy=closest.adequacy)

    values, frames = _medians(standard), sorted(result.frame or 0 for result in standard)
    alphas = sorted(result.alpha_deg for result in standard if result.alpha_deg is not None)
    decentred, notes = _centring(standard)
    quartile = (len(alphas) - 1) // 4
    if alphas[-1 - quartile] - alphas[quartile] > _MAX_SPREAD_DEG:
        notes.insert(0, f"alpha runs from {alphas[0]:.0f}° to {alphas[-1]:.0f}°; is it one hip?")
        kept = {"adequacy": values.get("adequacy"), "decentred": decentred, "frames": frames}
        return Summary(None, "inadequate", notes, **kept)  # type: ignore[arg-type]

    shared = set.intersection(*(set(result.reasons) for result in standard)) - {DECENTRED}
    reasons = [text for text in standard[0].reasons if text in shared and "borderline" not in text]
    is_suspect = bool(notes)
    name = graf_type(values["alpha_deg"], values.get("beta_deg"), age, is_suspect)
    summary = Summary(
        None, "ok", notes + reasons, **values, graf_type=name, decentred=decentred, frames=frames
    )
    low, high = summary.alpha_ci95_deg or (values["alpha_deg"],) * 2
    betas = summary.beta_ci95_deg or (summary.beta_deg,)
    by_interval = types_between((low, high), betas, age, is_suspect)
    types = types_between((min(low, alphas[0]), high), betas, age, is_suspect)
    if name is None or len(types) == 1:
        return summary
    cause = "the intervals"
    if types != by_interval:
        cause = f"single frames, down to an alpha of {int(alphas[0])}°,"
    reason = f"borderline: {cause} allow Graf {' or '.join(types)}"
    return replace(summary, borderline=types, reasons=[reason, *summary.reasons])


def _medians(results: Sequence[Result]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name in (*INTERVALS, *INTERVALS.values(), *_OTHERS):
        if known := [value for result in results if (value := getattr(result, name)) is not None]:
            is_interval = name in INTERVALS.values()
            values[name] = (
                tuple(map(median, zip(*known, strict=True))) if is_interval else median(known)
            )
    return values


def _centring(results: Sequence[Result]) -> tuple[bool | None, list[str]]:
    """Return whether the head is decentred, and a reason if any frame says so."""
    count = sum(bool(result.decentred) or result.graf_type is None for result in results)
    if count == 0:
        return (False if any(result.decentred is False for result in results) else None), []
    if 2 * count >= len(results):
        return True, [DECENTRED]
    return None, [f"the femoral head is decentred in {count} of {len(results)} frames; check them"]
