"""Score a method or a baseline on the test patients, through the code that users run."""

from functools import partial
from typing import Any

import pandas as pd
from PIL.Image import Image

from coxa import layout
from coxa.cohort.case import Case
from coxa.cohort.prepared import Prepared, load_masks
from coxa.cohort.targets import sights
from coxa.evaluation import scoring
from coxa.evaluation.comparisons import summarise
from coxa.evaluation.sweeps import references
from coxa.inference.card import network_checksum
from coxa.inference.network import Network
from coxa.io.files import write_text
from coxa.io.pictures import write_picture
from coxa.io.records import write_records
from coxa.report.overlay import draw_panel, sheet
from coxa.settings.workflow import Settings
from coxa.tracking import Run

_PANELS = 6


def run(settings: Settings, log: Run, name: str) -> None:
    prepared, folder = Prepared(layout.PREPARED), layout.SCORES / name
    if name in settings.methods:  # so that a new network renews the measurer's card
        write_text(folder / "network.sha256", network_checksum(layout.MODELS / name))
    if name in settings.methods_for("adequacy", "slices"):
        predicted = partial(load_masks, layout.MASKS, settings.mask_sources(name))
        rows = list(scoring.classify_cases(Network(layout.MODELS / name), prepared, predicted))
        write_records(folder / layout.ROWS, rows)
        return

    predictor, chosen = _predictor(settings, name, prepared), scoring.scored_cases(prepared.index)
    shown = prepared.index.index[chosen][:: max(chosen.sum() // _PANELS, 1)][:_PANELS]

    def score(case_name: str, row: Any, case: Case) -> tuple[list[scoring.Row], list[Image]]:
        rows: list[scoring.Row] = []
        panels, truth = [], partial(references, row, case)
        for region, sight in sights(case, predictor.sees, predictor.structures):
            prediction = predictor.predict(sight)
            rows += scoring.score_case(predictor, prediction, sight, region, truth)
            if case_name in shown:
                caption = (
                    f"{name} in colour, the reference in white. Row {row['row']} of the study."
                )
                panels.append(_panel(sight, prediction, caption))
        return [{"case": case_name, "patient_id": row["patient_id"]} | own for own in rows], panels

    scored = list(prepared.map(score, chosen, f"Scoring {name}"))
    rows = [row for own, _ in scored for row in own]
    write_records(folder / layout.ROWS, rows)
    if rows:
        panels = [panel for _, own in scored for panel in own]
        write_picture(folder / layout.PICTURE, sheet(panels[:_PANELS]))
        for comparison, group in pd.DataFrame(rows).groupby("comparison"):
            metrics = summarise(group)["metrics"]
            log.log_metrics(
                {str(comparison): {key: value["mean"] for key, value in metrics.items()}}
            )
        log.log_files(folder / layout.PICTURE)


def _panel(case: Case, prediction: scoring.Prediction, caption: str) -> Image:
    true = {f"true {key}": case.masks[key] for key in prediction.masks if key in case.masks}
    return draw_panel(case.image, case.grid, true | prediction.masks, caption)


def _predictor(settings: Settings, name: str, prepared: Prepared) -> scoring.Predictor:
    if name in settings.methods:
        return scoring.network_predictor(Network(layout.MODELS / name))
    if name == "mean_sphere":
        return scoring.mean_sphere_predictor(prepared)
    return scoring.filter_predictor(name, settings.study.ribbon_mm)
