import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coxa.anatomy.head import Sphere
from coxa.core.errors import InputError
from coxa.hip.baselines import find_bone
from coxa.inference.inputs import resampled_echo
from coxa.inference.resampler import Resampler
from coxa.inference.slice_rule import meets_slice_rule
from coxa.subject.card import MeasurerCard


@given(spacing=st.tuples(*[st.floats(0.2, 0.9)] * 3), size=st.tuples(*[st.integers(24, 64)] * 3))
def test_a_ball_stays_round_on_the_canvas_and_comes_back_in_place(spacing, size):
    affine, shape = (
        np.diag(spacing),
        tuple(np.round(np.divide((30, 26, 22), spacing)).astype(int)[::-1]),
    )
    sphere = Sphere(np.array([17.0, 11.0, 10.0]), 7.0)
    mask, resampler = sphere.mask(shape, affine), Resampler(shape, affine, size)

    small = resampler.to_network(mask)
    back = resampler.to_scan(small)

    assert small.sum() * resampler.step**3 == pytest.approx(4 / 3 * np.pi * 7**3, rel=0.03)
    centre = np.tensordot(np.indices(small.shape), small, 3)[::-1] / small.sum()
    assert resampler.encode(sphere)[:3] == pytest.approx(
        (centre - (np.array(size) - 1) / 2) / (max(size) / 2), abs=0.01
    )
    assert (back & mask).sum() / (back | mask).sum() > 0.93


def test_the_input_ignores_the_files_value_scale():
    image = np.random.default_rng(0).integers(256, size=(60, 80)).astype(np.uint8)
    resampler = Resampler(image.shape, np.eye(2), (32, 32))

    assert resampled_echo(resampler, image * np.float32(40) - 1000) == pytest.approx(
        resampled_echo(resampler, image), abs=1e-5
    )


@pytest.mark.parametrize(
    ("before", "span", "after", "slice_mm", "expected"),
    [
        (4, 10, 4, 0.5, True),
        (4, 9, 4, 0.5, False),
        (3, 10, 4, 0.5, False),
        (4, 10, 0, 0.5, False),
        (4, 10, 4, 0.4, False),
    ],
)
def test_five_adequate_millimetres_need_two_inadequate_ones_on_each_side(
    before, span, after, slice_mm, expected
):
    assert (
        meets_slice_rule(np.repeat([False, True, False], [before, span, after]), slice_mm)
        == expected
    )


@pytest.mark.parametrize("name", ["shadow_peak", "csps"])
def test_the_filters_find_both_bones_and_the_prior_keeps_the_cranial_one(name):
    image = np.random.default_rng(0).uniform(20, 70, (120, 160))
    image[20:23] = 130  # a fascia, which casts no shadow
    for row, columns in ((60, slice(0, 60)), (80, slice(100, 160))):
        image[row - 2 : row + 3, columns], image[row + 3 :, columns] = 255, 3

    both, pelvis = (find_bone(name + ending, image, np.eye(2)) for ending in ("", "_prior"))

    assert both[57:64, 5:55].any(axis=0).all()
    assert both[77:84, 105:155].any(axis=0).all()
    assert pelvis[57:64, 5:55].any(axis=0).all()
    assert pelvis.sum() == pelvis[55:66, :70].sum()


def test_a_card_from_a_later_release_or_with_a_path_for_a_name_is_refused(tmp_path):
    card = {"format": 1, "kind": "volume", "segmenters": {"pelvis": "unet3d"}}

    for change, cause in (
        ({"format": 4}, "Upgrade"),
        ({"segmenters": {"pelvis": "../a"}}, "model card"),
    ):
        (tmp_path / "card.json").write_text(json.dumps(card | change))
        with pytest.raises(InputError, match=cause):
            MeasurerCard.read(tmp_path / "card.json")
