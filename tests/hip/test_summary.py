import av
import numpy as np
import pandas as pd
import phantoms
import pytest
from files import write_image
from hypothesis import given
from hypothesis import strategies as st

import coxa


def frames(*groups):
    """Each group is (how many, alpha, adequacy)."""
    values = [(alpha, adequacy) for count, alpha, adequacy in groups for _ in range(count)]
    return [
        coxa.Result(n, "ok", [], alpha, graf_type="I" if alpha >= 60 else "IIb", adequacy=adequacy)
        for n, (alpha, adequacy) in enumerate(values)
    ]


def measured(alpha, head_depth_mm):
    phantom = phantoms.hip(alpha, spacing=(0.2, 0.2), head_depth_mm=head_depth_mm)
    return coxa.measure(coxa.Scan(phantom.labels["pelvis"], "frames"), phantom.labels)[0]


def test_a_cine_is_the_median_of_all_its_standard_frames():
    results = frames((45, 55.0, 0.8), (5, 69.0, 0.95))
    results.append(coxa.Result(50, "inadequate", ["tilted"], 20.0, adequacy=0.2))

    summary = coxa.summarise(results[::-1], age_days=100)

    assert (summary.alpha_deg, summary.graf_type, summary.frames) == (55, "IIb", [*range(50)])
    assert coxa.summarise(results[-1:]).reasons == ["tilted"]


def test_the_interval_is_the_median_of_the_frames():
    results = [
        coxa.Result(n, "ok", [], 61.0 + n, (57 + n, 65 + n), graf_type="I") for n in range(5)
    ]

    summary = coxa.summarise(results, age_days=100)

    assert (summary.alpha_ci95_deg, summary.borderline) == ((59, 67), ("I", "IIb"))


def test_a_few_dysplastic_frames_make_a_normal_hip_borderline():
    summary = coxa.summarise(frames((45, 66.0, 0.9), (5, 55.0, 0.6)), age_days=100)

    assert (summary.alpha_deg, summary.borderline) == (66, ("I", "IIb"))
    assert "55°" in summary.reasons[0]


def test_frames_of_two_hips_get_no_angle():
    assert coxa.summarise(frames((3, 65.0, 0.9), (1, 48.0, 0.9))).alpha_deg is None


@pytest.mark.parametrize(("count", "decentred"), [(1, None), (30, True)])
def test_a_decentred_frame_is_never_outvoted(count, decentred):
    summary = coxa.summarise(frames((20, 64.0, 1.0)) + [measured(62, -5)] * count)

    assert (summary.graf_type, summary.decentred) == (None, decentred)
    assert "decentred" in summary.reasons[0]


@given(st.lists(st.tuples(st.integers(1, 9), st.floats(52, 70), st.floats(0.3, 1)), min_size=1))
def test_plain_type_one_means_that_every_standard_frame_is(groups):
    summary = coxa.summarise(frames(*groups), age_days=100)

    if summary.graf_type == "I" and summary.borderline is None:
        assert min(alpha for _, alpha, _ in groups) >= 60


def test_a_video_is_summarised_and_a_stack_of_stills_only_when_asked(tmp_path, coxa_command):
    hips = [phantoms.hip(alpha, spacing=(0.1, 0.1)) for alpha in (54, 55, 56)]
    labels = write_image(tmp_path / "a.nrrd", np.array([h.pelvis + 2 * h.head for h in hips], "u1"))
    stack = write_image(tmp_path / "a.tif", np.zeros((3, *hips[0].head.shape), "u1"))
    with av.open(tmp_path / "a.avi", "w") as video:
        stream = video.add_stream("ffv1", 25, width=420, height=340, pix_fmt="gray")
        for _ in hips:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((340, 420), "u1"), "gray")))
        video.mux(stream.encode())

    lines = [
        coxa_command(
            "measure", *given, "--labels", labels, "--json", "--out", tmp_path / "out"
        ).lines[0]
        for given in ([tmp_path / "a.avi"], [stack, "--cine"], [stack])
    ]

    assert [line["summary"]["alpha_deg"] for line in lines[:2]] == pytest.approx([55, 55], abs=0.5)
    assert "summary" not in lines[2]
    table = pd.read_csv(tmp_path / "out/results.csv").set_index("name")
    assert table.loc["a", "summary_alpha_deg"].tolist() == pytest.approx([55] * 3, abs=0.5)
    assert "tried_on" in table
