from dataclasses import replace

import av
import numpy as np
import pandas as pd
import phantoms
import pytest
from files import write_image

import coxa
from coxa.anatomy.graf import Age, types_between
from coxa.evaluation.calibration import calibrate
from coxa.inference.card import Calibration
from coxa.measurement.intervals import with_intervals
from coxa.metrics.conformal import grouped_quantile


def frame(number, alpha, adequacy, **others):
    values = {"alpha_deg": alpha, "graf_type": "I", "adequacy": adequacy} | others
    return coxa.Result(number, "ok", **values)


def study(validation, test, rng):
    """Each patient's two scans share half of their error, which grows with the hardness."""
    patients = np.repeat(np.arange(validation + test), 2)
    hardness = rng.uniform(0.5, 2, len(patients))
    noise = (rng.normal(size=validation + test)[patients] + rng.normal(size=len(patients))) / 2**0.5
    return pd.DataFrame(
        {
            "patient_id": patients,
            "role": np.where(patients < validation, "validation", "test"),
            "true_alpha_deg": 60.0,
            "alpha_deg": 60 + hardness * noise,
            "hardness_alpha_deg": hardness,
        }
    )


def test_one_score_for_each_group_gives_the_textbook_rank():
    scores = np.random.default_rng(0).permutation(np.arange(1.0, 100))

    assert grouped_quantile(scores, np.arange(99), 0.95) == 95  # ⌈0.95 (n + 1)⌉


def test_normal_errors_are_given_their_known_multiple_and_are_covered():
    calibration, checks = calibrate(study(2000, 2000, np.random.default_rng(0)))

    assert calibration.multiples["alpha_deg"] == pytest.approx(1.96, abs=0.08)
    assert checks["measures"]["alpha_deg"]["coverage"] == pytest.approx(0.95, abs=0.012)


def test_test_patients_play_no_part_in_calibrating():
    rows = study(30, 30, np.random.default_rng(0))
    spoilt = rows.assign(alpha_deg=rows["alpha_deg"].where(rows["role"] != "test", 0))

    assert calibrate(rows)[0] == calibrate(spoilt)[0]


@pytest.mark.parametrize("patients", [18, 19])
def test_an_interval_takes_19_patients_however_many_scans_they_have(patients):
    calibration, _ = calibrate(study(patients, 2, np.random.default_rng(0)))

    result = with_intervals(frame(0, 70.0, 1), {"alpha_deg": 1.0}, calibration, Age())

    assert (result.alpha_ci95_deg is None) == (patients < 19)
    assert any("had 18" in reason for reason in result.reasons) == (patients < 19)


def test_an_interval_across_a_boundary_names_both_types():
    calibration = Calibration(patients=40, multiples={"alpha_deg": 10})

    hard, easy = (
        with_intervals(frame(0, 61.0, 1), {"alpha_deg": hardness}, calibration, Age(100))
        for hardness in (0.2, 0.05)
    )

    assert (hard.alpha_ci95_deg, hard.borderline) == ((59, 63), ("I", "IIb"))
    assert "borderline" in hard.reasons[0] and "I or IIb" in hard.reasons[0]
    assert (easy.borderline, easy.reasons) == (None, [])


def test_every_type_between_the_limits_is_named():
    assert types_between((49, 61), (None,), Age(63)) == ("I", "IIa+", "IIa-", "IIc/D")
    assert types_between((62, 66), (53, 57), Age()) == ("Ia", "Ib")


def test_a_cine_is_the_median_of_its_five_best_frames():
    results = [frame(n, 61.0 + n, 0.9 - n / 100, alpha_ci95_deg=(57 + n, 65 + n)) for n in range(5)]
    results += [frame(5, 40.0, 0.4), coxa.Result(6, "inadequate", ["tilted"], adequacy=0.2)]

    summary = coxa.summarise(results[::-1], age_days=100)

    assert (summary.frames, summary.alpha_deg, summary.graf_type) == ([0, 1, 2, 3, 4], 63, "I")
    assert (summary.alpha_ci95_deg, summary.borderline) == ((59, 67), ("I", "IIb"))
    assert coxa.summarise(results[-1:]).reasons == ["tilted"]


def test_a_cine_of_two_hips_or_of_a_decentred_one_is_not_called_normal():
    normal = [frame(n, 65.0, 0.9) for n in range(3)]

    assert coxa.summarise([*normal, frame(3, 48.0, 0.9)]).alpha_deg is None
    assert coxa.summarise([*normal, replace(normal[0], graf_type=None)]).graf_type is None


def test_a_video_is_summarised_and_a_stack_of_stills_only_when_asked(tmp_path, coxa_command):
    hips = [phantoms.hip(alpha, spacing=(0.1, 0.1)) for alpha in (54, 55, 56)]
    labels = write_image(tmp_path / "a.nrrd", np.array([h.pelvis + 2 * h.head for h in hips], "u1"))
    stack = write_image(tmp_path / "a.tif", np.zeros((3, *hips[0].head.shape), "u1"))
    with av.open(tmp_path / "a.avi", "w") as video:
        stream = video.add_stream("ffv1", 25, width=420, height=340, pix_fmt="gray")
        for _ in hips:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((340, 420), "u1"), "gray")))
        video.mux(stream.encode())

    lines = [
        coxa_command("measure", *given, "--labels", labels, "--json").lines[0]
        for given in ([tmp_path / "a.avi"], [stack, "--cine"], [stack])
    ]

    assert [line["summary"]["alpha_deg"] for line in lines[:2]] == pytest.approx([55, 55], abs=0.5)
    assert "summary" not in lines[2]
