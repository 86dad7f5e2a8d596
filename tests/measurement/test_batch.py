import errno
import json
import shutil
import time

import numpy as np
import pandas as pd
import phantoms
import pytest
import SimpleITK
from files import PATIENT, write_dicom, write_image
from PIL import Image

from coxa.measurement import job
from coxa.measurement.batch import ResultsFolder


@pytest.fixture
def batch(tmp_path, coxa_command):
    """Three labelled stills, of alphas 45, 55 and 65, and the command that measures them."""
    for folder in ("scans", "labels"):
        (tmp_path / folder).mkdir()
    for alpha in (45, 55, 65):
        phantom = phantoms.hip(alpha, spacing=(0.2, 0.2))
        write_dicom(
            tmp_path / "scans" / f"hip{alpha}.dcm",
            phantom.pelvis * np.uint8(200),
            PixelSpacing=[0.2, 0.2],
        )
        write_image(
            tmp_path / "labels" / f"hip{alpha}.nrrd", np.maximum(phantom.pelvis, phantom.head * 2)
        )
    options = ("--labels", tmp_path / "labels", "--out", tmp_path / "out", "--json")
    return lambda scans=tmp_path / "scans": coxa_command("measure", scans, *options)


def alphas_in(folder):
    return pd.read_csv(folder / "results.csv")["alpha_deg"].round().tolist()


def test_one_bad_file_does_not_stop_the_others(tmp_path, batch):
    (tmp_path / "scans" / "hip55.dcm").write_bytes(b"not an image")

    outcome = batch()

    assert outcome.status == 2
    assert "hip55.dcm" in outcome.err
    assert [line["results"][0]["graf_type"] for line in outcome.lines] == ["IIc/D", "I"]
    assert alphas_in(tmp_path / "out") == [45, 65]


def test_no_output_holds_a_patients_details(tmp_path, batch):
    outcome = batch()

    written = b"".join(
        path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()
    )
    everything = written + (outcome.out + outcome.err).encode()
    assert b"alpha_deg" in everything
    assert not any(secret[:8].encode() in everything for secret in PATIENT.values())


def test_two_scans_of_one_name_keep_their_own_outputs(tmp_path, batch):
    twin = shutil.copytree(tmp_path / "scans", tmp_path / "more") / "hip45.dcm"
    batch()

    batch(twin)

    assert pd.read_csv(tmp_path / "out" / "results.csv")["name"].tolist() == [
        "hip45",
        "hip45-2",
        "hip55",
        "hip65",
    ]


def test_a_users_own_or_corrected_segmentation_is_never_overwritten(tmp_path, batch):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "hip45.seg.nrrd").write_text("mine")
    batch()
    (tmp_path / "out" / "hip55.seg.nrrd").write_text("corrected")

    batch()

    assert (tmp_path / "out" / "hip45.seg.nrrd").read_text() == "mine"
    assert (tmp_path / "out" / "hip55.seg.nrrd").read_text() == "corrected"


@pytest.mark.parametrize(
    ("mishap", "status"), [(KeyboardInterrupt(), 130), (OSError(errno.ENOSPC, "No space left"), 2)]
)
def test_an_interrupted_batch_leaves_whole_results_and_resumes(
    tmp_path, batch, monkeypatch, mishap, status
):
    save, read = Image.Image.save, job.read_scan

    def fail_on_the_second(picture, path, *arguments, **options):
        if "hip55" in path.name:
            path.write_bytes(b"half")
            raise mishap
        save(picture, path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Image.Image, "save", fail_on_the_second)
        assert batch().status == status
    assert alphas_in(tmp_path / "out") == [45]
    assert [path.name for path in (tmp_path / "out").glob("*.png")] == ["hip45.overlay.png"]

    opened = []
    monkeypatch.setattr(
        job, "read_scan", lambda path, spacing: opened.append(path[-6:]) or read(path, spacing)
    )
    assert len(batch().lines) == 3
    assert opened == ["55.dcm", "65.dcm"]
    assert alphas_in(tmp_path / "out") == [45, 55, 65]


def test_changed_labels_are_measured_again(tmp_path, batch):
    batch()
    shutil.copy(tmp_path / "labels" / "hip65.nrrd", tmp_path / "labels" / "hip45.nrrd")

    batch()

    assert alphas_in(tmp_path / "out") == [65, 55, 65]


def test_scoring_folders_counts_a_missing_prediction_as_missed(tmp_path, batch, coxa_command):
    batch()
    (tmp_path / "out" / "hip55.seg.nrrd").unlink()

    lines = coxa_command("score", tmp_path / "labels", tmp_path / "out", "--json").lines

    assert [(line["status"], line["dice"]) for line in lines[::2]] == [
        ("ok", 1),
        ("missed", 0),
        ("ok", 1),
    ]


def test_errors_outside_a_cropped_reference_still_count(tmp_path, coxa_command):
    prediction = np.zeros((10, 10, 20), bool)
    prediction[2:6, 2:6, 2:10] = True
    reference = SimpleITK.ReadImage(write_image(tmp_path / "b.nrrd", prediction))[2:6, 2:6, 2:6]
    reference.SetMetaData("Segment0_Name", "pelvis")
    SimpleITK.WriteImage(reference, tmp_path / "a.seg.nrrd")

    (line,) = coxa_command("score", tmp_path / "a.seg.nrrd", tmp_path / "b.nrrd", "--json").lines

    assert (line["precision"], line["recall"], line["hausdorff_mm"]) == pytest.approx((0.5, 1, 1.6))


def test_two_commands_at_once_keep_each_others_rows(tmp_path, batch, monkeypatch):
    twin = shutil.copytree(tmp_path / "scans", tmp_path / "more") / "hip45.dcm"
    read = job.read_scan

    def read_while_another_command_runs(path, spacing):
        monkeypatch.setattr(job, "read_scan", read)
        batch(twin)
        return read(path, spacing)

    monkeypatch.setattr(job, "read_scan", read_while_another_command_runs)
    batch(tmp_path / "scans/hip45.dcm")

    table = pd.read_csv(tmp_path / "out/results.csv")
    assert table["scan"].tolist() == [str(twin), str(tmp_path / "scans/hip45.dcm")]


@pytest.mark.parametrize("knows_content", [True, False])
def test_a_new_scan_at_an_old_path_leaves_the_old_result(tmp_path, batch, knows_content):
    batch()
    for path in [] if knows_content else (tmp_path / "out/.coxa").glob("*.json"):
        record = json.loads(path.read_text())
        path.write_text(json.dumps({key: record[key] for key in record.keys() - {"content"}}))
    time.sleep(0.02)  # the file system's clock is coarse
    shutil.copy(tmp_path / "scans/hip65.dcm", tmp_path / "scans/hip45.dcm")
    shutil.copy(tmp_path / "labels/hip65.nrrd", tmp_path / "labels/hip45.nrrd")

    batch()

    assert alphas_in(tmp_path / "out") == [45, 65, 55, 65]


@pytest.mark.parametrize("separator", ",;")
def test_a_users_columns_stay_with_their_rows(tmp_path, batch, separator):
    batch(tmp_path / "scans/hip55.dcm")
    batch(tmp_path / "scans/hip65.dcm")
    path = tmp_path / "out/results.csv"
    table = pd.read_csv(path).assign(**{"My note": ["=1+1", "-3"]})
    table[::-1].to_csv(path, sep=separator, index=False)

    batch()
    batch()

    assert pd.read_csv(path)["My note"].fillna("").tolist() == ["", "=1+1", "-3"]


def test_a_table_that_cannot_be_merged_is_kept_whole(tmp_path, batch):
    batch()
    edited = (tmp_path / "out/results.csv").read_bytes() + "Hüfte".encode("cp1252")
    (tmp_path / "out/results.csv").write_bytes(edited)

    with pytest.warns(UserWarning, match="as you left it"):
        ResultsFolder(tmp_path / "out").write_table()

    assert [path.read_bytes() for path in tmp_path.glob("out/.coxa/edited/*")] == [edited]


def test_a_record_of_a_later_format_is_refused(tmp_path, batch):
    batch()
    (tmp_path / "out/.coxa/hip45.json").write_text('{"format": 9, "source": "0"}')

    assert "hip45.json: is not a record of format 1" in batch().err
