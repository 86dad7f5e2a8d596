import pytest

from coxa import hip
from coxa.evaluation.references import references
from coxa.settings.cohort import Cohort
from coxa.simulate.hip.infant import simulate_infant
from coxa.subject.case import Case


def test_a_readers_alpha_leaves_the_other_references_to_the_labels():
    sweep = next(simulate_infant(Cohort(kind="frames", doubtful=0, inadequate=0), 0, 0))
    masks = {name: mask[0] for name, mask in sweep.labels.items()}
    case = Case(sweep.scan.array[0], sweep.scan.probe_affine, True, masks)

    found = references(hip, {"true_alpha_deg": 12.0}, case)

    assert found["true_alpha_deg"] == 12
    assert found["true_fhc_percent"] == pytest.approx(sweep.row["true_fhc_percent"], abs=5)
