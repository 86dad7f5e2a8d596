import copy
import itertools
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
from files import write_image
from tiny import SEGMENTER, squares
from torch.nn.functional import binary_cross_entropy_with_logits
from torchvision.models import squeezenet1_1

import coxa
from coxa.anatomy.head import Sphere
from coxa.cohort.samples import Samples
from coxa.inference.inputs import network_input
from coxa.inference.network import Network
from coxa.inference.resampler import Resampler
from coxa.nets import parse_architecture
from coxa.nets.losses import LOSSES
from coxa.nets.patches import InPatches
from coxa.settings.method import Augmentation
from coxa.settings.workflow import Hardware
from coxa.training.augment import _grid, move_spheres, warp
from coxa.training.export import export
from coxa.training.fit import fit
from coxa.training.plan import Plan
from coxa.training.thin_volumes import guard_thin_volumes
from coxa.training.tuning import tune

CPU = Hardware(accelerator="cpu", checkpoint_seconds=0)


def weights_of(learner):
    return torch.cat(
        [weights.flatten().float() for weights in learner.network.state_dict().values()]
    )


@pytest.mark.parametrize("size", [[6, 9], [5, 6, 9]])
def test_the_fast_grid_is_pytorchs(size):
    theta = torch.randn(3, len(size), len(size) + 1, generator=torch.Generator().manual_seed(0))

    expected = torch.nn.functional.affine_grid(theta, [3, 1, *size], align_corners=False)

    torch.testing.assert_close(_grid(theta, size), expected)


def test_sphere_targets_move_with_the_image():
    shape, sphere = (36, 40, 56), Sphere(np.array([31.0, 18.0, 20.0]), 6.0)
    canvas = Resampler(shape, np.eye(3), shape[::-1])
    torch.manual_seed(0)

    pictures, affine = warp(
        torch.tensor(sphere.mask(shape, np.eye(3))).float().expand(8, 1, *shape),
        Augmentation(zoom=0.2, shift=4, rotation_deg=20, flip=["x", "z"]),
    )
    moved = move_spheres(torch.tensor(canvas.encode(sphere)).float().expand(8, 4), affine)

    for picture, target in zip(
        pictures[:, 0].numpy(), map(canvas.decode, moved.numpy()), strict=True
    ):
        assert np.tensordot(np.indices(shape), picture, 3)[::-1] / picture.sum() == pytest.approx(
            target.centre, abs=0.1
        )
        assert (picture.sum() * 3 / 4 / np.pi) ** (1 / 3) == pytest.approx(target.radius, abs=0.15)


@pytest.mark.parametrize(("kernel", "stride"), [(3, 1), (3, 2), (7, 2), (1, 1), (1, 2)])
def test_mixed_precision_gives_the_gradients_of_full_precision_at_any_depth(kernel, stride):
    torch.manual_seed(0)
    convolution = torch.nn.Conv3d(32, 16, kernel, stride, kernel // 2)
    exact = copy.deepcopy(convolution).double()
    guard_thin_volumes(convolution)

    for depth in range(1, 2 * kernel + 3):
        volume = torch.randn(2, 32, depth, kernel, kernel + 1)
        with torch.autocast("cpu"):
            loss = convolution(volume).float().square().sum()
        (mixed,) = torch.autograd.grad(loss, convolution.weight)
        (expected,) = torch.autograd.grad(exact(volume.double()).square().sum(), exact.weight)
        assert (mixed - expected).norm() < 0.03 * expected.norm(), depth


@pytest.mark.parametrize("name", ["bce", "dice", "dice_bce"])
def test_the_fast_losses_have_the_values_and_gradients_of_the_plain_ones(name):
    torch.manual_seed(0)
    logits, target = (torch.randn(2, 3, 50) * 12).requires_grad_(), torch.rand(2, 3, 50)
    found, weights = logits.sigmoid(), torch.rand(2, 3)
    plain = {
        "bce": binary_cross_entropy_with_logits(logits, target, reduction="none").mean(2),
        "dice": 1 - (2 * (found * target).sum(2) + 10) / ((found**2 + target**2).sum(2) + 10),
    }

    losses = LOSSES[name](logits, target), sum(plain[part] for part in name.split("_"))

    torch.testing.assert_close(*losses)
    torch.testing.assert_close(*(torch.autograd.grad(loss, logits, weights)[0] for loss in losses))


def test_samples_larger_than_the_memory_train(tmp_path):
    method, memory = SEGMENTER.changed({"size": [1024, 1024], "epochs": 1}), psutil.virtual_memory()
    count = (2 * memory.total + psutil.swap_memory().total) // (3 * 1024**2)
    squares(1).save(tmp_path)
    np.lib.format.open_memmap(
        tmp_path / "pictures.npy", "w+", "u1", (count, 3, 1024, 1024)
    )  # sparse
    for name, shape in (("values", (count, 2)), ("known", (count, 2)), ("folds", count)):
        np.save(tmp_path / f"{name}.npy", np.ones(shape, "f4"))

    learner = fit(method, Samples.load(tmp_path), CPU, 0, share=8 / count)

    assert np.isfinite(learner.history[0]["loss"])
    (tmp_path / "pictures.npy").unlink()


def test_a_structure_that_nobody_labelled_is_never_drawn(tmp_path):
    export(fit(SEGMENTER, squares(known=(True, False)), CPU, seed=0), tmp_path, {})

    assert list(Network(tmp_path).segment(squares().pictures[0, 0], np.eye(2)).masks) == ["pelvis"]


def test_patches_fold_and_unfold_as_pixel_shuffle_does():
    mix, image = torch.nn.Conv2d(8, 12, 3, padding=1), torch.rand(2, 2, 6, 8)
    volume = torch.rand(2, 3, 4, 6, 8)

    torch.testing.assert_close(
        InPatches(mix, 2)(image), torch.pixel_shuffle(mix(torch.pixel_unshuffle(image, 2)), 2)
    )
    assert torch.equal(InPatches(torch.nn.Identity(), 2)(volume), volume)


def test_a_trained_network_finds_squares_as_onnx_and_drafts_a_volume(tmp_path, coxa_command):
    samples = squares()
    learner = fit(SEGMENTER.changed({"epochs": 40}), samples, CPU, seed=0, held_out=0)

    export(learner, tmp_path, {})

    image = samples.pictures[0, 0]
    found = Network(tmp_path).segment(image, np.eye(2)).masks["pelvis"]
    inputs = network_input(Resampler(image.shape, np.eye(2), SEGMENTER.size), ["echo"], image, {})
    assert np.array_equal(found, learner.network.eval()(torch.from_numpy(inputs))[0, 0] > 0)
    assert (found & (image > 0)).sum() / (found | (image > 0)).sum() > 0.8

    volume = write_image(tmp_path / "a.nrrd", samples.pictures[:3, 0], spacing=(0.3, 0.3, 2))
    command = ("draft", volume, "--network", tmp_path, "--out", tmp_path)
    assert coxa_command(*command).status == 0
    drafted = coxa.read_labels(tmp_path / "a.seg.nrrd", coxa.read_scan(volume))
    assert np.array_equal(drafted["pelvis"][0], found)
    assert "may hold corrections" in coxa_command(*command).err


def test_neither_held_out_samples_nor_unlabelled_structures_teach_anything():
    clean, spoilt = squares(known=(True, False)), squares(known=(True, False))
    spoilt.pictures[:, 2] = 0
    spoilt.pictures[spoilt.folds == 1] = 99

    trained = [
        weights_of(fit(SEGMENTER, samples, CPU, seed=0, held_out=1)) for samples in (clean, spoilt)
    ]

    assert torch.equal(*trained)


def test_a_killed_training_resumes_to_the_same_weights(tmp_path):
    def die(epoch):
        if epoch["epoch"] == 4:
            raise ConnectionAbortedError

    with pytest.raises(ConnectionAbortedError):
        fit(SEGMENTER, squares(), CPU, 0, held_out=0, checkpoint=tmp_path / "a.ckpt", on_epoch=die)
    epochs = []
    resumed = fit(
        SEGMENTER,
        squares(),
        CPU,
        0,
        held_out=0,
        checkpoint=tmp_path / "a.ckpt",
        on_epoch=epochs.append,
    )
    unbroken = fit(SEGMENTER, squares(), CPU, 0, held_out=0)

    assert [epoch["epoch"] for epoch in epochs] == [4, 5, 6]
    assert resumed.history == unbroken.history
    assert torch.equal(weights_of(resumed), weights_of(unbroken))


def test_a_checkpoint_that_is_cut_short_leaves_the_one_before(tmp_path, monkeypatch):
    save, path = torch.save, tmp_path / "a.ckpt"

    def die_in_the_second(checkpoint, file):
        assert Path(file.name).parent == tmp_path  # so that renaming it is atomic
        if len(checkpoint["history"]) < 2:
            return save(checkpoint, file)
        file.write(b"half")
        raise ConnectionAbortedError

    monkeypatch.setattr(torch, "save", die_in_the_second)
    with pytest.raises(ConnectionAbortedError):
        fit(SEGMENTER, squares(), CPU, 0, checkpoint=path)

    assert len(torch.load(path)["history"]) == 1


def test_a_stepped_schedule_falls_at_its_milestones_also_when_shortened():
    method = SEGMENTER.changed({"epochs": 90, "schedule": "steps", "milestones": [30, 60]})

    for share, steps in ((1, 900), (0.1, 90)):
        rates = map(Plan.of(method, 40, 1, share).share_of_rate, range(steps))
        assert list(rates) == pytest.approx(np.repeat([1, 0.2, 0.04], steps // 3))


def test_tuning_prunes_finds_the_optimum_and_survives_a_kill(tmp_path):
    method = SEGMENTER.changed(
        {"tuning": {"trials": 14, "search": {"learning_rate": {"low": 1e-4, "high": 0.1}}}}
    )
    folds_run = []

    def error(candidate, fold, share):
        folds_run.append(share)
        if len(folds_run) == 6:
            raise ConnectionAbortedError
        return abs(np.log10(candidate.learning_rate) + 3)

    with pytest.raises(ConnectionAbortedError):
        tune(method, error, 4, tmp_path / "journal", 0, worker=0, workers=2)
    trials = [
        trial
        for worker in (0, 1)
        for trial in tune(method, error, 4, tmp_path / "journal", 0, worker, 2)
    ]

    assert sorted(trial["trial"] for trial in trials) == list(range(14))
    assert all(len(trial["running_errors"]) == 4 for trial in trials if not trial["is_pruned"])
    assert sum(folds_run) < 14 * 4 / 2
    assert min(trial["error"] for trial in trials) < 0.3


def test_an_easy_first_fold_does_not_carry_a_trial_that_falls_behind(tmp_path):
    method = SEGMENTER.changed({"tuning": {"trials": 3, "search": {"weight_decay": [0.1, 0.2]}}})
    errors = itertools.chain([0.1, 0.3, 0.3, 0.3], [0.09, 0.4], [0.09, 0.28, 0.28, 0.28])

    trials = tune(method, lambda *_: next(errors), 4, tmp_path / "journal", 0)

    assert [len(trial["running_errors"]) for trial in trials] == [4, 2, 4]
    assert [trial["is_pruned"] for trial in trials] == [False, True, False]


def test_squeezenet_freezes_its_features_only_when_weights_were_loaded(tmp_path):
    source = squeezenet1_1()
    torch.save(source.state_dict(), tmp_path / "weights.pth")

    fresh, loaded = (
        parse_architecture({"name": "squeezenet", "pretrained": path}).build(2, 3, 1)
        for path in (None, str(tmp_path / "weights.pth"))
    )

    assert all(weights.requires_grad for weights in fresh[1].parameters())
    assert sum(weights.numel() for weights in loaded.parameters() if weights.requires_grad) == 513
    assert torch.equal(loaded[1][0].weight, source.features[0].weight)
