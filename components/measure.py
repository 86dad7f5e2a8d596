"""Measure every validation and test scan, by our geometry and by the thesis's."""

import pandas as pd

from coxa import layout
from coxa.cohort.prepared import Prepared
from coxa.evaluation.sweeps import BY_THESIS, geometry_gaps, sweep_row
from coxa.io.pictures import write_picture
from coxa.io.records import write_records
from coxa.measurement.measurer import Examiner
from coxa.report.overlay import draw_panel, sheet
from coxa.settings.workflow import Settings
from coxa.tracking import Run

_PANELS = 6


def run(settings: Settings, log: Run) -> None:
    prepared = Prepared(layout.PREPARED)
    examine = Examiner(layout.MODELS, settings.measurer.segmenters)
    rows = [
        {"case": name, **row, **sweep_row(examine(case.image, case.grid, case.is_calibrated), case)}
        for name, row, case in prepared.cases(prepared.index["role"] != "train", "Measuring")
    ]
    write_records(layout.SWEEPS / layout.ROWS, rows)

    sweeps = pd.DataFrame(rows).set_index("case")
    # The sweeps on which the geometries differ most; frames have only ours.
    shown = [*geometry_gaps(sweeps).index, *sweeps.index[sweeps["role"] == "test"]]
    panels = []
    for name in list(dict.fromkeys(shown))[:_PANELS]:
        case, row = prepared.case(name), sweeps.loc[name]
        seen = examine(case.image, case.grid, case.is_calibrated)
        alphas = {
            "ours": "alpha_deg",
            "thesis's recipe": BY_THESIS + "alpha_deg",
            "truth": "true_alpha_deg",
        }
        values = [
            f"{label} {row[key]:.1f}°" for label, key in alphas.items() if pd.notna(row.get(key))
        ]
        caption = f"Row {row['row']}. {seen.objection or 'Alpha: ' + ', '.join(values)}"
        panels.append(draw_panel(case.image, case.grid, seen.masks, caption, seen.found.sketch))
    write_picture(layout.SWEEPS / layout.PICTURE, sheet(panels))
    log.log_metrics({"scans": len(sweeps), "objections": int(sweeps["objection"].notna().sum())})
    log.log_files(layout.SWEEPS / layout.PICTURE)
