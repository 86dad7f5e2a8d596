import itertools

import numpy as np
import pandas as pd
import phantoms
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import coxa
from coxa.anatomy.head import Sphere, fit_head, sphere_through
from coxa.core.arrays import bounding_box
from coxa.core.axes import Axes
from coxa.core.errors import UnmeasurableError
from coxa.hip.adequacy.plausibility import implausibility
from coxa.hip.findings import measure_masks
from coxa.hip.references import head_from_points, ribbon


def scan_of(phantom):
    shape = phantom.labels["pelvis"].shape
    kind = "volume" if len(phantom.spacing) == 3 else "frames"
    return coxa.Scan(np.zeros(shape, np.uint8), kind, np.diag([*phantom.spacing, 1, 1][:4]))


def measured(phantom, **options):
    (result,) = coxa.measure(scan_of(phantom), phantom.labels, **options)
    return result


def test_analytic_hips_are_measured_within_the_stated_limits():
    errors = []
    for phantom in phantoms.varied_hips(24, seed=7):
        result = measured(phantom)
        errors.append(
            [
                getattr(result, name) - getattr(phantom, name)
                for name in ("alpha_deg", "fhc_percent", "ocr_mm")
            ]
        )
    alpha, coverage, rim = np.abs(errors).T

    assert alpha.mean() < 0.5
    assert alpha.max() < 1.5
    assert coverage.max() < 1
    assert rim.max() < 0.75


@given(
    alpha=st.floats(38, 75), tilt=st.floats(-12, 12), depth=st.floats(-3, 2), mirrored=st.booleans()
)
def test_a_frame_gives_its_alpha_and_coverage_on_unequal_pixels(alpha, tilt, depth, mirrored):
    phantom = phantoms.hip(alpha, tilt_deg=(0, 0, tilt), spacing=(0.08, 0.12), head_depth_mm=depth)
    if mirrored:
        phantom.pelvis, phantom.head = phantom.pelvis[:, ::-1], phantom.head[:, ::-1]

    result = measured(phantom)

    # A tangent has one edge to go by, and a pixel is 0.5° of the ilium and 0.7° of the roof.
    assert result.alpha_deg == pytest.approx(alpha, abs=0.9)
    # The base line lies on the bone's outer edge: 0.6 mm out, which is 4% of the head.
    assert result.fhc_percent == pytest.approx(phantom.fhc_percent + 4, abs=1.5)


@pytest.mark.parametrize(
    "order", ["".join(axes) for axes in itertools.permutations("xyz")] + ["-x-yz"]
)
def test_masks_give_the_same_measures_in_any_axis_order(order):
    phantom = phantoms.hip(57, cup=0.03, tilt_deg=(4, -6, 5), spacing=(0.4, 0.4, 0.4))
    phantom.pelvis, phantom.head = map(Axes(order).to_stored, (phantom.pelvis, phantom.head))

    result = measured(phantom)

    assert result.alpha_deg == pytest.approx(57, abs=0.7)
    assert result.fhc_percent == pytest.approx(phantom.fhc_percent, abs=1)


def test_a_dislocated_head_is_not_given_a_normal_type():
    phantom = phantoms.hip(64, spacing=(0.1, 0.1))
    phantom.head = Sphere(np.array([15.0, 8.0]), 6.0).mask(phantom.head.shape, phantom.affine)

    result = measured(phantom)

    assert result.fhc_percent == 0
    assert result.graf_type == "III/IV"
    assert any("decentred" in reason for reason in result.reasons)


def test_the_thesis_recipe_finds_a_rim_that_a_cubic_can_follow():
    # y = x³/500 + x²/16 + z²/40 curves most at x = 1.2, where (1 + y'²)^1.5 / y'' is 7.45 mm.
    z, y, x = (np.indices((60, 120, 120)) - np.reshape([30, 30, 60], (3, 1, 1, 1))) * 0.25
    pelvis = (np.abs(y - (x**3 / 500 + x**2 / 16 + z**2 / 40)) < 0.6) & (np.abs(x) < 10)
    head = (x - 9) ** 2 + y**2 + z**2 < 25
    scan = coxa.Scan(np.zeros(x.shape), "volume", np.diag([0.25, 0.25, 0.25, 1]))

    (result,) = coxa.measure(scan, {"pelvis": pelvis, "femoral_head": head}, geometry="thesis")

    assert result.ocr_mm == pytest.approx(7.45, abs=0.2)
    assert result.alpha_deg < 90  # not its supplement


@pytest.mark.parametrize(
    "draw",
    [
        lambda x, y, z: x < -1,
        lambda x, y, z: (x == 3) & (y == 3) & (z == 3),
        lambda x, y, z: abs(y - 20) < 2,
        lambda x, y, z: (x - 25) ** 2 + (y - 25) ** 2 + (z - 15) ** 2 < 150,
        lambda x, y, z: np.random.default_rng(0).random(x.shape) < 0.05,
        lambda x, y, z: (y == 5) & (z == 5),
        lambda x, y, z: x >= 0,
    ],
    ids=["empty", "a voxel", "a plane", "a ball", "noise", "a line", "everything"],
)
@pytest.mark.parametrize("kind", ["volume", "frames"])
def test_a_hopeless_mask_gives_null_with_a_reason(draw, kind):
    z, y, x = np.indices((30, 50, 60))
    mask = draw(x, y, z) if kind == "volume" else draw(x, y, z)[15:16]

    (result,) = coxa.measure(coxa.Scan(np.zeros(mask.shape), kind, np.eye(4)), {"pelvis": mask})

    assert (result.status, result.alpha_deg, result.graf_type) == ("failed", None, None)
    assert "pelvis" in result.reasons[0]


@pytest.mark.parametrize(
    ("spoil", "scale", "cause"),
    [
        (lambda mask: mask, 1, None),
        (lambda mask: mask[::-1], 1, "along the probe"),
        (lambda mask: mask, 3, "not an infant's"),
        (lambda mask: mask | np.roll(mask, 130, axis=0) * (np.arange(420) < 130), 1, "separate"),
    ],
    ids=["sound", "upside down", "too large", "in pieces"],
)
def test_a_finding_that_no_hip_could_give_is_objected_to(spoil, scale, cause):
    phantom = phantoms.hip(spacing=(0.1, 0.1))
    masks = {"pelvis": spoil(phantom.pelvis), "femoral_head": spoil(phantom.head)}

    objection = implausibility(measure_masks(masks, phantom.affine * scale, True), True)

    assert objection is None if cause is None else cause in objection.text


def test_a_missing_head_nulls_only_coverage():
    phantom = phantoms.hip(55, spacing=(0.4, 0.4, 0.5))

    (result,) = coxa.measure(scan_of(phantom), {"ilium": phantom.pelvis})

    assert (result.status, result.fhc_percent) == ("ok", None)
    assert result.alpha_deg == pytest.approx(55, abs=1)


def test_without_calibration_angles_come_out_and_millimetres_do_not():
    phantom = phantoms.hip(55, spacing=(0.1, 0.1))

    (result,) = coxa.measure(
        coxa.Scan(np.zeros((1, *phantom.head.shape)), "frames"), phantom.labels
    )

    assert result.alpha_deg == pytest.approx(55, abs=0.5)
    assert result.ocr_mm is None
    assert any("spacing" in reason for reason in result.reasons)


@given(centre_z=st.floats(2, 12), radius=st.floats(6, 9), has_hole=st.booleans())
def test_a_head_cut_by_the_field_of_view_gives_its_whole_sphere(centre_z, radius, has_hole):
    affine, centre = np.diag([0.4, 0.3, 0.6]), np.array([12.1, 11.3, centre_z])
    distance = np.linalg.norm(np.indices((40, 80, 60)).T[..., ::-1] @ affine - centre, axis=-1).T

    sphere = fit_head((distance < radius) & (distance >= 2.5 * has_hole), affine)

    assert sphere.centre == pytest.approx(centre, abs=0.1)
    assert sphere.radius == pytest.approx(radius, abs=0.1)


def test_key_points_give_a_sphere_and_a_mask_cut_to_their_box():
    directions = np.array([[1, 0, 0], [-1, 0, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1.0]])

    sphere, cut = head_from_points(10 + 6 * directions, (100, 100, 100), np.eye(3) * 0.2)

    assert (*sphere.centre, sphere.radius) == pytest.approx((10, 10, 10, 6))
    assert cut.sum() * 0.2**3 == pytest.approx(2 / 3 * np.pi * 6**3, rel=0.03)  # the upper half


def test_key_points_in_one_plane_fix_no_sphere():
    with pytest.raises(UnmeasurableError, match="flat"):
        sphere_through(np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0.0]]))


def test_a_contour_becomes_a_ribbon_around_itself_and_a_ribbon_stays():
    contour = np.zeros((60, 80), bool)
    contour[30, 10:70] = True

    thick = ribbon(contour, np.diag([0.2, 0.1]), 1.45)

    assert np.flatnonzero(thick[:, 40]).tolist() == list(range(23, 38))
    assert np.array_equal(ribbon(thick, np.diag([0.2, 0.1]), 1.45), thick)


def test_a_volume_also_gives_the_values_of_its_standard_plane():
    phantom = phantoms.hip(54, cup=0.04, tilt_deg=(7, 0, -5), head_depth_mm=-1.5)

    result = measured(phantom)

    assert result.plane_alpha_deg == pytest.approx(54, abs=0.7)
    assert result.plane_fhc_percent == pytest.approx(100 * (7.5 - 1.5) / 15, abs=1)  # d/D
    assert result.plane_slice == pytest.approx(13 / 0.3, abs=1.5)


def test_the_drawn_surface_lies_in_the_mask_that_it_was_fitted_to():
    phantom = phantoms.hip(58, cup=0.04, tilt_deg=(5, 6, -7))

    mesh = measure_masks({"pelvis": phantom.pelvis}, phantom.affine, True).bone.mesh

    x, y, z = np.round(mesh[3:-3, 3:-3] / 0.3).astype(int).reshape(-1, 3).T
    assert phantom.pelvis[z, y, x].mean() > 0.95


def test_turning_mirroring_or_specking_a_real_mask_leaves_alpha_alone(public_data):
    def alpha(mask):
        return coxa.measure(coxa.Scan(mask[None], "frames"), {"pelvis": mask})[0].alpha_deg

    table = pd.read_csv(public_data / "radiopaedia/frames.csv", dtype={"case": str})
    moves = []
    for case, rows in table[table["view"] == "coronal_masks_usable"].groupby("case"):
        masks = coxa.read_scan(public_data / f"radiopaedia/labels/{case}.nii.gz").array == 1
        for mask in masks[rows["frame"]]:
            mask = np.pad(mask[bounding_box(mask)], 80)
            specked = mask.copy()
            specked[5:13, 90:98] = True
            turned = [ndimage.rotate(mask.astype("f4"), turn, order=1) > 0.5 for turn in (-10, 10)]
            changed = [alpha(other) for other in (*turned, mask[:, ::-1], specked)]
            moves += [abs(value - alpha(mask)) for value in changed]

    assert np.mean(moves) < 0.5 and max(moves) < 1.5
