"""One verdict on a cine, from its best standard frames."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from coxa.anatomy.graf import MATURE_DAYS, Age, graf_type
from coxa.measurement.intervals import with_borderline
from coxa.measurement.result import INTERVALS, Result

_OTHERS = ("adequacy", "plane_alpha_deg", "plane_beta_deg", "plane_fhc_percent")
_BEST = 5
_MOST_SPREAD_DEG = 8.0  # frames of one hip in its standard plane agree better than this


@dataclass(frozen=True)
class Summary(Result):
    """The medians of the chosen `frames`. Their errors are alike, so intervals are not narrowed."""

    frames: list[int] = field(default_factory=list)


def summarise(
    results: Sequence[Result], age_days: float | None = None, mature_days: float = MATURE_DAYS
) -> Summary:
    """Summarise the frames of one hip by the five that score best as standard planes."""
    age = Age(age_days, mature_days)
    measured = [result for result in results if result.status == "ok"]
    best = sorted(measured, key=lambda result: -(result.adequacy or 0))[:_BEST]
    if not best:
        closest = max(results, key=lambda result: result.adequacy or 0, default=Result())
        reasons = ["no frame or sweep can be measured"] * (len(results) != 1) + closest.reasons
        return Summary(None, closest.status, reasons, adequacy=closest.adequacy)

    frames = sorted(result.frame or 0 for result in best)
    alphas = [result.alpha_deg for result in best if result.alpha_deg is not None]
    if (spread := max(alphas) - min(alphas)) > _MOST_SPREAD_DEG:
        reason = f"alpha differs by {spread:.0f}° among the best; are they of one hip?"
        return Summary(None, "inadequate", [reason], adequacy=best[0].adequacy, frames=frames)

    values: dict = {}
    for name in (*INTERVALS, *INTERVALS.values(), *_OTHERS):
        if known := [value for result in best if (value := getattr(result, name)) is not None]:
            is_interval = name in INTERVALS.values()
            values[name] = (
                tuple(map(median, zip(*known, strict=True))) if is_interval else median(known)
            )
    shared = set.intersection(*(set(result.reasons) for result in best))
    reasons = [text for text in best[0].reasons if text in shared and "borderline" not in text]
    if untyped := next((result for result in best if result.graf_type is None), None):
        return Summary(None, "ok", untyped.reasons, **values, frames=frames)  # it is decentred

    name = graf_type(values["alpha_deg"], values.get("beta_deg"), age)
    summary = Summary(None, "ok", reasons, **values, graf_type=name, frames=frames)
    return with_borderline(summary, age)
