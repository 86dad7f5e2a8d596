"""Score a method or a baseline on the test patients, through the code that users run."""

from functools import partial

import pandas as pd

from coxa import layout
from coxa.cohort.prepared import Prepared, load_masks
from coxa.evaluation import scoring
from coxa.evaluation.comparisons import summarise
from coxa.inference.network import Network
from coxa.io.pictures import write_picture
from coxa.io.records import write_records
from coxa.report.overlay import draw_panel, sheet
from coxa.settings.workflow import Settings
from coxa.tracking import Run

_PANELS = 6


def run(settings: Settings, log: Run, name: str) -> None:
    prepared, folder = Prepared(layout.PREPARED), layout.SCORES / name
    if name in settings.methods_for("adequacy", "slices"):
        predicted = partial(load_masks, layout.MASKS, settings.mask_sources(name))
        rows = list(scoring.classify_cases(Network(layout.MODELS / name), prepared, predicted))
        write_records(folder / layout.ROWS, rows)
        return

    predictor, chosen = _predictor(settings, name, prepared), scoring.scored_cases(prepared.index)
    shown = prepared.index.index[chosen][:: max(chosen.sum() // _PANELS, 1)][:_PANELS]
    rows, panels = [], []
    for case_name, row, case in prepared.cases(chosen, f"Scoring {name}"):
        prediction = predictor.predict(case)
        scores = list(scoring.score_case(predictor, prediction, case))
        rows += [{"case": case_name, "patient_id": row["patient_id"]} | score for score in scores]
        if case_name in shown:
            references = {
                f"true {key}": case.masks[key] for key in prediction.masks if key in case.masks
            }
            caption = f"{name} in colour, the reference in white. Row {row['row']} of the study."
            panels.append(draw_panel(case.image, case.grid, references | prediction.masks, caption))
    write_records(folder / layout.ROWS, rows)
    if rows:
        write_picture(folder / layout.PICTURE, sheet(panels))
        for comparison, group in pd.DataFrame(rows).groupby("comparison"):
            metrics = summarise(group)["metrics"]
            log.log_metrics(
                {str(comparison): {key: value["mean"] for key, value in metrics.items()}}
            )
        log.log_files(folder / layout.PICTURE)


def _predictor(settings: Settings, name: str, prepared: Prepared) -> scoring.Predictor:
    if name in settings.methods:
        return scoring.network_predictor(Network(layout.MODELS / name))
    if name == "mean_sphere":
        return scoring.mean_sphere_predictor(prepared)
    return scoring.filter_predictor(name, settings.study.ribbon_mm)
