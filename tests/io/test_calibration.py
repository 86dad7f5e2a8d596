import nibabel
import numpy as np
import pytest
from files import SPACING, ball, bounded_region, region, write_dicom, write_image, write_labelme
from hypothesis import given
from hypothesis import strategies as st

import coxa

pytestmark = pytest.mark.filterwarnings("ignore:.*keep their shape")

VOLUME = ball().astype(np.uint8) * 200
STILL = np.zeros((240, 320), np.uint8)


@pytest.mark.parametrize(
    "header",
    [
        {"PixelAspectRatio": [3, 2]},
        {"PixelAspectRatio": [3, 2], "PixelSpacing": [1, 1]},
        {"PixelSpacing": [0.3, 0.2]},
        {"SequenceOfUltrasoundRegions": [region(0.02, 0.03)]},
    ],
)
def test_one_spacing_leaves_alpha_as_it_is(tmp_path, coxa_command, header):
    scan = write_dicom(tmp_path / "a.dcm", STILL, **header)
    limb = [150 + 90 * np.cos(np.radians(57)), 50 + 90 * np.sin(np.radians(57)) / 1.5]
    points = {"ilium_start": [20, 50], "bony_rim": [150, 50], "lower_limb": limb}
    shapes = [(name, "point", [at]) for name, at in points.items()]
    labels = write_labelme(tmp_path / "a.json", STILL.shape, *shapes)

    done = coxa_command("measure", scan, "--labels", labels, "--spacing", 0.07, "--json")

    assert done.lines[0]["results"][0]["alpha_deg"] == pytest.approx(57)


@given(spacing=st.tuples(*[st.floats(0.05, 0.9)] * 3))
def test_one_spacing_is_x_and_keeps_the_shape_of_voxels(tmp_path_factory, spacing):
    path = write_image(tmp_path_factory.mktemp("scan") / "a.nrrd", VOLUME, spacing=spacing)

    found = coxa.read_scan(path, 0.07).spacing_mm

    assert found == pytest.approx(np.divide(spacing, spacing[0]) * 0.07, rel=1e-3)


def test_one_spacing_is_refused_where_only_the_slice_step_is_known(tmp_path):
    path = write_image(tmp_path / "a.nrrd", VOLUME, spacing=(1, 1, 0.5))

    with pytest.raises(coxa.InputError, match="Give three"):
        coxa.read_scan(path, 0.07)


def test_three_spacings_make_a_timed_sweep_a_volume_unless_frames_are_missing(tmp_path):
    even = write_dicom(tmp_path / "a.dcm", VOLUME, FrameTime=40)
    uneven = write_dicom(tmp_path / "b.dcm", VOLUME[:4], FrameTimeVector=[0, 40, 120, 40])

    scan = coxa.read_scan(even, SPACING)

    assert (scan.kind, scan.frame_time_ms) == ("volume", None)
    assert scan.spacing_mm == pytest.approx(SPACING)
    with pytest.raises(coxa.InputError, match="unevenly"):
        coxa.read_scan(uneven, SPACING)


def write_resized(path, bounds, **attributes):
    regions = [bounded_region(0.01, 0.015, bounds)]
    return write_dicom(path, STILL, SequenceOfUltrasoundRegions=regions, **attributes)


@pytest.mark.parametrize("bounds", [(0, 0, 639, 479), (80, 30, 590, 410), (60, 30, 300, 280)])
@pytest.mark.parametrize("header", [{}, {"PixelSpacing": [0.15, 0.1]}])
def test_a_resized_picture_loses_its_scale_and_keeps_its_shape(tmp_path, bounds, header):
    path = write_resized(tmp_path / "a.dcm", bounds, **header)

    with pytest.warns(UserWarning, match=r"a\.dcm.*resized"):
        scan = coxa.read_scan(path)

    assert scan.spacing_mm is None
    assert scan.probe_affine == pytest.approx(np.diag([1, 1.5]))
    assert coxa.read_scan(path, 0.2).spacing_mm[:2] == pytest.approx((0.2, 0.3))


def test_a_resized_picture_takes_a_pixel_spacing_that_was_updated(tmp_path):
    path = write_resized(tmp_path / "a.dcm", (0, 0, 639, 479), PixelSpacing=[0.3, 0.2])

    assert coxa.read_scan(path).spacing_mm[:2] == pytest.approx((0.2, 0.3))


def test_a_stretched_picture_needs_both_spacings(tmp_path):
    path = write_resized(tmp_path / "a.dcm", (0, 0, 319, 479))

    for spacing in (None, 0.1):
        with pytest.raises(coxa.InputError, match="stretched"):
            coxa.read_scan(path, spacing)
    assert coxa.read_scan(path, (0.1, 0.3)).spacing_mm[:2] == pytest.approx((0.1, 0.3))


@pytest.mark.parametrize("frames", [1, 3])
def test_nnunets_step_of_999_mm_marks_stills(tmp_path, frames):
    image = nibabel.Nifti1Image(VOLUME[:frames].T, np.diag([0.07, 0.07, 999, 1]))
    nibabel.save(image, tmp_path / "a.nii.gz")

    assert coxa.read_scan(tmp_path / "a.nii.gz").spacing_mm == pytest.approx((0.07, 0.07, None))
