import numpy as np
import pandas as pd
import pytest

from coxa.evaluation.adequacy import assess_adequacy
from coxa.evaluation.comparisons import summarise
from coxa.evaluation.reliability import against_truth, exam_pairs
from coxa.settings.workflow import Measuring


def test_an_exam_is_the_mean_of_its_measured_scans_and_a_hip_needs_two():
    scans = pd.DataFrame(
        [
            ("A", "left", "10", 70),
            ("A", "left", "2", 60),
            ("A", "left", "2", 62),
            ("A", "left", "2", None),
            ("A", "right", "1", 50),
        ],
        columns=["patient_id", "side", "exam", "alpha_deg"],
    )

    assert exam_pairs(scans, "alpha_deg").to_numpy().tolist() == [[61, 70]]


def test_failures_are_counted_in_every_summary():
    scans = pd.DataFrame({"patient_id": list("ABC"), "alpha_deg": [61, 57, None], "truth": 60.0})
    scores = pd.DataFrame(
        {"patient_id": list("ABC"), "status": ["ok", "missed", "invented"], "dice": [0.8, 0, 0]}
    )

    errors, summary = against_truth(scans, "alpha_deg", "truth"), summarise(scores)

    assert (errors.failures, errors.mae, errors.bias, errors.worst) == (1, 2, -1, 3)
    assert (summary.failures, summary.metrics["dice"].mean) == (2, pytest.approx(0.8 / 3))


def test_test_scans_guide_neither_the_choice_nor_the_threshold():
    is_yes, is_test = np.arange(40) % 2 == 0, np.arange(40) >= 20
    right, wrong = np.where(is_yes, 0.9, 0.5), np.where(is_yes, 0.1, 0.2)
    scans = pd.DataFrame(
        {
            "patient_id": np.arange(40) // 4,
            "role": np.where(is_test, "test", "validation"),
            "adequacy": np.where(is_yes, "yes", "no"),
            "criteria": np.where(is_test, right, wrong),
            "objection": None,
        }
    ).rename(index=str)

    found, _ = assess_adequacy(
        scans,
        {"net": pd.DataFrame({"score": np.where(is_test, wrong, right)}, scans.index)},
        Measuring(),
    )

    assert found.chosen == "net"
    assert found.methods["net"].threshold == pytest.approx(0.7)
    assert found.methods["net"].auc["maybe_as_no"].value == 0
