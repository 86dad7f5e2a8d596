import io

import av
import nibabel
import nrrd
import numpy as np
import pydicom
import pytest
import SimpleITK
from files import ORIGIN, SPACING, ball, centre_mm, dicom, item, region, write_dicom, write_image
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate
from scipy.spatial.transform import Rotation

import coxa

VOLUME = ball().astype(np.uint8) * 200
FRAME = VOLUME[10]


@given(
    suffix=st.sampled_from([".nrrd", ".nii.gz", ".nii", ".mha", ".mhd"]),
    turn=st.tuples(*[st.floats(-180, 180)] * 3),
    mirrored=st.booleans(),
)
def test_a_volume_in_any_orientation_lies_where_itk_puts_it(
    tmp_path_factory, suffix, turn, mirrored
):
    direction = Rotation.from_euler("xyz", turn, degrees=True).as_matrix() * (
        1,
        1,
        1 - 2 * mirrored,
    )
    path = write_image(tmp_path_factory.mktemp("scan") / f"a{suffix}", VOLUME, direction=direction)

    scan = coxa.read_scan(path)

    assert scan.kind == "volume"
    assert np.array_equal(scan.array, VOLUME)
    assert scan.spacing_mm == pytest.approx(SPACING, abs=1e-5)
    expected = SimpleITK.ReadImage(path).TransformIndexToPhysicalPoint((13, 20, 10))
    assert centre_mm(scan.array > 0, scan) == pytest.approx(expected, abs=1e-3)


def test_a_nrrd_in_ras_is_turned_into_lps(tmp_path):
    header = {
        "space": "right-anterior-superior",
        "space directions": np.diag(SPACING),
        "space origin": ORIGIN,
    }
    nrrd.write(str(tmp_path / "a.nrrd"), VOLUME.T, header)

    scan = coxa.read_scan(tmp_path / "a.nrrd")

    assert centre_mm(scan.array > 0, scan) == pytest.approx((-17.7, 20, 15))


def test_axes_a_little_off_square_load_with_a_warning(tmp_path):
    affine = np.diag([*SPACING, 1])
    affine[0, 1] = 0.004
    nibabel.save(nibabel.Nifti1Image(VOLUME.T, affine), tmp_path / "a.nii.gz")

    with pytest.warns(UserWarning, match="right angles"):
        scan = coxa.read_scan(tmp_path / "a.nii.gz")

    assert centre_mm(scan.array > 0, scan) == pytest.approx((-5.28, -10, 8), abs=1e-4)


def test_time_is_never_taken_for_depth(tmp_path):
    nrrd.write(
        str(tmp_path / "a.nrrd"),
        VOLUME.T,
        {"kinds": ["domain", "domain", "time"], "spacings": [0.4, 0.5, 33]},
    )
    nibabel.save(
        nibabel.Nifti1Image(VOLUME.T[:, :, None], np.diag([*SPACING, 1])), tmp_path / "a.nii"
    )
    write_dicom(
        tmp_path / "a.dcm", VOLUME, PixelSpacing=[0.5, 0.4], SpacingBetweenSlices=0.8, FrameTime=40
    )

    for name in ("a.nrrd", "a.nii", "a.dcm"):
        scan = coxa.read_scan(tmp_path / name)
        assert (scan.kind, scan.spacing_mm[2]) == ("frames", None)
        assert np.array_equal(scan.array, VOLUME)


def test_a_placeholder_spacing_is_no_calibration_until_one_is_given(tmp_path):
    write_image(tmp_path / "a.nii.gz", VOLUME, spacing=(1, 1, 1))
    write_dicom(tmp_path / "a.dcm", VOLUME, PixelSpacing=[1, 1], SliceThickness=1)

    for name in ("a.nii.gz", "a.dcm"):
        assert coxa.read_scan(tmp_path / name).spacing_mm is None
        assert coxa.read_scan(tmp_path / name, SPACING).spacing_mm == pytest.approx(SPACING)
    assert coxa.read_scan(tmp_path / "a.dcm", 0.07).spacing_mm == (0.07, 0.07, None)


def test_a_multiframe_volume_has_row_first_spacing_and_steps_unlike_its_thickness(tmp_path):
    path = write_dicom(
        tmp_path / "noextension",
        VOLUME,
        PixelSpacing=[0.5, 0.4],
        SliceThickness=1.5,
        SpacingBetweenSlices=0.8,
    )

    assert coxa.read_scan(path).spacing_mm == pytest.approx(SPACING)


def test_an_enhanced_volume_is_sorted_by_its_frames_positions(tmp_path):
    order = np.random.default_rng(0).permutation(len(VOLUME))
    path = write_dicom(
        tmp_path / "a.dcm",
        VOLUME[order],
        SharedFunctionalGroupsSequence=[
            item(PixelMeasuresSequence=[item(PixelSpacing=[0.5, 0.4])])
        ],
        PerFrameFunctionalGroupsSequence=[
            item(PlanePositionVolumeSequence=[item(ImagePositionVolume=[0.0, 0.0, 0.8 * z])])
            for z in order
        ],
    )

    scan = coxa.read_scan(path)

    assert scan.spacing_mm == pytest.approx(SPACING)
    assert np.array_equal(scan.array, VOLUME)


def test_a_folder_of_slices_is_a_volume_unless_one_is_missing(tmp_path):
    for z, pixels in enumerate(VOLUME):  # the names sort 0, 1, 10, 11
        write_dicom(
            tmp_path / f"IM{z}",
            pixels,
            PixelSpacing=[0.5, 0.4],
            ImagePositionPatient=[0, 0, round(0.8 * z, 2)],
            SeriesInstanceUID="1.2.3",
        )

    assert np.array_equal(coxa.read_scan(tmp_path).array, VOLUME)
    (tmp_path / "IM7").unlink()
    with pytest.raises(coxa.InputError, match="unevenly"):
        coxa.read_scan(tmp_path)


def test_tissue_regions_calibrate_in_centimetres_and_doppler_traces_do_not(tmp_path):
    regions = [region(0.01, 1.5, spatial_format=3, units=(4, 7)), region(0.015, 0.02)]
    path = write_dicom(tmp_path / "a.dcm", FRAME, SequenceOfUltrasoundRegions=regions)

    assert coxa.read_scan(path).spacing_mm[:2] == pytest.approx((0.15, 0.2))


def test_a_split_screen_at_two_scales_is_refused(tmp_path):
    path = write_dicom(
        tmp_path / "a.dcm",
        FRAME,
        SequenceOfUltrasoundRegions=[region(0.01, 0.01), region(0.02, 0.02)],
    )

    with pytest.raises(coxa.InputError, match="regions"):
        coxa.read_scan(path)


@pytest.mark.parametrize(("bits", "dtype"), [(8, np.uint8), (12, np.uint16)])
def test_monochrome1_is_inverted_over_its_stored_bits(tmp_path, bits, dtype):
    path = write_dicom(tmp_path / "a.dcm", (2**bits - 1) - FRAME.astype(dtype), "MONOCHROME1", bits)

    assert np.array_equal(coxa.read_scan(path).array[0], FRAME)


def test_a_palette_gives_brightness_not_indices(tmp_path):
    entries = ((255 - np.arange(256)) * 257).astype("<u2").tobytes()
    dataset = dicom(255 - FRAME, "PALETTE COLOR")
    for offset in range(3):
        dataset.add_new(0x00281101 + offset, "US", [256, 0, 16])
        dataset.add_new(0x00281201 + offset, "OW", entries)
    dataset.save_as(tmp_path / "a.dcm", enforce_file_format=True)

    assert np.array_equal(coxa.read_scan(tmp_path / "a.dcm").array[0], FRAME)


@pytest.mark.parametrize("syntax", [uid.RLELossless, uid.JPEG2000Lossless])
def test_lossless_compression_changes_nothing(tmp_path, syntax):
    dataset = dicom(VOLUME)
    dataset.compress(syntax)
    dataset.save_as(tmp_path / "a.dcm", enforce_file_format=True)

    assert np.array_equal(coxa.read_scan(tmp_path / "a.dcm").array, VOLUME)


def test_lossless_jpeg_changes_nothing(tmp_path):
    SimpleITK.WriteImage(
        SimpleITK.GetImageFromArray(FRAME), tmp_path / "a.dcm", True, compressor="JPEG"
    )

    assert pydicom.dcmread(tmp_path / "a.dcm").file_meta.TransferSyntaxUID == uid.JPEGLosslessSV1
    assert np.array_equal(coxa.read_scan(tmp_path / "a.dcm").array[0], FRAME)


def test_pixels_that_are_not_square_keep_their_shape_without_a_scale(tmp_path):
    scan = coxa.read_scan(write_dicom(tmp_path / "a.dcm", FRAME, PixelAspectRatio=[3, 2]))

    assert scan.spacing_mm is None
    assert scan.probe_affine == pytest.approx(np.diag([1, 1.5]))


def test_a_ybr_jpeg_cine_is_converted_once(tmp_path):
    colours, jpeg = np.full((48, 64, 3), (200, 40, 30), np.uint8), io.BytesIO()
    Image.fromarray(colours).save(jpeg, "JPEG", quality=95, subsampling=1)
    dataset = dicom(
        np.stack([colours] * 5), "RGB", FrameTime=40, PhotometricInterpretation="YBR_FULL_422"
    )
    dataset.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
    dataset.PixelData = encapsulate([jpeg.getvalue()] * 5)
    dataset.save_as(tmp_path / "a.dcm", enforce_file_format=True)

    scan = coxa.read_scan(tmp_path / "a.dcm")

    assert (scan.kind, scan.array.shape, scan.frame_time_ms) == ("frames", (5, 48, 64), 40)
    assert scan.array == pytest.approx(0.299 * 200 + 0.587 * 40 + 0.114 * 30, abs=2)


@pytest.mark.parametrize("suffix", [".png", ".JPG", ".tif"])
def test_a_picture_stored_turned_is_read_upright_and_uncalibrated(tmp_path, suffix):
    flags = Image.Exif()
    flags[0x0112] = 6  # turn it clockwise to show it
    Image.fromarray(np.rot90(FRAME)).save(tmp_path / f"a{suffix}", exif=flags, dpi=(96, 96))

    scan = coxa.read_scan(tmp_path / f"a{suffix}")

    assert np.array_equal(scan.array[0] > 100, FRAME > 100)
    assert scan.spacing_mm is None


@pytest.mark.parametrize(("suffix", "turns"), [(".mp4", 1), (".mp4", 0), (".avi", 0)])
def test_a_video_is_read_as_a_player_shows_it(tmp_path, suffix, turns):
    stored = np.ascontiguousarray(np.rot90(FRAME, -turns))
    with av.open(tmp_path / f"a{suffix}", "w") as container:
        stream = container.add_stream(
            "mpeg4", rate=25, height=stored.shape[0], width=stored.shape[1]
        )
        if turns:
            stream.set_display_rotation(90 * turns)
        for _ in range(6):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(stored, "gray")))
        container.mux(stream.encode())

    scan = coxa.read_scan(tmp_path / f"a{suffix}")

    assert (scan.kind, scan.frame_time_ms) == ("frames", 40)
    assert np.array_equal(scan.array > 100, np.stack([FRAME > 100] * 6))


@pytest.mark.filterwarnings("ignore:.*region reaches")
@pytest.mark.parametrize(
    ("name", "kind", "shape", "pixel_mm"),
    [
        ("formats/dicom_us/OBXXXX1A.dcm", "frames", (1, 600, 800), 0.26229),
        ("formats/dicom_us/OBXXXX1A_rle.dcm", "frames", (1, 600, 800), 0.26229),
        ("formats/dicom_us/US1_J2KR.dcm", "frames", (1, 480, 640), None),
        ("formats/dicom_us/examples_ybr_color.dcm", "frames", (30, 240, 320), None),  # resized
        ("formats/dicom_us/examples_palette.dcm", "frames", (1, 350, 800), 0.26229),
        ("formats/dicom_us/ExplVR_BigEnd.dcm", "frames", (1, 60, 80), None),
        ("plus/BoneUltrasound_L14.igs.mha", "frames", (21, 616, 820), None),
        ("plus/SpinePhantomFreehandReconstructed.mha", "volume", (104, 106, 147), 0.5),
        ("radiopaedia/dicom/167854.dcm", "frames", (3, 851, 1216), None),
    ],
)
def test_files_from_real_programs_load_as_their_sources_describe(
    public_data, name, kind, shape, pixel_mm
):
    scan = coxa.read_scan(public_data / name)

    assert (scan.kind, scan.array.shape) == (kind, shape)
    assert (scan.spacing_mm or [None])[0] == pytest.approx(pixel_mm, abs=1e-4)
