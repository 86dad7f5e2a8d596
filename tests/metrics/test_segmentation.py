import numpy as np
import pytest
import torch
from files import write_image
from hypothesis import given
from hypothesis import strategies as st
from monai import metrics as monai
from scipy import ndimage

import coxa


def blobs(seed, shape):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 2)
    return noise > np.quantile(noise, 0.8)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@given(seed=st.integers(0, 999), spacing=st.lists(st.floats(0.1, 2), min_size=2, max_size=3))
def test_overlap_and_distances_agree_with_monai(seed, spacing):
    shape = (14, 20, 24)[-len(spacing) :]
    reference, prediction = blobs(seed, shape), blobs(seed + 1000, shape)
    pair = [torch.from_numpy(mask)[None, None] for mask in (prediction, reference)]
    options = {"include_background": True, "spacing": spacing[::-1]}

    found = coxa.score(reference, prediction, spacing)

    expected = {
        "dice": monai.compute_dice(*pair),
        "jaccard": monai.compute_iou(*pair),
        "hausdorff_mm": monai.compute_hausdorff_distance(*pair, **options),
        "hd_p2r_mm": monai.compute_hausdorff_distance(*pair, directed=True, **options),
        "hd95_mm": monai.compute_hausdorff_distance(*pair, percentile=95, **options),
        "med_p2r_mm": monai.compute_average_surface_distance(*pair, **options),
        "med_r2p_mm": monai.compute_average_surface_distance(*pair[::-1], **options),
        "assd_mm": monai.compute_average_surface_distance(*pair, symmetric=True, **options),
    }
    for name, value in expected.items():
        assert getattr(found, name) == pytest.approx(value.item(), rel=1e-4), name


def test_the_thesis_metrics_of_a_sheet_that_is_too_deep_and_too_short():
    reference, prediction = np.zeros((2, 20, 30, 40), bool)
    reference[5:15, 10, 5:35] = True
    prediction[5:15, 12, 5:20] = True

    found = coxa.score(reference, prediction, (0.3, 0.25, 0.7))

    assert (found.dice, found.precision, found.recall) == (0, 0, 0)
    # Dilated, the sheets are 34 and 19 long and 5 thick, and share 3 rows.
    assert found.dice_dilated == pytest.approx(2 * 19 * 3 / (34 * 5 + 19 * 5))
    assert (found.rms_mm, found.vrmse_mm, found.hd_p2r_mm) == pytest.approx((0.5, 0.5, 0.5))
    assert found.hd_r2p_mm == pytest.approx(np.hypot(0.5, 15 * 0.3))
    assert found.cai == pytest.approx(2 / 3)
    assert found.cdi == pytest.approx(2 / 3 / 1.25)


def test_hd95_is_the_larger_directed_one_and_the_pooled_one_has_its_own_name():
    reference = np.zeros((40, 120), bool)
    reference[5, 5:105] = True
    prediction = reference.copy()
    prediction[25, 50:58] = True  # 7% of its own contour, 4% of both

    found = coxa.score(reference, prediction, (0.2, 0.3))

    assert (found.hd95_mm, found.hd95_pooled_mm) == pytest.approx((6, 0))
    assert found.assd_mm == pytest.approx(8 * 6 / 208)


def test_missed_and_invented_structures_score_zero_and_have_no_distance():
    full, empty = np.ones((4, 4), bool), np.zeros((4, 4), bool)

    missed, invented, absent = (
        coxa.score(*pair, (1, 1)) for pair in ((full, empty), (empty, full), (empty, empty))
    )

    assert (missed.status, missed.dice, missed.hausdorff_mm) == ("missed", 0, None)
    assert (invented.status, invented.dice, invented.hausdorff_mm) == ("invented", 0, None)
    assert (absent.status, absent.dice) == (None, None)


def test_distances_never_cross_frames_and_need_a_spacing():
    reference, prediction = np.zeros((2, 2, 9, 30), bool)
    reference[0, 4, 2] = prediction[0, 4, 22] = reference[1, 4, 22] = prediction[1, 4, 2] = True

    assert coxa.score(reference, prediction, (0.5, 0.5, None)).hausdorff_mm == 10
    assert coxa.score(reference, prediction, None).hausdorff_mm is None


def moving_dot():
    """The same dot, a frame apart: dilated within their frames, the masks share nothing."""
    reference, prediction = np.zeros((2, 6, 20, 20), bool)
    reference[2, 10, 10] = prediction[3, 10, 10] = True
    return reference, prediction


def test_dilation_crosses_slices_only_when_their_step_is_known():
    assert coxa.score(*moving_dot(), None).dice_dilated == 0
    assert coxa.score(*moving_dot(), (1, 1, 1)).dice_dilated == pytest.approx(4 / 5)


@pytest.mark.parametrize("options", [(), ("--spacing", "0.1,0.1")])
def test_a_cines_labels_are_not_dilated_through_time(tmp_path, coxa_command, options):
    paths = [
        write_image(tmp_path / f"{name}.nii.gz", mask, spacing=(1, 1, 1))
        for name, mask in zip("ab", moving_dot(), strict=True)
    ]

    (line,) = coxa_command("score", *paths, *options, "--json").lines

    assert (line["dice_dilated"], line["hausdorff_mm"]) == (0, None)
