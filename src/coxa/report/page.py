"""The report of a pipeline run: one HTML file that needs no other."""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from coxa.evaluation.outcome import Outcome
from coxa.report import paper
from coxa.report.adequacy_chapter import adequacy_chapter
from coxa.report.blocks import cell, render
from coxa.report.intervals_chapter import intervals_chapter
from coxa.report.measurements_chapter import measurements_chapter
from coxa.report.methods_chapter import method_chapters
from coxa.report.training_chapter import training_chapter
from coxa.report.worst_chapter import DECLINED, LARGEST, WRONG_TYPES, worst_chapter

__loads__ = ("report/templates/*",)


class Tile(NamedTuple):
    figure: str
    label: str
    leads_to: str | None = None  # a chapter's or a table's title


def render_report(outcome: Outcome, run_name: str) -> str:
    headlines = outcome.headlines()
    chapters = [worst_chapter(outcome), measurements_chapter(outcome)]
    if any(measure.interval for measure in outcome.measures.values()):
        chapters.append(intervals_chapter(outcome))
    if quotes_thesis := set(paper.MEASURES) <= set(outcome.measures):
        chapters.append(adequacy_chapter(outcome))
    return render(
        "coxa.report",
        "report.html",
        run_name=run_name,
        written=time.strftime("%Y-%m-%d %H:%M %Z"),
        quotes_thesis=quotes_thesis,
        headlines=headlines,
        command=outcome.settings.subject.COMMAND,
        tile_rows=[list(_delivered(outcome)), list(_further(outcome, headlines))],
        chapters=[*chapters, *method_chapters(outcome), training_chapter(outcome)],
    )


def _delivered(outcome: Outcome) -> Iterator[Tile]:
    delivery = outcome.delivery
    own, measure, scored = delivery.headline(), delivery.measure, len(delivery.by_error)
    doubted = f", {own['answered_inadequate']} of them not adequate" * bool(
        own["answered_inadequate"]
    )
    yield Tile(
        cell(own["mae"]) + measure.unit * bool(scored),
        f"{measure.title}: mean error on the {own['answered']} scans that it answers{doubted}",
        LARGEST,
    )
    share = "–" if own["declined_share"] is None else f"{own['declined_share']:.0%}"
    yield Tile(share, f"declined: {own['declined']} of {own['adequate']} adequate scans", DECLINED)
    unanswered = own["abnormal_unanswered"]
    misread = own["abnormal_missed"] - unanswered
    yield Tile(
        f"{own['abnormal_missed']} of {own['abnormal']}",
        f"{measure.abnormal} missed: {misread} read as normal, {unanswered} never answered",
        DECLINED if unanswered and not misread else WRONG_TYPES,
    )
    yield Tile(
        f"{len(delivery.wrongly_classed)} of {scored}", "answers of the wrong type", WRONG_TYPES
    )


def _further(outcome: Outcome, headlines: dict[str, Any]) -> Iterator[Tile]:
    figures = {}
    for name, measure in outcome.measures.items():
        if not measure.is_headline:
            continue
        if name != outcome.main_measure:
            figures[f"mean error, {measure.label}"] = headlines["accepted"][name]["mae"]
        figures[f"test-retest ICC, {measure.title}"] = headlines["accepted"][name]["icc"]
    for structure, name in outcome.settings.measurer.segmenters.items():
        scores = headlines["methods"].get(name, {}).get(structure, {})
        figures[f"Dice, {structure.replace('_', ' ')}"] = scores.get("dice")
    figures["adequacy AUC"] = headlines["adequacy_auc"][outcome.adequacy.chosen]
    return (Tile(cell(value, 3), label) for label, value in figures.items() if value is not None)
