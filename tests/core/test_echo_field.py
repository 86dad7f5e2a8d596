"""Finding the echo field on a scanner's screen."""

import numpy as np
from scipy import ndimage

from coxa.core.echo_field import find_echo_field

Y, X = np.indices((400, 520))
SPECKLE = np.random.default_rng(0).integers(30, 120, (400, 260), np.uint8).repeat(2, axis=1)
TRAPEZOID = (Y > 60) & (Y < 340) & (abs(X - 260) < 80 + Y / 4)


def assert_outlines(found, field):
    assert found[field].all()
    assert not found[~ndimage.binary_dilation(field, iterations=14)].any()


def test_field_is_told_from_a_banner_and_a_grey_scale():
    screen = SPECKLE * TRAPEZOID
    screen[:60] = 70
    screen[100:300, 10:50] = np.arange(200)[:, None]
    assert_outlines(find_echo_field(screen), TRAPEZOID)


def test_black_head_is_part_of_the_field():
    screen = SPECKLE * (TRAPEZOID & (np.hypot(X - 260, Y - 200) > 70))
    assert_outlines(find_echo_field(screen), TRAPEZOID)


def test_echo_beneath_a_shadow_is_part_of_the_field():
    echo = (abs(Y - 300) < 6) & (abs(X - 260) < 30)
    assert find_echo_field(SPECKLE * (TRAPEZOID & (Y < 200) | echo))[echo].all()


def test_dual_screen_has_two_fields():
    both = (abs(Y - 200) < 140) & (abs(abs(X - 260) - 130) < 100)
    assert_outlines(find_echo_field(SPECKLE * both), both)


def test_plain_screen_has_no_field():
    assert not find_echo_field(np.full(Y.shape, 50)).any()
