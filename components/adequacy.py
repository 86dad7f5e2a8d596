"""Choose the adequacy method and its threshold, and with them complete the measurer."""

from coxa import layout
from coxa.evaluation.adequacy import assess_adequacy
from coxa.inference.card import MEASURER_CARD, MeasurerCard
from coxa.io.files import write_json
from coxa.io.records import read_records
from coxa.lineage import lineage
from coxa.settings.workflow import Settings
from coxa.tracking import Run


def run(settings: Settings, log: Run) -> None:
    sweeps = read_records(layout.SWEEPS / layout.ROWS).set_index("case")
    networks = {
        name: read_records(layout.SCORES / name / layout.ROWS).set_index("case")
        for name in settings.methods_for("adequacy", "slices")
    }
    found = assess_adequacy(sweeps, networks, settings.measurer.adequacy)
    write_json(layout.ADEQUACY, found)
    card = {
        "kind": settings.study.kind,
        "segmenters": settings.measurer.segmenters,
        "adequacy_method": found["chosen"],
        "adequacy_threshold": found["methods"][found["chosen"]]["threshold"],
        "lineage": lineage(),
    }
    MeasurerCard.model_validate(card).write(layout.MODELS / MEASURER_CARD)
    log.log_params({"chosen": found["chosen"]})
    log.log_metrics({name: method["auc"] for name, method in found["methods"].items()})
