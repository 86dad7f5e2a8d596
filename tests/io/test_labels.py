import nrrd
import numpy as np
import pytest
import SimpleITK
from files import (
    ORIGIN,
    SPACING,
    ball,
    itk_image,
    region,
    write_dicom,
    write_image,
    write_labelme,
    write_markups,
)
from PIL import Image

import coxa
from coxa.io.nrrd import write_segmentation

BALL = ball()
POINTS = {"head_centre": (17.7, -20.0, 15.0), "bony_rim": (24.5, -27.0, 10.2)}


@pytest.fixture
def volume(tmp_path):
    return coxa.read_scan(write_image(tmp_path / "scan.nrrd", BALL * 200))


@pytest.fixture
def still():
    return coxa.Scan(np.zeros((1, 60, 80), np.uint8), "frames")


def write_slicer(path, array, origin, segments):
    """Each segment is (name, layer, value)."""
    header = {
        "space": "left-posterior-superior",
        "space origin": origin,
        "space directions": np.diag(SPACING),
    }
    if array.ndim == 4:
        header["space directions"] = np.vstack([np.full(3, np.nan), np.diag(SPACING)])
        header["kinds"] = ["list", "domain", "domain", "domain"]
    for number, segment in enumerate(segments):
        header |= {
            f"Segment{number}_{key}": str(value)
            for key, value in zip(("Name", "Layer", "LabelValue"), segment, strict=True)
        }
    nrrd.write(str(path), array.astype(np.uint8).T, header)
    return path


@pytest.mark.parametrize("orientation", ["LPS", "RPS", "SAL", "PIR"])
def test_labels_meet_a_volume_in_space_however_they_are_stored(tmp_path, volume, orientation):
    SimpleITK.WriteImage(
        SimpleITK.DICOMOrient(itk_image(BALL * 2), orientation), tmp_path / "a.nii.gz"
    )

    assert np.array_equal(coxa.read_labels(tmp_path / "a.nii.gz", volume)["femoral_head"], BALL)


def test_rounded_headers_are_accepted_and_far_off_ones_refused(tmp_path, volume):
    rounded = write_image(tmp_path / "a.mha", BALL, origin=tuple(np.add(ORIGIN, 1e-4)))
    far = write_image(tmp_path / "b.mha", BALL, origin=tuple(np.add(ORIGIN, (50, 0, 0))))

    assert np.array_equal(coxa.read_labels(rounded, volume)["pelvis"], BALL)
    with pytest.raises(coxa.InputError, match=r"b\.mha.*origin"):
        coxa.read_labels(far, volume)


def test_labels_follow_a_scan_whose_spacing_was_overridden(tmp_path, volume):
    rescaled = coxa.read_scan(volume.name, (0.2, 0.2, 0.2))

    assert np.array_equal(
        coxa.read_labels(write_image(tmp_path / "a.nrrd", BALL), rescaled)["pelvis"], BALL
    )


def test_labels_meet_frames_by_index_whatever_their_header_claims(tmp_path):
    cine = coxa.Scan(np.zeros(BALL.shape), "frames", np.diag([0.07, 0.07, 1, 1]))
    path = write_image(tmp_path / "a.nii.gz", BALL)

    assert np.array_equal(coxa.read_labels(path, cine)["pelvis"], BALL)
    with pytest.raises(coxa.InputError, match="size"):
        coxa.read_labels(path, coxa.Scan(np.zeros((3, 34, 40)), "frames"))


def test_a_cropped_segmentation_is_placed_by_its_origin(tmp_path, volume):
    origin = np.add(ORIGIN, np.multiply((2, 11, 4), SPACING))
    path = write_slicer(
        tmp_path / "a.seg.nrrd", BALL[4:17, 11:30, 2:25], origin, [("Femoral head", 0, 1)]
    )

    assert np.array_equal(coxa.read_labels(path, volume)["femoral_head"], BALL)


def test_segments_that_share_a_value_are_told_apart_by_layer_and_name(tmp_path, volume):
    other = np.roll(BALL, 4, axis=2)
    segments = [("ilium", 0, 1), ("femoral_head", 1, 1), ("labrum", 0, 2)]
    path = write_slicer(tmp_path / "a.seg.nrrd", np.stack([BALL, other], axis=-1), ORIGIN, segments)

    masks = coxa.read_labels(path, volume)

    assert np.array_equal(masks["pelvis"], BALL)
    assert np.array_equal(masks["femoral_head"], other)
    assert not masks["labrum"].any()


def test_values_with_gaps_need_a_label_map(tmp_path, volume):
    path = write_image(tmp_path / "a.nii.gz", BALL * 200 + np.roll(BALL, 20, axis=2) * ~BALL * 10)

    with pytest.raises(coxa.InputError, match="10, 200"):
        coxa.read_labels(path, volume)
    assert np.array_equal(
        coxa.read_labels(path, volume, {200: "ilium", 10: "labrum"})["pelvis"], BALL
    )


def test_a_white_rgb_mask_is_read_and_a_smeared_or_coloured_one_refused(tmp_path, still):
    pixels = np.zeros((60, 80, 3), np.uint8)
    pixels[10:22, 10:30] = 255
    Image.fromarray(pixels).save(tmp_path / "a.png")
    Image.fromarray(pixels[::3, ::4]).resize((80, 60)).save(tmp_path / "smeared.png")
    Image.fromarray(pixels * np.uint8([1, 0, 0])).save(tmp_path / "red.png")

    assert coxa.read_labels(tmp_path / "a.png", still, {255: "pelvis"})["pelvis"].sum() == 240
    for name, cause in (("smeared.png", "value"), ("red.png", "colours")):
        with pytest.raises(coxa.InputError, match=cause):
            coxa.read_labels(tmp_path / name, still, {255: "pelvis"})


def test_labelme_shapes_go_by_name_not_by_order(tmp_path, still):
    head = ("femoral_head", "circle", [[41, 38], [51, 38]])
    ilium = ("ilium", "polygon", [[5, 6], [35, 6], [35, 16], [5, 16]])

    masks = coxa.read_labels(write_labelme(tmp_path / "a.json", (60, 80), head, ilium), still)

    assert np.argwhere(masks["pelvis"]).mean(axis=0) == pytest.approx((0, 11, 20))
    assert np.argwhere(masks["femoral_head"]).mean(axis=0) == pytest.approx((0, 38, 41))
    with pytest.raises(coxa.InputError, match="size"):
        coxa.read_labels(write_labelme(tmp_path / "b.json", (80, 60), head), still)


@pytest.mark.parametrize("system", ["LPS", "RAS", "0", "1"])
def test_markups_in_any_coordinate_system_mean_the_same_points(tmp_path, system):
    signs = (1, 1, 1) if system in ("LPS", "1") else (-1, -1, 1)
    stored = {name: np.multiply(at, signs).tolist() for name, at in POINTS.items()}
    rows = [f"1,{x},{y},{z},0,0,0,1,1,1,0,{name},," for name, (x, y, z) in stored.items()]
    (tmp_path / "a.fcsv").write_text("\n".join([f"# CoordinateSystem = {system}", *rows]))

    for path in (tmp_path / "a.fcsv", write_markups(tmp_path / "a.mrk.json", stored, system)):
        assert {name: tuple(at) for name, at in coxa.read_points(path).items()} == POINTS


def test_an_unplaced_landmark_is_refused_by_name(tmp_path):
    path = write_markups(
        tmp_path / "a.mrk.json", POINTS | {"lower_limb": (0, 0, 0)}, unplaced=["lower_limb"]
    )

    with pytest.raises(coxa.InputError, match="lower_limb"):
        coxa.read_points(path)


@pytest.mark.parametrize("side", [1, -1])
def test_alpha_from_landmarks_is_taken_from_the_tilted_ilium_in_millimetres(
    tmp_path, coxa_command, side
):
    scan = write_dicom(
        tmp_path / "a.dcm",
        np.zeros((150, 200), np.uint8),
        SequenceOfUltrasoundRegions=[region(0.015, 0.02)],
    )

    def point(name, length_mm, bearing_deg):
        x, y = (
            length_mm * np.cos(np.radians(bearing_deg)),
            length_mm * np.sin(np.radians(bearing_deg)),
        )
        return name, "point", [[100 + side * x / 0.15, 45 + y / 0.2]]

    shapes = (
        point("ilium_start", 13, 171),
        point("bony_rim", 0, 0),
        point("lower_limb", 12, 53),
        point("labrum", 6, -59),
    )
    labels = write_labelme(tmp_path / "a.json", (150, 200), *shapes)

    (result,) = coxa_command("measure", scan, "--labels", labels, "--json").lines[0]["results"]

    assert (result["alpha_deg"], result["beta_deg"]) == pytest.approx((62, 50))
    assert result["graf_type"] == "Ia"


def test_a_written_segmentation_is_one_layer_on_the_scans_own_grid(tmp_path):
    direction = [[0, 0, -1], [1, 0, 0], [0, -1, 0]]
    scan = coxa.read_scan(write_image(tmp_path / "a.nii.gz", BALL, direction=direction))

    write_segmentation(tmp_path / "a.seg.nrrd", {"femoral_head": BALL}, scan)

    written = SimpleITK.ReadImage(tmp_path / "a.seg.nrrd")
    assert np.array_equal(SimpleITK.GetArrayFromImage(written), BALL * 2)
    geometry = (*written.GetOrigin(), *written.GetSpacing(), *written.GetDirection())
    assert geometry == pytest.approx((*ORIGIN, *SPACING, *np.ravel(direction)), abs=1e-5)


@pytest.mark.parametrize("name", ["Segmentation", "SegmentationOverlapping"])
def test_slicers_own_segmentations_have_their_published_sizes(public_data, name):
    folder = public_data / "formats" / "slicer_seg"

    masks = coxa.read_labels(folder / f"{name}.seg.nrrd", coxa.read_scan(folder / "CTChest4.nrrd"))

    assert (masks["ribs"].sum(), masks["right lung"].sum()) == (8487, 34450)


def test_slicers_own_markups_and_oldest_segmentations_load(public_data, coxa_command):
    markups, segmentations = (
        public_data / "formats" / "slicer_markups",
        public_data / "formats" / "slicer_seg",
    )
    legacy = segmentations / "legacy_cropped_4d_rectum.seg.nrrd"

    assert coxa.read_points(markups / "lps_leksell.fcsv")["barAtop"].tolist() == [-95, 60, 60]
    assert coxa.read_points(markups / "ras_numeric_afids.fcsv")["1"] == pytest.approx(
        (0.231, -2.93275, -4.899)
    )
    assert [
        line["structure"] for line in coxa_command("score", legacy, legacy, "--json").lines
    ] == ["Expanded_5_5_5_Rectum"]
