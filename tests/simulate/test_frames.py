import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coxa.simulate.hip.frames.frame import FAULTS, draw_frame
from coxa.simulate.hip.frames.hip import draw_hip
from coxa.simulate.hip.frames.silhouette import STEP, Silhouette, draw_silhouette

seeds = st.integers(0, 10_000)


def outside(line_start, line_end, points):
    """Return how far points lie on a line's soft-tissue side."""
    along = (line_end - line_start) / np.linalg.norm(line_end - line_start)
    return (points - line_start) @ [along[1], -along[0]]


def test_a_concave_roof_has_the_alpha_of_its_chord():
    bearings = np.radians(np.r_[np.zeros(250), np.linspace(80, 40, 50)])
    steps = STEP * np.column_stack([np.cos(bearings), np.sin(bearings)])

    arc = Silhouette(np.vstack([[0, 0], steps.cumsum(axis=0)]), rim=250, turning=251)

    assert arc.alpha_deg == pytest.approx(60)


@given(seeds, st.floats(35, 78))
def test_both_lines_touch_the_bone_and_never_cut_its_rim(seed, alpha_deg):
    bone = draw_silhouette(np.random.default_rng(seed), alpha_deg)
    at, rim = bone.landmarks(), bone.path[bone.rim - 20 : bone.turning + 1]

    assert bone.alpha_deg == pytest.approx(alpha_deg, abs=0.5)
    assert -0.03 < outside(at["ilium_start"], at["ilium_end"], rim).max() < 1e-9
    assert outside(at["bony_rim"], at["lower_limb"], rim).max() == pytest.approx(0, abs=1e-9)


def test_the_heads_place_does_not_give_alpha_away():
    rng = np.random.default_rng(0)
    hips = [draw_hip(rng, 60, alpha) for alpha in np.linspace(56, 75, 150)]

    alphas, coverages = (
        [hip.truth()[f"true_{name}"] for hip in hips] for name in ("alpha_deg", "fhc_percent")
    )

    assert np.corrcoef(alphas, coverages)[0, 1] < 0.6


@given(seeds, st.floats(35, 78))
def test_a_head_is_decentred_just_when_under_a_third_of_it_is_covered(seed, alpha_deg):
    hip = draw_hip(np.random.default_rng(seed), 60, alpha_deg)

    assert np.linalg.norm(hip.bone.roof - hip.head, axis=1).min() > 1
    assert (hip.head[1] < -1 / 3) == (hip.seating != "centred")


@pytest.mark.parametrize("fault", [None, "no_labrum", *sorted(set(FAULTS))])
def test_only_what_shows_is_labelled(fault):
    rng = np.random.default_rng(1)
    frame = draw_frame(rng, draw_hip(rng, 60, 62), fault, 0.8)

    is_coronal = fault not in ("transverse", "no_hip")
    assert frame.labels["pelvis"].any() == ("ilium_end" in frame.landmarks) == is_coronal
    assert frame.labels["femoral_head"].any() == (fault != "no_hip")
    assert frame.labels["labrum"].any() == ("labrum" in frame.landmarks)
    assert (fault, "lower_limb") not in {("no_lower_limb", name) for name in frame.landmarks}
    assert (fault, "labrum") not in {("no_labrum", name) for name in frame.landmarks}
