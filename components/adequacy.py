"""Complete the measurer: choose its adequacy method and threshold, and calibrate its intervals."""

from coxa import layout
from coxa.evaluation.adequacy import assess_adequacy
from coxa.evaluation.calibration import calibrate
from coxa.inference.card import MEASURER_CARD, MeasurerCard, network_checksum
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
    found, accepted = assess_adequacy(sweeps, networks, settings.measurer)
    calibration, found["intervals"] = calibrate(accepted)
    write_json(layout.ADEQUACY, found)
    fields = {
        "kind": settings.study.kind,
        "subject": settings.study.subject,
        "segmenters": settings.measurer.segmenters,
        "adequacy_method": found["chosen"],
        "adequacy_threshold": found["methods"][found["chosen"]]["threshold"],
        "calibration": calibration,
        "tried_on": _tried_on(settings),
        "lineage": lineage(),
    }
    card = MeasurerCard.model_validate(fields)
    checksums = {name: network_checksum(layout.MODELS / name) for name in card.networks}
    card.model_copy(update={"checksums": checksums}).write(layout.MODELS / MEASURER_CARD)
    log.log_params({"chosen": found["chosen"]})
    log.log_metrics({name: method["auc"] for name, method in found["methods"].items()})


def _tried_on(settings: Settings) -> str:
    if not lineage()["is_simulated"]:
        return "Trained and tested on the real scans of one study."
    scans = "radiographs" if settings.study.subject == "legs" else "scans"
    return (
        f"Trained and tested on simulated {scans} only, so its errors on real ones may be far "
        "larger than its figures and intervals say. To train on real ones, use `coxa init --study`."
    )
