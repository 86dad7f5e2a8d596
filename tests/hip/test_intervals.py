import numpy as np
import pandas as pd
import phantoms
import pytest

import coxa
from coxa import hip
from coxa.evaluation.calibration import calibrate
from coxa.hip.graf import types_between
from coxa.hip.intervals import with_intervals
from coxa.hip.verdict import classified
from coxa.metrics.conformal import grouped_quantile
from coxa.subject.age import Age
from coxa.subject.card import Calibration, MeasurerCard


def frame(number, alpha, adequacy, **others):
    values = {"alpha_deg": alpha, "graf_type": "I", "adequacy": adequacy} | others
    return coxa.Result(number, "ok", **values)


def card(calibration, is_simulated=False):
    lineage = {"is_simulated": is_simulated}
    return MeasurerCard(kind="frames", segmenters={}, calibration=calibration, lineage=lineage)


def study(calibration, test, rng):
    """Each patient's two scans share half of their error, which grows with the interval's scale."""
    patients = np.repeat(np.arange(calibration + test), 2)
    interval_scale = rng.uniform(0.5, 2, len(patients))
    noise = (
        rng.normal(size=calibration + test)[patients] + rng.normal(size=len(patients))
    ) / 2**0.5
    return pd.DataFrame(
        {
            "patient_id": patients,
            "role": np.where(patients < calibration, "calibration", "test"),
            "true_alpha_deg": 60.0,
            "alpha_deg": 60 + interval_scale * noise,
            "interval_scale_alpha_deg": interval_scale,
        }
    )


def test_one_score_for_each_group_gives_the_textbook_rank():
    scores = np.random.default_rng(0).permutation(np.arange(1.0, 100))

    assert grouped_quantile(scores, np.arange(99), 0.95) == 95  # ⌈0.95 (n + 1)⌉


def test_normal_errors_are_given_their_known_multiple_and_are_covered():
    calibration, checks = calibrate(study(2000, 2000, np.random.default_rng(0)), hip)

    assert calibration.multiples["alpha_deg"] == pytest.approx(1.96, abs=0.08)
    assert checks.measures["alpha_deg"].coverage == pytest.approx(0.95, abs=0.012)


def test_test_patients_play_no_part_in_calibrating():
    rows = study(30, 30, np.random.default_rng(0))
    spoilt = rows.assign(alpha_deg=rows["alpha_deg"].where(rows["role"] != "test", 0))

    assert calibrate(rows, hip)[0] == calibrate(spoilt, hip)[0]


@pytest.mark.parametrize("patients", [18, 19])
def test_an_interval_takes_19_patients_however_many_scans_they_have(patients):
    calibration, _ = calibrate(study(patients, 2, np.random.default_rng(0)), hip)

    result = with_intervals(
        frame(0, 70.0, 1, fhc_percent=50.0),
        {"alpha_deg": 1.0, "fhc_percent": 1.0},
        card(calibration),
        False,
    )

    assert (result.alpha_ci95_deg == (63, 77)) == (patients < 19)
    assert any("had 18" in reason for reason in result.reasons) == (patients < 19)


def test_an_interval_across_a_boundary_names_both_types():
    calibration = Calibration(patients=40, multiples={"alpha_deg": 10})

    hard, easy = (
        classified(
            with_intervals(
                frame(0, 61.0, 1), {"alpha_deg": interval_scale}, card(calibration), False
            ),
            Age(100),
        )
        for interval_scale in (0.2, 0.05)
    )

    assert (hard.alpha_ci95_deg, hard.borderline) == ((59, 63), ("I", "IIb"))
    assert hard.reason_codes == ["borderline"] and "I or IIb" in hard.reasons[0]
    assert (easy.borderline, easy.reasons) == (None, [])


@pytest.mark.parametrize("is_simulated", [True, False])
def test_an_interval_calibrated_on_simulation_is_given_to_no_real_scan(is_simulated):
    multiples = {"alpha_deg": 2.0, "beta_deg": 2.0, "fhc_percent": 2.0}
    simulated = card(Calibration(patients=40, multiples=multiples), is_simulated=True)
    measured = frame(0, 64.0, 1, beta_deg=35.0, fhc_percent=60.0)

    result = with_intervals(measured, dict.fromkeys(multiples, 1.0), simulated, is_simulated)

    if is_simulated:
        assert (result.alpha_ci95_deg, result.fhc_ci95_percent) == ((62, 66), (58, 62))
    else:
        assert result.alpha_ci95_deg == pytest.approx((56.72, 71.28), abs=0.01)  # √(7² + 2²)
        assert result.beta_ci95_deg == pytest.approx((20.86, 49.14), abs=0.01)
        assert (result.fhc_ci95_percent, result.reason_codes) == (None, ["no_interval"])
    assert classified(result, Age(100)).borderline == (None if is_simulated else ("Ia", "IIb"))


def test_every_type_between_the_limits_is_named():
    assert types_between((49, 61), (None,), Age(63)) == ("I", "IIa+", "IIa-", "IIc/D")
    assert types_between((62, 66), (53, 57), Age()) == ("Ia", "Ib")


def test_a_decentred_hip_is_offered_no_type_better_than_d():
    phantom = phantoms.hip(46, spacing=(0.1, 0.1), head_depth_mm=-5)
    (measured,) = coxa.measure(coxa.Scan(phantom.labels["pelvis"], "frames"), phantom.labels)
    calibration = Calibration(patients=40, multiples={"alpha_deg": 6})

    result = classified(
        with_intervals(measured, {"alpha_deg": 1.0}, card(calibration), False), Age(10)
    )

    assert result.borderline == coxa.summarise([result], 10).borderline == ("D", "III/IV")
    assert result.decentred
