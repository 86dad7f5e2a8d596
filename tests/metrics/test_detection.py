import numpy as np
import pytest

from coxa.inference.resampler import Resampler
from coxa.inference.segmentation import Segmentation
from coxa.legs.detection import detections
from coxa.metrics.detection import average_precision, iou


def test_iou_of_boxes_that_overlap_and_that_do_not():
    box = np.array([[0, 0], [4, 2.0]])

    assert iou(box, box + np.array([2, 1])) == pytest.approx(2 / 14)
    assert iou(box, box + 5) == 0


def test_average_precision_takes_the_best_precision_at_each_of_101_recalls():
    # Hit, miss, hit, among four references: precision 1 to a recall of 0.25, and 2/3 to 0.5.
    found = average_precision(np.array([0.5, 0.9, 0.7]), np.array([0.6, 0.8, 0.4]), 4, 0.5)

    assert found == pytest.approx((26 + 25 * 2 / 3) / 101)
    assert average_precision(np.empty(0), np.empty(0), 3, 0.5) == 0


def test_a_box_is_read_from_its_map_more_finely_than_the_canvas():
    mask, affine = np.zeros((1, 900, 400), bool), np.diag([0.5, 0.4])
    mask[:, 203:611, 57:290] = True
    resampler = Resampler(mask.shape, affine, (48, 96))

    (found,) = detections(
        Segmentation(resampler, {"a": resampler.to_network(mask)}, {}, (900, 400))
    ).values()

    assert found.corners == pytest.approx(
        np.array([[56.5, 202.5], [289.5, 610.5]]) @ affine, abs=0.4
    )
