"""The GPU's fast paths. All but the CUDA graph itself are also tried without one."""

import copy

import numpy as np
import pytest
import torch
from monai.networks import nets
from tiny import SEGMENTER, squares
from torch._dynamo.testing import CompileCounter

from coxa.cohort.samples import Samples
from coxa.nets.losses import LOSSES
from coxa.settings.files import check_settings
from coxa.settings.profiles import profile_params
from coxa.settings.workflow import Hardware
from coxa.training.batches import Batches
from coxa.training.fit import fit
from coxa.training.launching import Launcher, can_compile, choose_launch
from coxa.training.learner import Learner
from coxa.training.plan import Plan
from coxa.training.skip_connections import simplify_skip_connections


@pytest.fixture(params=["unet3d", "resnet_sphere", "densenet_adequacy"])
def learner(request):
    method = check_settings(profile_params("demo"), "demo").methods[request.param]
    pictures = np.zeros((2, 1 + len(method.structures), *method.size[::-1]), np.uint8)
    values = np.ones((2, method.outputs), np.float32)
    samples = Samples(pictures, values, values > 0, np.zeros(2))
    return Learner(Plan(method, 1, 1), samples, np.zeros(2, bool), seed=0, validations=1)


@pytest.mark.parametrize("size", [(64, 64), (44, 72), (36, 40, 44)])
def test_the_plainer_skip_connections_change_no_output(size):
    plain, image = SEGMENTER.network.build(len(size), 1, 2).eval(), torch.rand(1, 1, *size)
    simplify_skip_connections(fast := copy.deepcopy(plain))

    torch.testing.assert_close(fast(image), plain(image))


@pytest.mark.parametrize(
    "build",
    [
        lambda: nets.BasicUNet(2, 1, 2, [4] * 6, upsample="nontrainable"),
        lambda: nets.BasicUNet(2, 1, 2, [4] * 6, upsample="pixelshuffle"),
        lambda: nets.BasicUNetPlusPlus(2, 1, 2, [4] * 6),
        lambda: nets.FlexibleUNet(1, 2, "efficientnet-b0"),
        lambda: nets.FlexibleUNet(1, 2, "efficientnet-b0", upsample="deconv"),
    ],
)
def test_monais_other_networks_keep_their_outputs(build):
    plain, image = build().eval(), torch.rand(1, 1, 64, 64)
    simplify_skip_connections(fast := copy.deepcopy(plain))

    torch.testing.assert_close(fast(image), plain(image))


def test_a_step_never_reads_a_value_back_from_the_device(learner):
    """Tensors on `meta` have no values, and mix with the host's no better than a GPU's do."""
    device, method = torch.device("meta"), learner.method
    batch = Batches(learner.samples, method, device).take(torch.arange(2), augment=True)
    network = learner.network.to(device)

    (LOSSES[method.loss](network(batch.inputs), batch.targets) * batch.known).sum().backward()

    assert {weights.grad.device for weights in network.parameters()} == {device}


def test_a_network_compiles_once_and_in_one_piece(learner):
    torch.compiler.reset()
    compiled = torch.compile(learner.network, backend=(counter := CompileCounter()), dynamic=False)

    for _ in range(2):
        compiled(torch.rand(2, 1, *learner.method.size[::-1]))

    assert counter.frame_count == 1


def test_a_gpu_gets_a_graph_and_for_a_long_training_the_compiler(monkeypatch):
    monkeypatch.setattr("coxa.training.launching.can_compile", lambda: True)
    cuda, cpu = torch.device("cuda"), torch.device("cpu")
    cases = [(cuda, 1, 1e8), (cuda, 1, 1e11), (cuda, 2, 1e11), (cpu, 1, 1e11)]

    assert [choose_launch("auto", *case) for case in cases] == [
        "graph",
        "compiled",
        "plain",
        "plain",
    ]
    monkeypatch.setattr("coxa.training.launching.can_compile", lambda: False)
    assert choose_launch("auto", cuda, 1, 1e11) == "graph"


@pytest.mark.parametrize("launch", ["graph", "compiled"])
def test_each_launch_trains_as_the_plain_one_does(launch):
    if launch == "graph" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    if launch == "compiled" and not can_compile():
        pytest.skip("there is no compiler")

    fast, plain = (trained(own) for own in (launch, "plain"))

    assert fast.how_it_ran["launch"] == launch
    first, *_, last = zip(fast.history, plain.history, strict=True)
    assert first[0]["loss"] == pytest.approx(first[1]["loss"], rel=0.02)
    assert last[0]["validation_error"] == pytest.approx(last[1]["validation_error"], abs=0.05)


def trained(launch):
    return fit(SEGMENTER, squares(), Hardware(precision="32-true", launch=launch), 0, held_out=0)


def crashing(network, launch, example):
    raise RuntimeError("operation not permitted when stream is capturing")


def replaying_its_first_input(network, launch, example):
    return lambda inputs: network(example)


def with_wrong_gradients(network, launch, example):
    return lambda inputs: 2 * (outputs := network(inputs)) - outputs.detach()


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (crashing, "capturing"),
        (replaying_its_first_input, "differ"),
        (with_wrong_gradients, "gradients differ"),
    ],
)
def test_a_launch_that_fails_or_differs_gives_way_and_leaves_no_trace(
    monkeypatch, capsys, broken, cause
):
    monkeypatch.setattr("coxa.training.launching._fast_forward", broken)
    hardware = Hardware(accelerator="cpu", precision="32-true")

    fallen, plain = (
        fit(SEGMENTER, squares(), hardware.model_copy(update={"launch": own}), 0, held_out=0)
        for own in ("compiled", "plain")
    )

    assert fallen.history == plain.history
    assert fallen.how_it_ran["launch"] == "plain"
    assert cause in fallen.how_it_ran["launch_fault"]
    assert cause in capsys.readouterr().err


def test_dropout_alone_is_no_difference(monkeypatch):
    monkeypatch.setattr("coxa.training.launching._fast_forward", lambda network, *_: network)
    torch.manual_seed(0)
    network = nets.DenseNet(2, 1, 1, 8, 8, [2], dropout_prob=0.5)
    launchers = [Launcher(network, "graph") for _ in range(30)]

    for launcher in launchers * 3:
        launcher(torch.rand(1, 1, 32, 32))

    assert [launcher.fault for launcher in launchers] == [""] * 30
