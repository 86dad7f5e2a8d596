"""Complete the measurer: choose its adequacy method and threshold, and calibrate its intervals."""

from coxa.core import layout
from coxa.evaluation.adequacy import assess_adequacy
from coxa.evaluation.calibration import calibrate
from coxa.evaluation.measurements import read_measurements
from coxa.inference.card import network_checksum
from coxa.io.lineage import lineage
from coxa.io.records import read_records
from coxa.settings.workflow import Settings
from coxa.subject.card import MEASURER_CARD, MeasurerCard
from coxa.tracking.tracker import Run

_ON_ONE_STUDY = "Trained and tested on the real {} of one study."
_ON_SIMULATION = (
    "Trained and tested on simulated {} only, so its errors on real ones may be far larger "
    "than its figures say. To train on real ones, use `coxa init --study`."
)


def run(settings: Settings, log: Run) -> None:
    networks = {
        name: read_records(layout.SCORES / name / layout.ROWS).set_index("case")
        for name in settings.methods_for("adequacy", "slices")
    }
    found, accepted = assess_adequacy(read_measurements(), networks, settings.measurer)
    calibration, found.intervals = calibrate(accepted, settings.subject)
    found.write(layout.ADEQUACY)
    tried_on = _ON_SIMULATION if lineage()["is_simulated"] else _ON_ONE_STUDY
    card = MeasurerCard(
        kind=settings.study.kind,
        subject=settings.study.subject,
        segmenters=settings.measurer.segmenters,
        adequacy_method=found.chosen,
        adequacy_threshold=found.methods[found.chosen].threshold,
        certainty_thresholds=settings.subject.CERTAINTY_THRESHOLDS,
        calibration=calibration,
        tried_on=tried_on.format(settings.subject.SCANS),
        lineage=lineage(),
    )
    checksums = {name: network_checksum(layout.MODELS / name) for name in card.networks}
    card.model_copy(update={"checksums": checksums}).write(layout.MODELS / MEASURER_CARD)
    log.log_params({"chosen": found.chosen})
    log.log_metrics({name: own.model_dump()["auc"] for name, own in found.methods.items()})
