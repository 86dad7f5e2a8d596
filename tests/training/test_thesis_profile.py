import numpy as np
import pytest

from coxa.cohort.samples import Samples
from coxa.settings.files import check_settings
from coxa.settings.profiles import profile_params
from coxa.settings.workflow import Hardware
from coxa.training.fit import fit
from coxa.training.learner import Learner

THESIS = check_settings(profile_params("thesis"), "thesis")
CUBE = (100, 100, 100)

# Network, size, loss, rate, batch, epochs and milestones, from the thesis's chapters 3 to 5.
RECIPES = {
    "unet2d": ("unet", (250, 250), "dice", 1e-4, 2, 30, ()),
    "unet2d_features": ("unet", (250, 250), "dice", 1e-4, 2, 30, ()),
    "unet3d_pelvis": ("unet", CUBE, "bce", 1e-3, 1, 90, (30, 60)),
    "unet3d_head": ("unet", CUBE, "bce", 1e-4, 1, 30, (10, 20)),
    "resnet_sphere": ("resnet", CUBE, "mse", 1e-3, 3, 210, (70, 140)),
    "densenet_sphere": ("densenet", CUBE, "mse", 1e-3, 3, 210, (70, 140)),
    "densenet_bmode": ("densenet", CUBE, "bce", 1e-4, 1, 150, ()),
    "densenet_masks": ("densenet", CUBE, "bce", 1e-4, 1, 150, ()),
    "densenet_masks_maybe": ("densenet", CUBE, "bce", 1e-4, 1, 150, ()),
}
# Millions of weights of the standard networks.
WEIGHTS = {
    "unet2d": 31.0,
    "unet3d_pelvis": 22.6,
    "resnet_sphere": 46.2,
    "densenet_masks": 11.3,
    "squeezenet": 0.72,
}


@pytest.mark.parametrize("name", RECIPES)
def test_the_profile_has_the_papers_settings(name):
    method = THESIS.methods[name]
    limits = method.augmentation

    assert (
        method.network.name,
        method.size,
        method.loss,
        method.learning_rate,
        method.batch_size,
        method.epochs,
        method.milestones,
    ) == RECIPES[name]
    assert (method.schedule, method.decay, method.weight_decay) == ("steps", 0.2, 0)
    assert (limits.stretch, limits.shift, limits.rotation_deg, limits.flip, limits.gamma) == (
        0.1,
        10,
        5,
        ("z",),
        (0.2, 2),
    )
    assert bool(limits.elastic) == (name == "unet3d_pelvis")


def test_the_profile_has_the_papers_cohort_and_regimes():
    cohort = THESIS.simulations["infants"]
    regimes = [THESIS.methods[name] for name in THESIS.methods_for("adequacy")]

    assert (cohort.patients, cohort.exams, cohort.sweeps, THESIS.split.folds) == (118, 2, 4, 4)
    assert round(cohort.patients * THESIS.split.test_share) == 34
    assert [(len(m.channels), m.maybe, m.network.dropout) for m in regimes] == [
        (1, "ignore", 0.5),
        (3, "ignore", 0.5),
        (3, "no", 0.5),
    ]


@pytest.mark.parametrize("name", WEIGHTS)
def test_each_network_takes_a_step_at_its_thesis_width(monkeypatch, name):
    method = THESIS.methods[name]
    method = method.changed({"size": [36] * method.dims, "epochs": 1, "batch_size": 2})
    channels = len(method.channels) + len(method.structures)
    pictures = np.random.default_rng(0).integers(
        256, size=(2, channels, *method.size), dtype=np.uint8
    )
    values = np.full((2, method.outputs), 0.4, np.float32)

    monkeypatch.delattr(Learner, "teardown")  # it would free the gradients
    learner = fit(
        method, Samples(pictures, values, values > 0, np.zeros(2)), Hardware(accelerator="cpu"), 0
    )

    trainable = [weights for weights in learner.parameters() if weights.requires_grad]
    assert learner.trainer.global_step == 1
    assert all(weights.grad is not None and weights.isfinite().all() for weights in trainable)
    assert sum(weights.numel() for weights in trainable) / 1e6 == pytest.approx(
        WEIGHTS[name], rel=0.01
    )
