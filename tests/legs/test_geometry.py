import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from phantoms import leg_landmarks

import coxa
from coxa.legs.geometry.alignment import cpak_class
from coxa.legs.result import MEASURES
from coxa.settings.cohort import Cohort
from coxa.simulate.legs.radiograph import simulate_radiograph

SCAN = coxa.Scan(np.zeros((1, 40, 20), np.uint8), "frames", np.diag([0.3, 0.5, 1, 1]))


def radiograph(number, inadequate=0.0):
    return simulate_radiograph(Cohort(kind="legs", inadequate=inadequate), 2, number)


@given(
    side=st.sampled_from(["left", "right"]),
    mldfa=st.floats(78, 98),
    mmpta=st.floats(76, 98),
    jlca=st.floats(-4, 8),
    turn=st.floats(-180, 180),
    mirrored=st.booleans(),
)
def test_landmarks_give_the_angles_that_they_were_built_with(
    side, mldfa, mmpta, jlca, turn, mirrored
):
    points, truth = leg_landmarks(side, mldfa, mmpta, jlca, turn, mirrored)

    (leg,) = coxa.measure_legs(SCAN, points)

    assert (leg.side, leg.status) == (side, "ok")
    assert {name: getattr(leg, name) for name in truth} == pytest.approx(truth, abs=1e-6)


def test_a_varus_knee_lies_lateral_of_the_line_that_bears_the_weight():
    places = {"hip_centre": (0, 0), "femur_knee_centre": (20, 400), "tibia_knee_centre": (20, 400)}
    places |= {"ankle_centre": (0, 800)}
    edges = {"medial_plateau_edge": (-20, 400), "lateral_plateau_edge": (60, 400)}

    for side, sign, given_places in (("left", 1, places), ("right", -1, places | edges)):
        points = {f"{side}_{k}": np.array([sign * x, y, 0.0]) for k, (x, y) in given_places.items()}
        (leg,) = coxa.measure_legs(SCAN, points)

        assert leg.hka_deg == pytest.approx(-2 * np.degrees(np.arctan(20 / 400)))
        assert leg.mad_mm == pytest.approx(20)
        assert set(leg.outside_normal) == {"hka_deg", "mad_mm"}
    assert leg.wbl_percent == pytest.approx(25)


def test_a_missing_landmark_nulls_just_the_measures_that_need_it():
    points, _ = leg_landmarks("left")
    del points["left_ankle_centre"]

    (leg,) = coxa.measure_legs(SCAN, points)

    assert {name for name in MEASURES if getattr(leg, name) is None} == {
        *("hka_deg", "mad_mm", "mmpta_deg", "mldta_deg", "wbl_percent"),
        *("tibia_length_mm", "leg_length_mm"),
    }
    assert "left_ankle_centre is missing" in leg.reasons[0]


def test_medial_and_lateral_swapped_at_one_joint_give_no_angle():
    points, _ = leg_landmarks("left")
    pair = "left_medial_condyle", "left_lateral_condyle"
    points |= {pair[0]: points[pair[1]], pair[1]: points[pair[0]]}

    (leg,) = coxa.measure_legs(SCAN, points)

    assert (leg.hka_deg, leg.mldfa_deg) == (None, None)
    assert "swapped" in leg.reasons[0]


@pytest.mark.parametrize(
    ("difference", "total", "expected"),
    [
        *[(-2.1, 176.9, "I"), (-2, 176.9, "II"), (2.1, 176.9, "III")],
        *[(-2.1, 177, "IV"), (2, 183, "V"), (2.1, 183, "VI")],
        *[(-2.1, 183.1, "VII"), (0, 183.1, "VIII"), (2.1, 183.1, "IX")],
    ],
)
def test_cpak_counts_a_boundary_as_neutral(difference, total, expected):
    assert cpak_class((total + difference) / 2, (total - difference) / 2) == expected


@pytest.mark.parametrize("number", range(4))
def test_masks_give_the_simulators_truth(number):
    picture = radiograph(number)

    legs = coxa.measure_legs(picture.scan, picture.labels)

    for leg, row in zip(legs, picture.rows, strict=True):
        assert leg.side == row["side"]
        for name in MEASURES:
            limit = 0.2 if name == "hka_deg" else 1.3
            assert getattr(leg, name) == pytest.approx(row[f"true_{name}"], abs=limit), name


def test_masks_turned_on_their_side_give_the_same_angles():
    picture = radiograph(1)
    scan = coxa.Scan(np.rot90(picture.scan.array, axes=(1, 2)), "frames", picture.scan.affine)

    turned = coxa.measure_legs(
        scan, {k: np.rot90(v, axes=(1, 2)) for k, v in picture.labels.items()}
    )

    for first, second in zip(turned, coxa.measure_legs(picture.scan, picture.labels), strict=True):
        assert (first.hka_deg, first.mldfa_deg) == pytest.approx(
            (second.hka_deg, second.mldfa_deg), abs=0.05
        )


@pytest.mark.parametrize(
    ("bone", "end", "kept", "lost"),
    [("femoral_head", 0, "mmpta_deg", "mldfa_deg"), ("talus", -1, "mldfa_deg", "mmpta_deg")],
)
def test_a_joint_at_the_edge_of_the_picture_is_not_guessed(bone, end, kept, lost):
    picture = radiograph(1)
    rows = np.flatnonzero(picture.labels[f"left_{bone}"][0].any(axis=1))
    shown = slice(rows[len(rows) // 3], None) if end == 0 else slice(rows[0] + 1)
    scan = coxa.Scan(picture.scan.array[:, shown], "frames", picture.scan.affine)

    leg = coxa.measure_legs(scan, {k: v[:, shown] for k, v in picture.labels.items()})[-1]

    assert (leg.hka_deg, getattr(leg, lost)) == (None, None)
    assert getattr(leg, kept) == pytest.approx(picture.rows[-1][f"true_{kept}"], abs=0.6)
    assert "cut off" in leg.reasons[0]


@given(seed=st.integers(0, 1000))
def test_masks_of_no_leg_give_no_angle(seed):
    rng, (y, x) = np.random.default_rng(seed), np.indices((200, 120))
    labels = {}
    for bone in ("femoral_head", "femur", "tibia", "talus"):
        centre, (wide, high) = rng.uniform(0, 150, 2), rng.uniform(0.5, (30, 120))
        labels[f"left_{bone}"] = ((x - centre[0]) / wide) ** 2 + ((y - centre[1]) / high) ** 2 < 1

    for leg in coxa.measure_legs(coxa.Scan(np.zeros((1, 200, 120)), "frames"), labels):
        assert (leg.hka_deg, leg.mldfa_deg, leg.mmpta_deg) == (None, None, None)
        assert leg.reasons
