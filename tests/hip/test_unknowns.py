"""What cannot be known is not given."""

import numpy as np
import phantoms
import pytest
from files import write_image

import coxa


def test_a_volume_without_calibration_has_no_angles_until_it_is_given_one(tmp_path, coxa_command):
    phantom = phantoms.hip(60, spacing=(0.3, 0.46, 0.5))
    placeholder = {"spacing": (1, 1, 1), "origin": (0, 0, 0)}
    scan = write_image(tmp_path / "a.nrrd", phantom.pelvis * 200, **placeholder)
    labels = write_image(tmp_path / "b.nrrd", phantom.pelvis + 2 * phantom.head, **placeholder)

    unknown, known = (
        coxa_command("measure", scan, "--labels", labels, "--json", *more).lines[0]["results"][0]
        for more in ([], ["--spacing", "0.3,0.46,0.5"])
    )

    assert (unknown["status"], unknown["alpha_deg"], unknown["graf_type"]) == ("failed", None, None)
    assert "--spacing" in unknown["reasons"][0]
    assert known["alpha_deg"] == pytest.approx(60, abs=1)


def test_a_model_gives_an_uncalibrated_volume_no_angles(trained, tmp_path, coxa_command):
    scan = coxa.read_scan(min((trained / "data/simulated/infants/scans").iterdir()))
    path = write_image(tmp_path / "a.nrrd", scan.array, spacing=(1, 1, 1))

    done = coxa_command(
        "measure", path, "--models", trained / "models", "--json", "--out", tmp_path
    )

    (result,) = done.lines[0]["results"]
    assert result["alpha_deg"] is None and "voxel size is unknown" in result["reasons"][0]


@pytest.mark.parametrize(("wave_mm", "radius_mm"), [(0, pytest.approx(3, abs=0.4)), (0.25, None)])
def test_a_frame_has_a_rim_radius_only_if_its_outline_is_exact(wave_mm, radius_mm):
    phantom = phantoms.hip(55, rim_mm=3, spacing=(0.1, 0.1), wave_mm=wave_mm)
    scan = coxa.Scan(phantom.labels["pelvis"], "frames", np.diag([0.1, 0.1, 1, 1]))

    (result,) = coxa.measure(scan, phantom.labels)

    assert result.status == "ok"
    assert result.ocr_mm == radius_mm
