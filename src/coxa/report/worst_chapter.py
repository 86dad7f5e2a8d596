"""The report's chapter on the scans that the measurer gets wrong or declines."""

from functools import cache
from typing import Any

import pandas as pd
from PIL.Image import Image

from coxa.cohort.prepared import Prepared
from coxa.core import layout
from coxa.evaluation.outcome import Outcome
from coxa.overlay.panel import sheet
from coxa.report.blocks import Chapter, Figure, Table, cell
from coxa.subject.card import MEASURER_CARD, MeasurerCard

LARGEST, WRONG_TYPES, DECLINED = "The largest errors", "Wrong types", "Declined adequate scans"

_PICTURED, _LISTED = 4, 100


def worst_chapter(outcome: Outcome) -> Chapter:
    delivery, prepared = outcome.delivery, Prepared(layout.PREPARED)
    card = MeasurerCard.read(layout.MODELS / MEASURER_CARD)
    evaluator = outcome.settings.subject.Evaluator(layout.MODELS, card)

    @cache  # drawing runs the networks, and a large error is often a wrong type too
    def panel(name: str) -> Image:
        row = delivery.scans.loc[name]
        return evaluator.draw(prepared.case(name), row, _caption(outcome, row))

    chapter = Chapter(
        "Worst cases",
        f"A scan is named by its row of the study table. A type here is that of "
        f"{delivery.measure.label} alone.",
    )
    groups = {
        LARGEST: delivery.by_error.head(_PICTURED),
        WRONG_TYPES: delivery.wrongly_classed,
        DECLINED: delivery.declined,
    }
    for title, scans in groups.items():
        listed = scans.head(_LISTED)
        note = f"The first {_LISTED} of {len(scans)}; reports/sweeps.csv has all." * (
            len(scans) > _LISTED
        )
        headings = ["Row", "Patient", "Side", "Labelled", "Reference", "Its type"]
        if title == DECLINED:
            headings += ["Score", "Why"]
            rows = [
                [*_named(outcome, row), row["score"], _why(row)] for _, row in listed.iterrows()
            ]
        else:
            headings += ["Measured", "Its type", "Error"]
            rows = [
                [
                    *_named(outcome, row),
                    row["value"],
                    delivery.measure.band(row["value"]),
                    row["error"],
                ]
                for _, row in listed.iterrows()
            ]
        chapter.blocks.append(Table(title, headings, rows, note if rows else "There are none."))
        panels = [panel(name) for name in scans.index[:_PICTURED]]
        if panels:
            first = f"the first {len(panels)}" if len(scans) > len(panels) else "as measured"
            chapter.blocks.append(Figure(f"{title}: {first}", sheet(panels), is_photo=True))
    return chapter


def _named(outcome: Outcome, row: pd.Series[Any]) -> list[Any]:
    label = {"yes": "adequate", "maybe": "doubtful", "no": "inadequate"}.get(row["adequacy"])
    band = outcome.delivery.measure.band(row["reference"])
    return [row["row"], row["patient_id"], row["side"], label, row["reference"], band]


def _why(row: pd.Series[Any]) -> str:
    if pd.notna(row["objection"]):
        return row["objection"]
    weakest = row.get("weakest_criterion")
    return "under the threshold" + (
        f"; weakest: {weakest.replace('_', ' ')}" if pd.notna(weakest) else ""
    )


def _caption(outcome: Outcome, row: pd.Series[Any]) -> str:
    unit = outcome.delivery.measure.unit
    verdict = f"{cell(row['value'], 1)}{unit}" if row["is_answered"] else f"declined, {_why(row)}"
    reference = f"{cell(row['reference'], 1)}{unit}"
    return f"Row {row['row']}, {cell(row['side'])}: {verdict}. Reference: {reference}."
