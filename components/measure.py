"""Measure every held-out scan, whether it is adequate or not."""

from typing import Any

import pandas as pd

from coxa.cohort.prepared import Prepared
from coxa.core import layout
from coxa.evaluation.measurements import geometry_gaps
from coxa.evaluation.references import references
from coxa.io.pictures import write_picture
from coxa.io.records import write_records
from coxa.overlay.panel import sheet
from coxa.settings.workflow import Settings
from coxa.subject.card import MeasurerCard
from coxa.subject.case import Case
from coxa.tracking.tracker import Run
from coxa.workspace.gpu import infer_on_gpu

_PANELS = 6


def run(settings: Settings, log: Run) -> None:
    prepared, subject = Prepared(layout.PREPARED), settings.subject
    infer_on_gpu(settings.hardware, settings.measurer.segmenters.values())
    card = MeasurerCard(kind=settings.study.kind, segmenters=settings.measurer.segmenters)
    evaluator = subject.Evaluator(layout.MODELS, card)

    def row_of(name: str, row: Any, case: Case) -> dict[str, Any]:
        return {"case": name, **row, **references(subject, row, case), **evaluator.row(case)}

    rows = list(prepared.map(row_of, prepared.index["role"] != "train", "Measuring"))
    write_records(layout.MEASUREMENTS / layout.ROWS, rows)

    table = pd.DataFrame(rows).set_index("case")
    # First the scans on which the geometries differ most, where there are two.
    gaps = geometry_gaps(table, next(iter(subject.MEASURES)))
    test = table[table["role"] == "test"].drop_duplicates("patient_id")
    shown = list(dict.fromkeys([*gaps.index, *test.index]))[:_PANELS]
    picture = sheet([evaluator.draw(prepared.case(name), table.loc[name]) for name in shown])
    write_picture(layout.MEASUREMENTS / layout.PICTURE, picture)
    log.log_metrics({"scans": len(table), "objections": int(table["objection"].notna().sum())})
    log.log_files(layout.MEASUREMENTS / layout.PICTURE)
