"""Measure every held-out scan: hips by our geometry and the thesis's, or legs."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from PIL.Image import Image

from coxa import layout
from coxa.cohort.case import Case
from coxa.cohort.prepared import Prepared
from coxa.evaluation import sweeps
from coxa.io.pictures import write_picture
from coxa.io.records import write_records
from coxa.measurement.examiner import Examiner
from coxa.measurement.leg_reader import NOT_A_LEG, LegFinder
from coxa.measurement.legs import read_skeletons
from coxa.report.overlay import draw_panel, draw_reading, sheet
from coxa.settings.workflow import Settings
from coxa.tracking import Run

_PANELS = 6
Measure = Callable[[Case], dict[str, Any]]
Draw = Callable[[Case, Any], Image]


def run(settings: Settings, log: Run) -> None:
    prepared = Prepared(layout.PREPARED)
    measure, draw = (_legs if settings.study.subject == "legs" else _hips)(settings)

    def row_of(name: str, row: Any, case: Case) -> dict[str, Any]:
        return {"case": name, **row, **sweeps.references(row, case), **measure(case)}

    rows = list(prepared.map(row_of, prepared.index["role"] != "train", "Measuring"))
    write_records(layout.SWEEPS / layout.ROWS, rows)

    table = pd.DataFrame(rows).set_index("case")
    # The sweeps on which the geometries differ most; frames and legs have only ours.
    test = table[table["role"] == "test"].drop_duplicates("patient_id")
    shown = list(dict.fromkeys([*sweeps.geometry_gaps(table).index, *test.index]))[:_PANELS]
    picture = sheet([draw(prepared.case(name), table.loc[name]) for name in shown])
    write_picture(layout.SWEEPS / layout.PICTURE, picture)
    log.log_metrics({"scans": len(table), "objections": int(table["objection"].notna().sum())})
    log.log_files(layout.SWEEPS / layout.PICTURE)


def _hips(settings: Settings) -> tuple[Measure, Draw]:
    examine = Examiner(layout.MODELS, settings.measurer.segmenters)
    alphas = {"ours": "", "thesis's recipe": sweeps.BY_THESIS, "reference": "true_"}

    def draw(case: Case, row: Any) -> Image:
        seen = examine(case.image, case.grid, case.is_calibrated)
        values = {label: row[prefix + "alpha_deg"] for label, prefix in alphas.items()}
        text = ", ".join(f"{label} {at:.1f}°" for label, at in values.items() if pd.notna(at))
        caption = f"Row {row['row']}. {seen.objection or 'Alpha: ' + text}"
        return draw_panel(case.image, case.grid, seen.masks, caption, seen.found.sketch)

    return lambda case: sweeps.hip_row(
        examine(case.image, case.grid, case.is_calibrated), case
    ), draw


def _legs(settings: Settings) -> tuple[Measure, Draw]:
    find = LegFinder(layout.MODELS, settings.measurer.segmenters)

    def draw(case: Case, row: Any) -> Image:
        scan, skeletons = case.as_scan(), find(case.image, case.grid).skeletons
        return draw_reading(scan, read_skeletons(scan, skeletons, {}, NOT_A_LEG))

    return lambda case: sweeps.leg_row(find(case.image, case.grid).skeletons, case), draw
