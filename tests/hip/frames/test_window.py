import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coxa.hip.frames.close_up import CloseUp, graf_points
from coxa.hip.frames.screen import Screen
from coxa.hip.frames.targets import LabelledFrame
from coxa.hip.frames.window import ORIENTATIONS, Place, Window, oriented
from coxa.hip.geometry.lines import GrafLines
from coxa.hip.structures import DERIVED

orientations = st.sampled_from(ORIENTATIONS)
spacings = st.sampled_from([np.array([1.0, 1.0]), np.array([0.1, 0.16])])


def centre_of(picture):
    return (np.indices(picture.shape) * picture).sum(axis=(1, 2))[::-1] / picture.sum()


@given(orientations, spacings, st.floats(0.7, 3), st.floats(-20, 20))
def test_a_spot_is_found_again_through_any_window(axes, spacing, zoom, shift):
    y, x = np.ogrid[:90, :140]
    picture = (255 * np.exp(-((x - 100) ** 2 + (y - 40) ** 2) / 50)).astype(np.uint8)
    window = Window(
        (np.array([100, 40]) + shift * zoom / 3) * spacing, axes, zoom * spacing[1], (80, 64)
    )

    shown = window.crop(picture, spacing)
    back = window.to_mask(shown / 255, picture.shape, spacing)

    assert shown.shape == (64, 80)
    assert window.to_frame(centre_of(shown)) / spacing == pytest.approx([100, 40], abs=0.1)
    assert centre_of(back) == pytest.approx([100, 40], abs=0.5)


@given(st.floats(35, 78), st.floats(-15, 15), st.sampled_from([1, -1]))
def test_the_targets_read_back_as_the_alpha_they_were_drawn_from(alpha_deg, tilt_deg, side):
    def at(length, bearing_deg):
        bearing = np.radians(bearing_deg + tilt_deg)
        return 200 + length * np.array([side * np.cos(bearing), np.sin(bearing)])

    points = {"ilium_start": at(-60, 0), "ilium_end": at(0, 0), "lower_limb": at(50, alpha_deg)}
    points |= dict.fromkeys(["bony_rim", "turning_point"], at(5, alpha_deg))
    frame = LabelledFrame(np.zeros((400, 400), np.uint8), np.ones(2), {}, points, None, "coronal")
    window, _, maps = frame.picture(frame.place.close_up((160, 128)), frame.place, DERIVED)

    found = graf_points([CloseUp(window, maps)], 50)

    assert GrafLines(found).alpha_deg == pytest.approx(alpha_deg, abs=0.1)
    assert found["lower_limb"] == pytest.approx(points["lower_limb"], abs=0.2)


def layers(seed, width):
    rng = np.random.default_rng(seed)
    return (rng.uniform(30, 200, (300, 1)) + rng.normal(0, 8, (300, width))).astype(np.uint8)


@given(orientations)
def test_the_field_is_the_same_however_the_screen_lies(axes):
    screen = np.pad(layers(0, 350), [(40, 500), (90, 333)])

    plain, turned = (Screen(own, np.ones(2)) for own in (screen, oriented(screen, axes)))

    assert plain.corners == pytest.approx(np.array([[90, 40], [440, 340]]), abs=15)
    offset = plain.corners.mean(axis=0) - (plain.extent - 1) / 2
    assert turned.corners.mean(axis=0) - (turned.extent - 1) / 2 == pytest.approx(axes @ offset)


@pytest.mark.parametrize("gap", [0, 30])
def test_a_seam_tells_a_dual_screen_from_a_wide_one(gap):
    dual = np.hstack([layers(0, 350), np.zeros((300, gap), np.uint8), layers(1, 350)])
    left, right = (Place(np.array([x, 150]), ORIENTATIONS[0], 50) for x in (120, 500))

    assert [Screen(dual, np.ones(2)).pane_of(hip) for hip in (left, right)] == [0, 1]
    assert Screen(layers(0, 700), np.ones(2)).pane_of(left) is None
