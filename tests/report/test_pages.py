"""The exam's page and the run's report, in headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess

import phantoms
import pytest

import coxa
from coxa.clinic.exam import ExaminedHip, View
from coxa.clinic.exam_page import write_exam
from coxa.hip.adequacy.assessment import Adequacy
from coxa.hip.findings import measure_masks
from coxa.hip.intervals import with_intervals
from coxa.hip.verdict import accepted, classified
from coxa.subject.age import Age
from coxa.subject.card import Calibration, MeasurerCard

QUIET = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
--disable-background-networking --disable-component-update"""
PROBE = """<script>addEventListener("load", () => { document.title = JSON.stringify({
  text: document.body.innerText,
  drawn: [...document.images].map(image => image.naturalWidth > 0),
  fetched: performance.getEntriesByType("resource").length,
  overflows: document.documentElement.scrollWidth > innerWidth,
}) })</script>"""


@pytest.fixture
def browse(tmp_path):
    """Return what a page shows, and how many sheets it prints on."""
    if not (browser := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")

    def chromium(*arguments):
        command = [browser, *QUIET.split(), f"--user-data-dir={tmp_path}/profile", *arguments]
        command += ["--no-sandbox"] * (os.geteuid() == 0)  # as root, it starts in no other way
        return subprocess.run(
            command, capture_output=True, text=True, check=True, timeout=120
        ).stdout

    def run(page):
        (tmp_path / "probed.html").write_text(page.read_text() + PROBE)
        shown = chromium(
            "--window-size=1200,900", "--dump-dom", (tmp_path / "probed.html").as_uri()
        )
        chromium(f"--print-to-pdf={tmp_path}/page.pdf", page.as_uri())
        sheets = len(re.findall(rb"/Type /Page\b", (tmp_path / "page.pdf").read_bytes()))
        return json.loads(html.unescape(re.search("<title>(.*)</title>", shown)[1])) | {
            "sheets": sheets
        }

    return run


def examined(alpha):
    phantom = phantoms.hip(alpha, cup=0.03, spacing=(0.4, 0.4, 0.4))
    found = measure_masks(phantom.labels, phantom.affine, True)
    calibration = Calibration(patients=30, multiples={"alpha_deg": 2})
    card = MeasurerCard(kind="volume", segmenters={}, calibration=calibration)
    result = accepted(found, Adequacy(0.9, None, []), None)
    result = classified(with_intervals(result, {"alpha_deg": 1}, card, True), Age(100))
    view = View(phantom.pelvis * 200, phantom.affine, phantom.labels, found.sketch, result)
    return ExaminedHip(coxa.summarise([result], 100), view, views=1)


def test_an_exam_shows_both_hips_by_itself_and_prints_on_one_sheet(tmp_path, browse):
    card = MeasurerCard(kind="volume", segmenters={}, tried_on="Use `coxa init`.")
    hips = {"left": examined(59), "right": examined(67)}

    write_exam(tmp_path / "exam.html", "<b>A</b> & {{ 7 * 7 }}", hips, Age(100), card)

    seen = browse(tmp_path / "exam.html")
    assert (seen["drawn"], seen["fetched"], seen["overflows"], seen["sheets"]) == (
        [True] * 4,
        0,
        False,
        1,
    )
    assert re.search(r"Measured on \d{4}-\d\d-\d\d. Use coxa init\.", seen["text"])
    assert "pelvis femoral head base line bony roof line" in seen["text"]
    assert seen["text"].startswith("<b>A</b> & {{ 7 * 7 }}")
    assert re.search(
        r"(?s)Right hip\s+Graf I\n.*Left hip\s+Borderline: Graf I or IIb", seen["text"]
    )
    assert re.search(r"Alpha \(°\)\s+(66\.\d|67\.\d)\s+6[45]\.\d to 6[89]\.\d", seen["text"])


@pytest.mark.parametrize("workspace", ["trained", "frames_workspace", "legs_workspace"])
def test_the_report_draws_every_picture_and_fetches_nothing(request, browse, workspace):
    seen = browse(request.getfixturevalue(workspace) / "reports/index.html")

    assert all(seen["drawn"]) and len(seen["drawn"]) > 3
    assert (seen["fetched"], seen["overflows"]) == (0, False)
    assert "not a medical device" in seen["text"]
