import json

import numpy as np
import pandas as pd
import pydicom
import pytest
from phantoms import leg_landmarks
from PIL import Image

import coxa
from coxa.io.nrrd import write_segmentation
from coxa.io.radiographs import write_radiograph
from coxa.settings.cohort import Cohort
from coxa.simulate.legs.radiograph import simulate_radiograph


@pytest.fixture(scope="module")
def picture():
    return simulate_radiograph(Cohort(kind="legs", inadequate=0, pixel_mm=0.9), 2, 1)


@pytest.fixture
def measured(picture, tmp_path, coxa_command):
    """Measure the labels of a DICOM that is stored through `turn`, with changes to its header."""

    def run(turn=lambda array: array, **changes):
        scan = coxa.Scan(turn(picture.scan.array), "frames", picture.scan.affine)
        write_radiograph(tmp_path / "a.dcm", scan, magnification=1.1)
        header = pydicom.dcmread(tmp_path / "a.dcm")
        for keyword, value in changes.items():
            delattr(header, keyword) if value is None else setattr(header, keyword, value)
        header.save_as(tmp_path / "a.dcm")
        labels = {name: turn(mask) for name, mask in picture.labels.items()}
        write_segmentation(tmp_path / "a.seg.nrrd", labels, scan)
        given = "--labels", tmp_path / "a.seg.nrrd", "--out", tmp_path / "out"
        return coxa_command("legs", tmp_path / "a.dcm", *given, "--json")

    return run


@pytest.mark.parametrize(
    ("directions", "turn"),
    [
        (["R", "F"], lambda array: array[..., ::-1]),
        (["L", "H"], lambda array: array[:, ::-1]),
        (["FP", "L"], lambda array: array.transpose(0, 2, 1)),
    ],
)
def test_the_header_turns_a_radiograph_upright(picture, measured, tmp_path, directions, turn):
    done = measured(turn, PatientOrientation=directions)
    scan = coxa.read_scan(tmp_path / "a.dcm")

    assert np.array_equal(scan.permuted(scan.upright_axes()).array, picture.scan.array)
    for leg, row in zip(done.lines[0]["results"], picture.rows, strict=True):
        assert leg["hka_deg"] == pytest.approx(row["true_hka_deg"], abs=0.2)
    written = coxa.read_labels(tmp_path / "out/a.seg.nrrd", scan)
    assert np.array_equal(written["left_tibia"], turn(picture.labels["left_tibia"]))
    assert pd.read_csv(tmp_path / "out/results.csv")["side"].tolist() == ["right", "left"]


def test_a_side_view_is_refused(measured):
    done = measured(PatientOrientation=["A", "F"])

    assert done.status == 2 and "no frontal view" in done.err


@pytest.mark.parametrize(
    ("removed", "scale", "is_corrected"),
    [
        ([], 1, True),
        (["PixelSpacing", "PixelSpacingCalibrationType"], 1, True),
        (["PixelSpacing", "EstimatedRadiographicMagnificationFactor"], 1.1, False),
        (["ImagerPixelSpacing", "PixelSpacingCalibrationType"], 1, None),
    ],
)
def test_lengths_say_whether_magnification_was_corrected(
    picture, measured, removed, scale, is_corrected
):
    right, left = measured(**dict.fromkeys(removed)).lines[0]["results"]

    lengths = [scale * row["true_leg_length_mm"] for row in picture.rows]
    assert right["leg_length_mm"] == pytest.approx(lengths[0], abs=1)
    assert left["leg_length_difference_mm"] == pytest.approx(lengths[1] - lengths[0], abs=1)
    assert right["is_magnification_corrected"] is is_corrected
    assert any("magnification" in reason for reason in right["reasons"]) != bool(is_corrected)


def test_points_drawn_on_unequal_pixels_need_a_spacing_only_for_lengths(tmp_path, coxa_command):
    points, truth = leg_landmarks("right", turn_deg=12)
    Image.new("L", (700, 2000)).save(tmp_path / "a.png")
    shapes = [
        {"label": name, "shape_type": "point", "points": [[x / 1.2, y / 0.6]]}
        for name, (x, y, _) in points.items()
    ]
    drawing = {"shapes": shapes, "imageWidth": 700, "imageHeight": 2000}
    (tmp_path / "a.json").write_text(json.dumps(drawing))
    command = "legs", tmp_path / "a.png", "--labels", tmp_path / "a.json"

    (leg,) = coxa_command(*command, "--spacing", "1.2,0.6", "--json").lines[0]["results"]
    (plain,) = coxa_command(*command, "--json").lines[0]["results"]

    assert {name: leg[name] for name in truth} == pytest.approx(truth, abs=0.01)
    assert plain["leg_length_mm"] is None and "--spacing" in plain["reasons"][0]
    assert "85 to 90" in coxa_command(*command).out
