"""The verdict on frames, from a stand-in for the network that draws the simulator's own labels."""

from types import SimpleNamespace

import numpy as np
import phantoms
import pytest

from coxa.hip import predicted
from coxa.hip.findings import measure_masks
from coxa.hip.segmenting import HipSegmentation
from coxa.inference.resampler import Resampler
from coxa.inference.segmentation import Segmentation
from coxa.settings.cohort import Cohort
from coxa.simulate.hip.infant import simulate_infant
from coxa.subject.card import MeasurerCard

ADVICE = {
    "transverse": "transverse view",
    "no_lower_limb": "no lower limb",
    "no_labrum": "no labrum",
    "tilted_ilium": "tilted ilium",
    "ilium_cut": "ilium is cut",
}


@pytest.fixture(scope="module")
def sweeps():
    cohort = Cohort(kind="frames", exams=1, sweeps=3, doubtful=0, inadequate=0.5)
    return [sweep for infant in range(14) for sweep in simulate_infant(cohort, 0, infant)]


@pytest.fixture
def examine(monkeypatch, tmp_path):
    def run(sweep, learnt=("pelvis", "femoral_head", "labrum")):
        image, affine = sweep.scan.array[0], sweep.scan.probe_affine
        resampler = Resampler(image.shape, affine, (256, 192))
        seen = Segmentation(
            resampler, {n: resampler.to_network(sweep.labels[n]) for n in learnt}, {}, image.shape
        )
        network = SimpleNamespace(
            card=SimpleNamespace(learnt=learnt, looks_closer=False), segment=lambda *_: seen
        )
        monkeypatch.setattr(predicted, "Network", lambda folder: network)
        card = MeasurerCard(kind="frames", segmenters={"pelvis": "a", "femoral_head": "a"})
        return predicted.Reader(tmp_path, card).analyse(image, affine, True)

    return run


@pytest.mark.parametrize("fault", ADVICE)
def test_each_way_of_missing_the_plane_is_declined_and_named(sweeps, examine, fault):
    seen = [examine(sweep) for sweep in sweeps if sweep.row["fault"] == fault]

    reasons = [
        own for one in seen for own in (*one.adequacy.complaints, one.adequacy.objection) if own
    ]
    assert max(one.adequacy.score for one in seen) < (0.45 if fault == "no_labrum" else 0.3)
    assert any(ADVICE[fault] in own.text and own.code.startswith(fault) for own in reasons)


def test_standard_planes_pass_on_either_side_and_give_beta(sweeps, examine):
    standard = [sweep for sweep in sweeps if sweep.row["adequacy"] == "yes"]

    seen = [examine(sweep) for sweep in standard]

    assert min(one.adequacy.score for one in seen) > 0.45
    assert {np.sign(one.found.bone.axes[0, 0]) for one in seen} == {-1, 1}
    assert not any("ocr_mm" in one.found.values for one in seen)
    truths = [sweep.row["true_beta_deg"] for sweep in standard]
    assert [one.found.values["beta_deg"] for one in seen] == pytest.approx(truths, abs=2)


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


def test_a_check_that_was_never_learnt_is_skipped_and_said_to_be(sweeps, examine):
    sweep = next(sweep for sweep in sweeps if sweep.row["fault"] == "no_labrum")

    seen = examine(sweep, learnt=("pelvis", "femoral_head"))

    assert seen.adequacy.score > 0.45
    assert "never learnt the labrum" in seen.adequacy.skipped[0].text
