"""Hu's network, SimSiam and their backbones."""

import json

import numpy as np
import phantoms
import pytest
import timm
import torch

from coxa.anatomy.head import Sphere
from coxa.core.errors import InputError
from coxa.hip.geometry.hu import angles_by_spots, spots_of_masks
from coxa.hip.structures import SPOTS
from coxa.hip.targets import crops
from coxa.inference.resampler import Resampler
from coxa.nets import hu_losses, parse_architecture
from coxa.nets.mask_rcnn import STRUCTURES
from coxa.nets.pyramid_heads import _distance
from coxa.settings.cohort import Cohort
from coxa.simulate.hip.infant import simulate_infant
from coxa.subject.case import Case

TINY = {"backbone": "test_resnet", "width": 8}
CELLS = (2 * torch.arange(28) + 1) / 28 - 1


@pytest.fixture(scope="module")
def frames():
    cohort, frames = Cohort(kind="frames", exams=1, doubtful=0, inadequate=0), []
    for sweep in simulate_infant(cohort, 0, 0):
        masks = {name: mask[0] for name, mask in sweep.labels.items()}
        case = Case(sweep.scan.array[0], sweep.scan.probe_affine, True, masks)
        frames.append((next(crops(case, "image", SPOTS))[1], sweep.row))
    return frames


def band(curve):
    return torch.sigmoid(20 * (0.3 - (CELLS[:, None] - curve(CELLS)).abs()))[None]


def test_the_shape_loss_ignores_a_shift_and_sees_a_bend():
    true = band(lambda x: 0.5 * x**2 - 0.3)

    assert hu_losses.shape_similarity(band(lambda x: 0.5 * x**2 - 0.1), true) < 0.01
    assert hu_losses.shape_similarity(band(lambda x: 0.3 - 0.5 * x**2), true) > 1.8


def test_the_rim_loss_is_the_distance_from_the_iliums_end_to_the_landmark():
    ilium, logits = torch.zeros(1, 28, 28), torch.full((1, 28, 28), -30.0)
    ilium[0, 13:16, :21], logits[0, 21, 20] = 1, 0

    loss = hu_losses.bony_rim(ilium, logits, torch.tensor([[0.5, 0.0]]))

    assert loss == pytest.approx(7 / 14, abs=0.02)


@pytest.mark.parametrize(
    ("loss", "branches"),
    [
        ("shape_weight", {"mask_branch"}),
        ("landmark_weight", {"landmark_branch"}),
        ("rim_weight", {"mask_branch", "landmark_branch"}),
    ],
)
def test_each_added_loss_sends_gradients_to_its_branches(frames, loss, branches):
    stacks = [
        Resampler(case.image.shape, case.affine, (128, 96)).to_network(
            np.array([case.image / 255, *(case.masks[name] for name in STRUCTURES + SPOTS)])
        )
        for case, _ in frames
    ]
    batch, gradients = torch.tensor(np.array(stacks)), []
    for weight in (0, 1):
        torch.manual_seed(0)
        network = parse_architecture({"name": "mask_rcnn", **TINY, loss: weight}).build(2, 1, 7)
        network.loss(batch[:, :1], batch[:, 1:], torch.ones(len(batch), 7)).backward()
        gradients.append({name: own.grad for name, own in network.named_parameters()})

    changed = {
        name.split(".")[0]
        for name, gradient in gradients[1].items()
        if gradient is not None and not torch.allclose(gradient, gradients[0][name], atol=1e-6)
    }
    assert changed == {"pyramid", *branches}


@pytest.mark.parametrize("alpha_deg", [48, 66])
def test_hus_lines_on_a_straight_ilium_and_roof_give_the_true_angles(alpha_deg):
    hip = phantoms.hip(alpha_deg, rim_mm=1.5, spacing=(0.15, 0.15))
    labrum = Sphere(np.array([18 + 6, 15 - 6]), 1).mask(hip.head.shape, hip.affine)  # at 45°
    masks = {"pelvis": hip.pelvis, "femoral_head": hip.head, "labrum": labrum}
    _, case = next(crops(Case(hip.pelvis, hip.affine, True, masks), "image", SPOTS))

    angles = angles_by_spots(spots_of_masks(case.masks, case.affine), case.masks, case.affine)

    assert angles["alpha_deg"] == pytest.approx(alpha_deg, abs=2)
    assert angles["beta_deg"] == pytest.approx(45, abs=4)


def test_simsiam_stops_the_gradient_at_the_projection():
    predicted, projected = (torch.randn(2, 4, 3, 3, requires_grad=True) for _ in range(2))

    _distance(predicted, projected).backward()

    assert projected.grad is None and predicted.grad.abs().sum() > 0
    assert _distance(predicted, 3 * predicted).item() == pytest.approx(-1)


def test_a_backbone_loads_from_a_folder_and_a_wrong_one_is_named(tmp_path):
    source = timm.create_model("test_resnet")
    torch.save(source.state_dict(), tmp_path / "pytorch_model.bin")
    config = {"architecture": "test_resnet", "pretrained_cfg": source.pretrained_cfg}
    (tmp_path / "config.json").write_text(json.dumps(config))

    loaded = parse_architecture({"name": "fpn", "backbone": str(tmp_path)}).build(2, 1, 2)

    assert torch.equal(loaded.pyramid.encoder.layer2[0].conv1.weight, source.layer2[0].conv1.weight)
    with pytest.raises(InputError, match="resnet19"):
        parse_architecture({"name": "fpn", "backbone": "resnet19"}).build(2, 1, 2)
