import numpy as np
import phantoms
import pytest
from PIL import Image


@pytest.fixture
def write(tmp_path):
    """Write a still and its labels, of a known alpha."""

    def run(scan, labels, alpha):
        phantom = phantoms.hip(alpha, spacing=(0.2, 0.2))
        for name, pixels in ((scan, phantom.pelvis * 200), (labels, phantom.pelvis)):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / name)

    return run


@pytest.fixture
def measure(tmp_path, monkeypatch, coxa_command):
    monkeypatch.chdir(tmp_path)

    def run(scans, labels, *more):
        done = coxa_command("measure", scans, "--labels", labels, "--json", *more)
        return done, {line["scan"]: round(line["results"][0]["alpha_deg"]) for line in done.lines}

    return run


def test_of_two_scans_of_one_name_neither_gets_the_one_label_file(write, measure):
    write("scans/a/scan.png", "labels/scan.png", 65)
    write("scans/b/scan.png", "labels/scan.png", 45)

    done, alphas = measure("scans", "labels")

    assert (done.status, alphas, done.err.count("in doubt")) == (2, {}, 2)


def test_scans_of_one_name_are_paired_by_their_subfolders(write, measure):
    write("scans/a/scan.png", "labels/a/scan.png", 65)
    write("scans/b/scan.png", "labels/b/scan.png", 45)
    write("scans/scan.png", "labels/scan.png", 55)
    write("scans/c/scan.png", "elsewhere.png", 50)

    done, alphas = measure("scans", "labels")

    assert alphas == {"scans/a/scan.png": 65, "scans/b/scan.png": 45, "scans/scan.png": 55}
    assert "c/scan.png" in done.err


def test_a_folder_of_results_gives_each_scan_its_own_masks(write, measure):
    write("scans/a/scan.png", "labels/a/scan.png", 65)
    write("scans/b/scan.png", "labels/b/scan.png", 45)
    for name in "ab":
        measure(f"scans/{name}", f"labels/{name}", "--out", "out")
    write("scans/c/scan.png", "elsewhere.png", 50)

    assert measure("scans/b", "out")[1] == {"scans/b/scan.png": 45}
    assert measure("scans/c", "out")[1] == {}


def test_nnunets_layout_is_paired(write, measure):
    write("imagesTr/hip_001_0000.png", "labelsTr/hip_001.png", 62)

    assert measure("imagesTr", "labelsTr")[1] == {"imagesTr/hip_001_0000.png": 62}
