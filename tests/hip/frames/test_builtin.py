"""The package's own model, on simulated frames that it never saw and on the public real ones."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import coxa
from coxa.hip.frames.window import ORIENTATIONS, oriented
from coxa.hip.geometry.lines import GrafLines
from coxa.hip.summary import describe
from coxa.simulate.hip.frames.frame import draw_frame
from coxa.simulate.hip.frames.hip import draw_hip
from coxa.subject.age import Age


@pytest.fixture(scope="module")
def measurer():
    return coxa.Measurer("builtin")


@pytest.fixture(scope="module")
def measure(measurer):
    return lambda picture: measurer(coxa.Scan(np.ascontiguousarray(picture)[None], "frames"))


def simulated(seed, alpha_deg, fault=None):
    rng = np.random.default_rng([77, seed])
    hip = draw_hip(rng, 50, alpha_deg)
    return hip, draw_frame(rng, hip, fault, 0.8)


def side_by_side(*pictures):
    height = max(map(len, pictures))
    return np.hstack([np.pad(own, [(0, height - len(own)), (0, 0)]) for own in pictures])


@pytest.fixture(scope="module")
def real(public_data):
    """A coronal frame, a transverse one, and the two of a dislocated hip."""
    normal = coxa.read_scan(public_data / "radiopaedia/dicom/171555.dcm").array
    return normal[4], normal[3], coxa.read_scan(public_data / "radiopaedia-more/72628.dcm").array


def test_simulated_hips_of_every_alpha_are_measured(measure):
    hips = [simulated(seed, alpha) for seed, alpha in enumerate(np.linspace(44, 76, 24))]

    results = [measure(frame.image)[0] for _, frame in hips]

    errors = [
        abs(result.alpha_deg - hip.bone.alpha_deg)
        for result, (hip, _) in zip(results, hips, strict=True)
        if result.status == "ok"
    ]
    assert len(errors) >= 21
    assert np.mean(errors) < 1.6


@pytest.mark.parametrize("axes", ORIENTATIONS[1:], ids=range(1, 8))
def test_no_mirroring_or_transposing_moves_alpha(measure, axes):
    picture = simulated(0, 62)[1].image

    (plain,), (turned,) = measure(picture), measure(oriented(picture, axes))

    assert turned.alpha_deg == pytest.approx(plain.alpha_deg, abs=0.15)
    middle = (np.array(picture.shape[::-1]) - 1) / 2
    moved = axes @ (plain.points["lower_limb"] - middle) + np.abs(axes) @ middle
    assert turned.points["lower_limb"] == pytest.approx(moved, abs=0.3)


def test_the_points_redraw_the_angles_on_unequal_pixels(measurer, measure):
    _, frame = simulated(0, 62)
    picture = Image.fromarray(frame.image)
    wide = np.asarray(picture.resize((2 * picture.width, picture.height)))[None]

    reading = measurer.read(coxa.Scan(wide, "frames", np.diag([0.1, 0.2, 1, 1])))

    (result,) = reading.results
    lines = GrafLines({name: np.array(at) * [0.1, 0.2] for name, at in result.points.items()})
    assert lines.alpha_deg == pytest.approx(result.alpha_deg)
    assert result.alpha_deg == pytest.approx(measure(picture)[0].alpha_deg, abs=1)
    head = reading.masks["femoral_head"][0, :, ::2]
    assert coxa.score(frame.labels["femoral_head"], head, None).dice > 0.9


def test_a_dual_screen_gives_both_hips_and_its_summary_is_the_worse(measurer):
    screen = side_by_side(simulated(0, 68)[1].image, simulated(2, 52)[1].image)
    cine = coxa.Scan(np.stack([screen] * 2), "frames")

    results = measurer(cine)

    assert [(own.frame, own.pane) for own in results] == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert [own.alpha_deg for own in results[:2]] == pytest.approx([68, 52], abs=4)
    assert describe(cine, results, Age(), is_cine=True)["summary"]["pane"] == 1


@pytest.mark.parametrize("fault", ["transverse", "no_hip"])
def test_what_is_no_coronal_hip_gets_no_angle(measure, fault):
    results = [own for seed in range(8) for own in measure(simulated(seed, 62, fault)[1].image)]

    assert all(own.alpha_deg is None and own.points is None for own in results)
    if fault != "transverse":
        assert not any("transverse_view" in own.reason_codes for own in results)


def test_nearly_every_plane_off_the_roofs_middle_is_declined(measure):
    results = [measure(simulated(seed, 62, "off_plane")[1].image)[0] for seed in range(8)]

    assert sum(own.status != "ok" for own in results) >= 7


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (200, 300)])
@pytest.mark.parametrize("top", [1, 256, 60_000])
def test_blanks_and_noise_are_not_recognised(measure, shape, top):
    (result,) = measure(np.random.default_rng(0).integers(top, size=shape))

    assert (result.status, result.reason_codes) == ("failed", ["not_recognised"])


def test_a_real_hip_reads_the_same_under_wrong_lines_and_on_a_large_screen(measure, real):
    (plain,), picture = measure(real[0]), Image.fromarray(real[0].copy())
    small = np.pad(picture.resize((430, 322), Image.Resampling.LANCZOS), [(220, 530), (280, 314)])
    x, y = plain.points["ilium_end"]
    ImageDraw.Draw(picture).line([(x - 200, y), (x, y), (x + 220, y + 205)], 255, 2)

    assert plain.alpha_deg > 58 and plain.decentred is False
    assert [measure(own)[0].alpha_deg for own in (picture, small)] == pytest.approx(
        [plain.alpha_deg] * 2, abs=1.5
    )


def test_a_real_transverse_view_is_named_even_beside_a_coronal_one(measure, real):
    left, right = measure(side_by_side(real[1], real[0]))

    assert (left.pane, left.alpha_deg, left.reason_codes) == (0, None, ["transverse_view"])
    assert (right.pane, right.status) == (1, "ok")


def test_a_real_dislocated_hip_is_decentred_in_both_frames(measure, real):
    results = [measure(frame)[0] for frame in real[2]]

    assert all(own.decentred and own.graf_type in ("IV", "III/IV") for own in results)
