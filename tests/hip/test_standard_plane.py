"""The verdict on frames, from a stand-in for the network that draws the simulator's own labels."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import phantoms
import pytest

from coxa.hip import predicted
from coxa.hip.findings import measure_masks
from coxa.hip.segmenting import HipSegmentation
from coxa.inference.resampler import Resampler
from coxa.inference.segmentation import Segmentation
from coxa.simulate.hip.frames.frame import draw_frame
from coxa.simulate.hip.frames.hip import draw_hip
from coxa.subject.card import MeasurerCard

ADVICE = {
    "transverse": ("not_recognised", "no ilium with a bony roof"),
    "no_lower_limb": ("no_lower_limb", "no lower limb"),
    "no_labrum": ("no_labrum", "no labrum"),
    "tilted_ilium": ("tilted_ilium", "tilted ilium"),
    "ilium_cut": ("ilium_cut", "ilium is cut"),
}


@pytest.fixture(scope="module")
def frames():
    """Frames of centred hips with long roofs, by their fault."""
    rng = np.random.default_rng(0)
    hips = [draw_hip(rng, 60, alpha) for alpha in np.linspace(52, 72, 30)]
    long = [hip for hip in hips if np.linalg.norm(hip.bone.roof[-1]) > 1.05][:4]
    severities = dict.fromkeys([None, *ADVICE], 0.7) | {"no_lower_limb": 0.2}
    return {
        fault: [(hip, draw_frame(rng, hip, fault, severity)) for hip in long]
        for fault, severity in severities.items()
    }


@pytest.fixture
def examine(monkeypatch, tmp_path):
    def run(frame, learnt=("pelvis", "femoral_head", "labrum")):
        image, affine = frame.image, frame.pixel_mm * np.eye(2)
        resampler = Resampler(image.shape, affine, (256, 192))
        seen = Segmentation(
            resampler,
            {n: resampler.to_network(frame.labels[n][None]) for n in learnt},
            {},
            image.shape,
        )
        network = SimpleNamespace(
            card=SimpleNamespace(learnt=learnt, looks_closer=False), segment=lambda *_: seen
        )
        monkeypatch.setattr(predicted, "Network", lambda folder: network)
        card = MeasurerCard(kind="frames", segmenters={"pelvis": "a", "femoral_head": "a"})
        return predicted.Reader(tmp_path, card).analyse(image, affine, True)[0]

    return run


@pytest.mark.parametrize("fault", ADVICE)
def test_each_way_of_missing_the_plane_is_declined_and_named(frames, examine, fault):
    seen = [examine(frame) for _, frame in frames[fault]]

    reasons = [
        own for one in seen for own in (*one.adequacy.complaints, one.adequacy.objection) if own
    ]
    assert max(one.adequacy.score for one in seen) < (0.45 if fault == "no_labrum" else 0.3)
    assert any(own.code == ADVICE[fault][0] and ADVICE[fault][1] in own.text for own in reasons)


def test_standard_planes_pass_on_either_side_and_give_beta(frames, examine):
    hips, standard = zip(*frames[None], strict=True)
    mirrored = [
        replace(
            own, image=own.image[:, ::-1], labels={n: m[:, ::-1] for n, m in own.labels.items()}
        )
        for own in standard
    ]

    seen = [examine(frame) for frame in (*standard, *mirrored)]

    assert min(one.adequacy.score for one in seen) > 0.45
    assert {np.sign(one.found.bone.axes[0, 0]) for one in seen} == {-1, 1}
    assert not any("ocr_mm" in one.found.values for one in seen)
    truths = [hip.truth()["true_beta_deg"] for hip in hips * 2]
    assert [one.found.values["beta_deg"] for one in seen] == pytest.approx(truths, abs=6)


def test_an_echo_beyond_the_lower_limb_is_not_joined_to_the_roof():
    phantom = phantoms.hip(62, spacing=(0.1, 0.1))
    y, x = np.indices(phantom.pelvis.shape) / 10
    drawn = phantom.pelvis | (np.hypot((x - 26) / 2, y - 25) < 0.8)
    resampler = Resampler(drawn.shape, phantom.affine, (256, 192))

    seen = HipSegmentation(
        resampler, {"pelvis": resampler.to_network(drawn[None])}, {}, drawn.shape
    )

    assert measure_masks(seen.masks, phantom.affine, True).values["alpha_deg"] == pytest.approx(
        62, abs=0.5
    )
    assert not seen.masks["pelvis"][250, 260]


def test_a_check_that_was_never_learnt_is_skipped_and_said_to_be(frames, examine):
    _, frame = frames["no_labrum"][0]

    seen = examine(frame, learnt=("pelvis", "femoral_head"))

    assert seen.adequacy.score > 0.45
    assert "never learnt the labrum" in seen.adequacy.skipped[0].text
