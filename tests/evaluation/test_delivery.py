import pandas as pd
import pytest

from coxa.evaluation.delivery import Delivery
from coxa.evaluation.results import AdequacyResults, Classifier
from coxa.hip.result import MEASURES


def test_what_is_declined_missed_and_wrongly_typed_is_counted_behind_the_gate():
    columns = ["patient_id", "adequacy", "criteria", "true_alpha_deg", "alpha_deg"]
    scans = pd.DataFrame.from_dict(
        {
            "right": ["a", "yes", 0.9, 65, 66],
            "falsely low": ["b", "yes", 0.9, 61, 57],
            "missed": ["c", "yes", 0.9, 58, 61],
            "declined": ["d", "yes", 0.2, 45, 45],
            "declined once": ["e", "yes", 0.1, 55, 70],
            "caught": ["e", "maybe", 0.6, 55, 53],
            "rightly declined": ["f", "no", 0.0, 45, 20],
        },
        "index",
        columns=columns,
    ).assign(role="test", side="left", objection=None)
    kept = scans.index[scans["criteria"] > 0.5].tolist()
    gate = Classifier.model_construct(scores=scans["criteria"].to_dict(), kept=kept)
    adequacy = AdequacyResults.model_construct(chosen="gate", methods={"gate": gate})

    delivery = Delivery(scans, adequacy, "alpha_deg", MEASURES["alpha_deg"])

    assert delivery.headline() == {
        "mae": pytest.approx((1 + 4 + 3 + 2) / 4),
        "answered": 4,
        "answered_inadequate": 1,
        "adequate": 5,
        "declined": 2,
        "declined_share": 0.4,
        "abnormal": 3,
        "abnormal_missed": 2,
        "abnormal_unanswered": 1,
    }
    assert list(delivery.by_error.index) == ["falsely low", "missed", "caught", "right"]
    assert list(delivery.wrongly_classed.index) == ["missed", "falsely low"]
    assert list(delivery.declined.index) == ["declined once", "declined"]
