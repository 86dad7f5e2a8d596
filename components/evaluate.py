"""Score a method or a baseline on the test patients, through the code that users run."""

from functools import partial
from typing import Any

import pandas as pd
from PIL.Image import Image

from coxa.cohort.prepared import Prepared, load_masks
from coxa.core import layout
from coxa.evaluation import scoring
from coxa.evaluation.comparisons import summarise
from coxa.evaluation.references import references
from coxa.inference.card import network_checksum
from coxa.inference.network import Network
from coxa.io.files import write_text
from coxa.io.pictures import write_picture
from coxa.io.records import write_records
from coxa.overlay.panel import sheet
from coxa.settings.workflow import Settings
from coxa.subject.case import Case
from coxa.subject.prediction import Row
from coxa.tracking.tracker import Run
from coxa.workspace.gpu import infer_on_gpu

_PANELS = 6


def run(settings: Settings, log: Run, name: str) -> None:
    prepared, folder = Prepared(layout.PREPARED), layout.SCORES / name
    subject = settings.subject
    if name in settings.methods:  # so that a new network renews the measurer's card
        write_text(folder / "network.sha256", network_checksum(layout.MODELS / name))
        infer_on_gpu(settings.hardware, [name])
    if name in settings.methods_for("adequacy", "slices"):
        predicted = partial(load_masks, layout.MASKS, settings.mask_sources(name))
        network = Network(layout.MODELS / name)
        write_records(
            folder / layout.ROWS,
            scoring.classify_cases(network, prepared, predicted, subject.PARTS),
        )
        return

    predictor = scoring.predictor_named(name, settings, prepared)
    chosen = scoring.scored_cases(prepared.index)
    shown = prepared.index.index[chosen][:: max(chosen.sum() // _PANELS, 1)][:_PANELS]

    def score(case_name: str, row: Any, case: Case) -> tuple[list[Row], list[Image]]:
        rows: list[Row] = []
        panels, truth = [], partial(references, subject, row, case)
        for region, crop in subject.crops(
            case, predictor.sees, predictor.structures, predictor.size
        ):
            prediction = predictor.predict(crop)
            rows += subject.score_case(predictor, prediction, crop, region, truth)
            if case_name in shown:
                caption = (
                    f"{name} in colour, the reference in white. Row {row['row']} of the study."
                )
                known = (key for key in prediction.masks if key in crop.masks)
                masks = {f"true {key}": crop.masks[key] for key in known} | prediction.masks
                panels.append(subject.draw_panel(crop.image, crop.affine, masks, caption))
        return [{"case": case_name, "patient_id": row["patient_id"]} | own for own in rows], panels

    scored = list(prepared.map(score, chosen, f"Scoring {name}"))
    rows = [row for own, _ in scored for row in own]
    write_records(folder / layout.ROWS, rows)
    if rows:
        panels = [panel for _, own in scored for panel in own]
        write_picture(folder / layout.PICTURE, sheet(panels[:_PANELS]))
        for comparison, group in pd.DataFrame(rows).groupby("comparison"):
            metrics = summarise(group).metrics
            log.log_metrics({str(comparison): {key: value.mean for key, value in metrics.items()}})
        log.log_files(folder / layout.PICTURE)
