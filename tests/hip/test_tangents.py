import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import coxa
from coxa.anatomy.head import Sphere
from coxa.hip.geometry.lines import GrafLines


def hollow_roof(chord_deg, hollow_deg, tilt_deg=0.0):
    """Return a mask whose outer edge is a straight ilium, a sharp rim and a circular arc."""
    y, x = np.ogrid[-150:200, -250:200]
    z = (x + 1j * y) * np.exp(-1j * np.radians(tilt_deg))
    limb, half = 110 * np.exp(1j * np.radians(chord_deg)), np.radians(hollow_deg) / 2
    centre = limb / 2 - 0.5j * limb / np.tan(half)
    beyond = np.abs(z - centre) - abs(centre)
    before_end = ((z - limb) * np.exp(-1j * (np.radians(chord_deg) - half))).real < 0
    is_bone = (z.imag > 0) & ((beyond > 0) | (z.real < 0)) & before_end & (z.real > -220)
    return is_bone & ((z.imag < 14) | ((beyond < 14) & (z.real > -14)))


def measured(pelvis):
    return coxa.measure(coxa.Scan(np.zeros((1, *pelvis.shape)), "frames"), {"pelvis": pelvis})[0]


@given(st.floats(45, 68), st.floats(5, 40), st.floats(-10, 10))
def test_the_roof_line_of_a_concave_roof_is_its_chord(chord_deg, hollow_deg, tilt_deg):
    result = measured(hollow_roof(chord_deg, hollow_deg, tilt_deg))

    assert result.alpha_deg == pytest.approx(chord_deg, abs=1.2)
    assert result.beta_deg is None


def test_the_points_redraw_the_lines_and_can_be_given_back():
    pelvis = hollow_roof(60, 30)
    result = measured(pelvis)

    points = {name: np.array([*at, 0]) for name, at in result.points.items()}
    (again,) = coxa.measure(coxa.Scan(np.zeros((1, *pelvis.shape)), "frames"), points)

    assert result.points["lower_limb"] == pytest.approx((250 + 55, 150 + 95.3), abs=3)
    assert again.alpha_deg == pytest.approx(result.alpha_deg)


@pytest.mark.parametrize(
    ("head", "labrum", "expected"),
    [
        ((1.3, 0.1), (0.5, -0.6), None),
        ((1.0, -0.5), (0.1, -1.1), None),  # type D
        ((0.7, -0.9), (-0.2, -1.5), "III"),
        ((0.3, -1.3), (-0.3, -0.4), "IV"),
        ((0.3, -1.3), None, "III/IV"),
    ],
)
def test_the_labrum_tells_which_way_a_dislocated_head_pushed_the_roof(head, labrum, expected):
    points = {"ilium_start": (-1, 0), "lower_limb": (1, 1)} | ({"labrum": labrum} if labrum else {})
    points |= dict.fromkeys(["ilium_end", "bony_rim", "turning_point"], (0, 0))

    lines = GrafLines({name: np.array(at, float) for name, at in points.items()})

    assert lines.dislocation(Sphere(np.array(head), 1)) == expected
