"""One verdict on a hip, from all its standard frames or sweeps."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from statistics import median
from typing import Any

from coxa.core.scan import Scan
from coxa.hip.result import INTERVALS, Result
from coxa.hip.verdict import BORDERLINE, DECENTRED, classified
from coxa.subject.age import MATURE_DAYS, Age
from coxa.subject.reading import Reason, reasons_of, with_reasons

_OTHERS = ("adequacy", "plane_alpha_deg", "plane_beta_deg", "plane_fhc_percent")
_NONE_USABLE = Reason("no_usable_frame", "no frame or sweep can be measured")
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
    standard = [result for result in results if result.status == "ok"]
    if not standard:
        closest = max(results, key=lambda result: result.adequacy or 0, default=Result())
        reasons = [_NONE_USABLE] * (len(results) != 1) + reasons_of(closest)
        summary = Summary(None, closest.status, adequacy=closest.adequacy)
        if dislocation := _dislocation(results):
            summary = replace(
                summary, decentred=True, dislocation=dislocation, graf_type=dislocation
            )
            reasons = list(dict.fromkeys([DECENTRED, *reasons]))
        return with_reasons(summary, *reasons)

    values, frames = _medians(standard), sorted(result.frame or 0 for result in standard)
    alphas = sorted(result.alpha_deg for result in standard if result.alpha_deg is not None)
    decentred, doubts = _centring([own for own in results if own.status == "ok" or own.dislocation])
    summary = Summary(adequacy=values.get("adequacy"), decentred=decentred, frames=frames)
    summary = replace(summary, dislocation=_dislocation(results) if decentred else None)
    quartile = (len(alphas) - 1) // 4
    if alphas[-1 - quartile] - alphas[quartile] > _MAX_SPREAD_DEG:
        spread = f"alpha runs from {alphas[0]:.0f}° to {alphas[-1]:.0f}°; is it one hip?"
        summary = replace(summary, status="inadequate")
        return with_reasons(summary, Reason("inconsistent_frames", spread), *doubts)

    shared = [
        own
        for own in reasons_of(standard[0])
        if own.code not in (DECENTRED.code, BORDERLINE)
        and all(own in reasons_of(result) for result in standard)
    ]
    summary = with_reasons(replace(summary, status="ok", **values), *doubts, *shared)
    return classified(summary, Age(age_days, mature_days), bool(doubts), alphas[0])


def describe(scan: Scan, results: list[Result], age: Age, is_cine: bool) -> dict[str, Any]:
    """Return a cine's summary; nothing for a volume or for unrelated stills.

    A dual screen may show two hips, so each pane is summarised, and `summary` is the worse one.
    """
    if scan.kind != "frames" or not (is_cine or scan.frame_time_ms is not None):
        return {}
    by_pane = [[own for own in results if own.pane == pane] for pane in (0, 1)]
    if 2 * len(by_pane[0]) <= len(scan.array) or not by_pane[1]:
        return {"summary": asdict(summarise(results, age.days, age.mature_days))}
    panes = [
        replace(summarise(own, age.days, age.mature_days), pane=pane)
        for pane, own in enumerate(by_pane)
    ]
    worse = min(panes, key=lambda own: (not own.decentred, own.alpha_deg or 0))
    return {"summary": asdict(worse), "pane_summaries": [asdict(own) for own in panes]}


def _dislocation(results: Sequence[Result]) -> str | None:
    types = {result.dislocation for result in results if result.dislocation}
    told = types - {"III/IV"}
    return told.pop() if len(told) == 1 else "III/IV" if types else None


def _medians(results: Sequence[Result]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name in (*INTERVALS, *INTERVALS.values(), *_OTHERS):
        if known := [value for result in results if (value := getattr(result, name)) is not None]:
            is_interval = name in INTERVALS.values()
            values[name] = (
                tuple(map(median, zip(*known, strict=True))) if is_interval else median(known)
            )
    return values


def _centring(results: Sequence[Result]) -> tuple[bool | None, list[Reason]]:
    """Return whether the head is decentred, and a reason if any frame says so."""
    count = sum(bool(result.decentred) or result.graf_type is None for result in results)
    if count == 0:
        return (False if any(result.decentred is False for result in results) else None), []
    if 2 * count >= len(results):
        return True, [DECENTRED]
    text = f"the femoral head is decentred in {count} of {len(results)} frames; check them"
    return None, [Reason("partly_decentred", text)]
