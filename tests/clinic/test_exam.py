import re

import numpy as np
import pandas as pd
import phantoms
import pytest
from PIL import Image


@pytest.fixture
def exam(tmp_path, monkeypatch, coxa_command):
    """Run `coxa exam` on a table, beside labelled stills that are named after their alphas."""
    monkeypatch.chdir(tmp_path)
    for alpha in (55, 66):
        phantom = phantoms.hip(alpha, spacing=(0.2, 0.2))
        Image.fromarray(phantom.pelvis * np.uint8(200)).save(f"{alpha}.png")
        Image.fromarray((phantom.pelvis + 2 * phantom.head).astype("u1")).save(f"{alpha}-mask.png")

    def run(*rows, out="out"):
        lines = [
            f"{who},{side},{alpha}.png,{alpha}-mask.png,{age}" for who, side, alpha, age in rows
        ]
        header = "patient_id,side,scan,labels,age_days"
        (tmp_path / "study.csv").write_text("\n".join([header, *lines]), encoding="utf-8")
        return coxa_command("exam", "study.csv", "--out", out)

    return run


def verdicts(page):
    return re.findall(r'class="verdict[^>]*>([^<]*)', page.read_text())


def test_the_tables_labels_are_measured_with_no_model(tmp_path, exam):
    exam(("a", "right", 66, ""), ("a", "left", 55, 100))

    assert verdicts(tmp_path / "out/a_exam_1.html") == ["Graf I", "Graf IIb"]
    assert "from labels" in (tmp_path / "out/a_exam_1.html").read_text()


def test_rows_that_disagree_on_the_age_are_refused_and_other_exams_go_on(tmp_path, exam):
    done = exam(("a", "right", 66, 10), ("a", "left", 55, 100), ("b", "left", 55, 10))

    assert done.status == 2 and "10 in row 2 and 100 in row 3" in done.err
    assert [page.name for page in (tmp_path / "out").iterdir()] == ["b_exam_1.html"]


def test_one_picture_cannot_be_both_hips(tmp_path, exam):
    done = exam(("a", "right", 66, 10), ("a", "left", 66, 10))

    assert done.status == 2 and "is given as the left hip" in done.err
    assert not (tmp_path / "out").exists()


def test_a_name_of_another_format_is_refused(tmp_path, exam, coxa_command):
    for done in (
        exam(("a", "right", 66, 10), out="x.pdf"),
        coxa_command("exam", "--right", "66.png", "--out", "x.PDF"),
    ):
        assert done.status == 2 and "pages are HTML" in done.err
    assert not (tmp_path / "x.pdf").exists()


@pytest.mark.parametrize(
    "patients", [("甲一", "乙二"), ("../a", "..?a"), ("a" * 99, "a" * 99 + "b")]
)
def test_no_patients_page_replaces_anothers(tmp_path, exam, patients):
    for patient, alpha in zip(patients, (55, 66), strict=True):
        exam((patient, "right", alpha, 100))

    pages = (tmp_path / "out").iterdir()
    assert sorted(verdicts(page)[0] for page in pages) == ["Graf I", "Graf IIb"]


def test_a_file_of_yours_is_not_replaced(tmp_path, exam):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a_exam_1.html").write_text("mine")

    assert "is not an exam's page" in exam(("a", "right", 66, 10)).err
    assert (tmp_path / "out/a_exam_1.html").read_text() == "mine"


def test_a_study_without_rows_is_refused(exam):
    done = exam()

    assert done.status == 2 and "study.csv: has no rows" in done.err


def test_rows_without_labels_go_to_the_model(trained, tmp_path, coxa_command):
    source = trained / "data/simulated/infants"
    study = pd.read_csv(source / "study.csv").head(4).drop(columns="labels")
    study.assign(scan=[source / path for path in study["scan"]]).to_csv(tmp_path / "study.csv")

    coxa_command("exam", tmp_path / "study.csv", "--models", trained / "models", "--out", tmp_path)

    pages = [page.read_text() for page in tmp_path.glob("*.html")]
    assert len(pages) == 2 and all("simulated scans only" in page for page in pages)
