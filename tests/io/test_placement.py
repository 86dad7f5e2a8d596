import base64
import io
import json

import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK
from files import (
    SPACING,
    ball,
    item,
    region,
    write_dicom,
    write_image,
    write_labelme,
    write_markups,
)
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pydicom import uid

import coxa
from coxa.io.nrrd import write_segmentation

BALL = ball()
VOLUME = BALL.astype(np.uint8) * 200
FRAME = VOLUME[10]
REGIONS = {"SequenceOfUltrasoundRegions": [region(0.04, 0.05)]}
STEPS = {"PixelSpacing": [0.5, 0.4], "SpacingBetweenSlices": 0.8}
RADIOGRAPH = {
    "SOPClassUID": uid.DigitalXRayImageStorageForPresentation,
    "ImagerPixelSpacing": [2.8, 2.8],
}


def enhanced(order):
    return {
        "SOPClassUID": uid.EnhancedUSVolumeStorage,
        "SharedFunctionalGroupsSequence": [
            item(PixelMeasuresSequence=[item(PixelSpacing=[0.5, 0.4])])
        ],
        "PerFrameFunctionalGroupsSequence": [
            item(PlanePositionVolumeSequence=[item(ImagePositionVolume=[0.0, 0.0, 0.8 * z])])
            for z in order
        ],
    }


DICOMS = {
    "still": (FRAME, REGIONS),
    "aspect": (FRAME, {"PixelAspectRatio": [3, 2]}),
    "cine": (VOLUME, REGIONS | {"FrameTime": 40}),
    "volume": (VOLUME, STEPS),
    "oblique": (VOLUME, STEPS | {"ImageOrientationPatient": [0, 1, 0, 0, 0, -1]}),
    "enhanced": (VOLUME, enhanced(range(24))),
    "reversed": (VOLUME, enhanced(range(24)[::-1])),
    "radiograph": (FRAME, RADIOGRAPH | {"EstimatedRadiographicMagnificationFactor": 1.12}),
}


def geometry(image):
    return (*image.GetSize(), *image.GetOrigin(), *image.GetSpacing(), *image.GetDirection())


@pytest.mark.parametrize("name", DICOMS)
def test_a_written_segmentation_overlays_the_dicom_that_itk_reads(tmp_path, name):
    path = write_dicom(tmp_path / "a.dcm", DICOMS[name][0], **DICOMS[name][1])
    scan, ours = coxa.read_scan(path), tmp_path / "a.seg.nrrd"
    write_segmentation(ours, {"pelvis": scan.array > 0}, scan)
    # As release 0.3.0 wrote it: on the calibrated grid.
    affine = np.diag([1, 1.5, 1, 1]) if scan.affine is None else scan.affine
    header = {"space": "LPS", "space directions": affine[:3, :3].T, "space origin": affine[:3, 3]}
    earlier = tmp_path / "earlier.seg.nrrd"
    nrrd.write(str(earlier), scan.array.T // 200, header | {"Segment0_Name": "pelvis"})

    written, shown = SimpleITK.ReadImage(ours), SimpleITK.ReadImage(path)

    assert geometry(written) == pytest.approx(geometry(shown))
    assert np.array_equal(*(SimpleITK.GetArrayFromImage(image) > 0 for image in (written, shown)))
    for labels in (ours, earlier):
        assert np.array_equal(coxa.read_labels(labels, scan)["pelvis"], scan.array > 0)


def test_a_written_segmentation_overlays_a_series_that_itk_reads(tmp_path):
    paths = [
        write_dicom(tmp_path / f"IM{z}", pixels, ImagePositionPatient=[3, 4, z / 2], **REGIONS)
        for z, pixels in enumerate(VOLUME)
    ]

    write_segmentation(tmp_path / "a.seg.nrrd", {"pelvis": BALL}, coxa.read_scan(tmp_path))

    written = SimpleITK.ReadImage(tmp_path / "a.seg.nrrd")
    assert geometry(written) == pytest.approx(geometry(SimpleITK.ReadImage(paths)))


def test_segmentations_on_itks_grid_are_scored_in_the_scans_millimetres(tmp_path, coxa_command):
    scan = coxa.read_scan(write_dicom(tmp_path / "a.dcm", VOLUME, **STEPS))
    paths = tmp_path / "a.seg.nrrd", tmp_path / "b.seg.nrrd"
    for path, shift in zip(paths, (0, 3), strict=True):
        write_segmentation(path, {"pelvis": np.roll(BALL, shift, axis=0)}, scan)

    assert SimpleITK.ReadImage(paths[0]).GetSpacing()[2] == 1
    assert coxa_command("score", *paths, "--json").lines[0]["hausdorff_mm"] == pytest.approx(2.4)


@pytest.mark.parametrize("name", ["still", "volume", "enhanced", "reversed"])
def test_a_segmentation_that_slicer_cropped_on_itks_grid_is_placed(tmp_path, name):
    path = write_dicom(tmp_path / "a.dcm", DICOMS[name][0], **DICOMS[name][1])
    shown, scan = SimpleITK.ReadImage(path), coxa.read_scan(path)
    cropped = shown[2:25, 11:30, 4:17] if name != "still" else shown[2:25, 11:30, :]
    cropped = cropped > 0
    cropped.SetMetaData("Segment0_Name", "pelvis")
    SimpleITK.WriteImage(cropped, tmp_path / "a.seg.nrrd")

    assert np.array_equal(coxa.read_labels(tmp_path / "a.seg.nrrd", scan)["pelvis"], scan.array > 0)


@given(
    orientation=st.sampled_from(["LAS", "RPS", "RAS", "PLS", "LPI", "ARI"]),
    frames=st.sampled_from([slice(10, 11), slice(7, 11)]),
    header=st.sampled_from([REGIONS, {"PixelSpacing": [0.5, 0.4]}, {}]),
)
def test_a_mask_of_frames_may_be_stored_flipped_or_transposed(
    tmp_path_factory, orientation, frames, header
):
    folder = tmp_path_factory.mktemp("scan")
    scan = coxa.read_scan(write_dicom(folder / "a.dcm", VOLUME[frames], **header))
    mask = SimpleITK.GetImageFromArray(VOLUME[frames] // 200)
    mask.SetSpacing(SPACING)
    SimpleITK.WriteImage(SimpleITK.DICOMOrient(mask, orientation), folder / "a.nii.gz")

    assert np.array_equal(coxa.read_labels(folder / "a.nii.gz", scan)["pelvis"], BALL[frames])


def test_a_flipped_mask_of_a_still_that_lies_elsewhere_is_refused(tmp_path):
    scan = coxa.read_scan(write_dicom(tmp_path / "a.dcm", FRAME, **REGIONS))
    path = write_image(tmp_path / "a.nii.gz", BALL[10:11], direction=np.diag([1, -1, 1.0]))

    with pytest.raises(coxa.InputError, match="other directions"):
        coxa.read_labels(path, scan)


def test_a_mask_may_follow_the_qform_or_the_sform_but_not_be_in_doubt(tmp_path):
    qform, sform = np.diag([*SPACING, 1]), np.diag([*SPACING, 1])
    sform[:3, 3] = 2, 1.5, 0.8
    image = nibabel.Nifti1Image(VOLUME.T, sform)
    image.set_qform(qform, code=1)
    image.set_sform(sform, code=2)
    nibabel.save(image, tmp_path / "scan.nii.gz")
    by_itk = SimpleITK.ReadImage(tmp_path / "scan.nii.gz") > 0
    SimpleITK.WriteImage(by_itk, tmp_path / "itk.nii.gz")
    nibabel.save(nibabel.Nifti1Image(VOLUME.T // 200, sform), tmp_path / "nibabel.nii.gz")
    scan = coxa.read_scan(tmp_path / "scan.nii.gz")

    for name in ("itk.nii.gz", "nibabel.nii.gz"):
        assert np.array_equal(coxa.read_labels(tmp_path / name, scan)["pelvis"], BALL)
    SimpleITK.WriteImage(by_itk[5:25, 5:30, 2:17], tmp_path / "cropped.nii.gz")
    with pytest.raises(coxa.InputError, match="qform"):
        coxa.read_labels(tmp_path / "cropped.nii.gz", scan)


def write_picture(path):
    if path.suffix == ".png":
        return write_image(path, FRAME, origin=(0, 0))
    Image.fromarray(FRAME).save(path, dpi=(96, 96))
    return path


@pytest.mark.parametrize("name", ["a.jpg", "a.tif", "a.png", "radiograph", "still", "volume"])
def test_points_placed_in_slicer_land_on_their_pixels(tmp_path, name):
    if name in DICOMS:
        path = write_dicom(tmp_path / name, DICOMS[name][0], **DICOMS[name][1])
        scan = coxa.read_scan(path)
    else:
        scan = coxa.read_scan(path := write_picture(tmp_path / name), 2.5)
    shown = SimpleITK.ReadImage(path)
    index = (13, 20, 10 if name == "volume" else 0)
    position = (*shown.TransformIndexToPhysicalPoint(index[: shown.GetDimension()]), 0)[:3]

    points = coxa.read_points(write_markups(tmp_path / "a.mrk.json", {"bony_rim": position}), scan)

    assert points["bony_rim"] == pytest.approx((scan.affine @ [*index, 1])[:3], abs=1e-4)


def test_points_in_an_ultrasounds_true_millimetres_are_told_from_those_on_itks_grid(tmp_path):
    regions = [region(0.007, 0.009)]
    still = np.zeros((600, 800), np.uint8)
    scan = coxa.read_scan(write_dicom(tmp_path / "a", still, SequenceOfUltrasoundRegions=regions))

    for position in ((28, 27, 0), (400, 300, 0)):
        path = write_markups(tmp_path / "a.mrk.json", {"bony_rim": position})
        assert coxa.read_points(path, scan)["bony_rim"] == pytest.approx((28, 27, 0))


@given(dtype=st.sampled_from([np.uint8, np.int16]), other=st.sampled_from([2, 4, 104]))
def test_labels_that_nibabel_rescaled_are_whole_again(tmp_path_factory, dtype, other):
    path = tmp_path_factory.mktemp("labels") / "a.nii.gz"
    values = BALL * 1.0
    values[0, 0, 0] = other
    nibabel.save(nibabel.Nifti1Image(values.T, np.eye(4), dtype=dtype), path)

    masks = coxa.read_labels(path, coxa.Scan(VOLUME, "frames"))

    assert np.array_equal(masks["pelvis"], BALL)
    assert len(masks) == 2


def test_labelmes_background_erases_only_what_came_before(tmp_path):
    path = write_labelme(
        tmp_path / "a.json",
        FRAME.shape,
        ("femoral_head", "rectangle", [[0, 0], [19, 19]]),
        ("_background_", "rectangle", [[5, 5], [14, 14]]),
        ("labrum", "rectangle", [[5, 5], [6, 6]]),
    )

    masks = coxa.read_labels(path, coxa.Scan(FRAME[None], "frames"))

    assert {name: mask.sum() for name, mask in masks.items()} == {"femoral_head": 300, "labrum": 4}


def test_labelmes_mask_is_pasted_between_its_corners(tmp_path):
    png = io.BytesIO()
    Image.fromarray(FRAME[11:30, 2:25] // 200).save(png, "PNG")
    shape = {"label": "pelvis", "shape_type": "mask", "points": [[2.0, 11.0], [24.0, 29.0]]}
    shape["mask"] = base64.b64encode(png.getvalue()).decode()
    (tmp_path / "a.json").write_text(json.dumps({"shapes": [shape]}))

    masks = coxa.read_labels(tmp_path / "a.json", coxa.Scan(FRAME[None], "frames"))

    assert np.array_equal(masks["pelvis"][0], BALL[10])
