import os
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pytest
from files import ball, write_dicom, write_image, write_video
from PIL import Image

import coxa
from coxa.io import pictures

FRAME = ball()[10].astype(np.uint8)
LATIN_1 = os.fsdecode("hüfte".encode("latin-1"))


def fail_with(error):
    def fail(*_, **__):
        raise error

    return fail


def test_running_out_of_memory_is_not_called_damage(tmp_path, monkeypatch):
    path = write_image(tmp_path / "a.png", FRAME)
    monkeypatch.setattr(Image, "open", fail_with(MemoryError()))

    with pytest.raises(MemoryError, match=r"a\.png: there is not enough memory"):
        coxa.read_scan(path)


@pytest.mark.parametrize("kind", [AttributeError, TypeError, NameError, ZeroDivisionError])
def test_a_bug_is_called_one_and_quotes_nothing(tmp_path, monkeypatch, coxa_command, kind):
    path = write_image(tmp_path / "a.png", FRAME)
    monkeypatch.setattr(pictures, "_pixels", fail_with(kind("Secretname")))

    done = coxa_command("score", path, path)

    assert done.status == 1
    assert f"a bug in coxa stopped its reading ({kind.__name__} in coxa.io.pictures" in done.err
    assert "Secretname" not in done.err


def test_a_folder_of_latin_1_names_is_measured_printed_and_written(tmp_path):
    scans, labels = tmp_path / LATIN_1, tmp_path / "labels"
    scans.mkdir()
    labels.mkdir()
    suffixes = [".png", ".dcm", ".nrrd", ".nii.gz", ".mha", ".mhd", ".avi"]
    for number, suffix in enumerate(suffixes):
        write = {".dcm": write_dicom, ".avi": write_video}.get(suffix, write_image)
        pixels = FRAME[None] if suffix == ".avi" else FRAME
        write(tmp_path / f"a{suffix}", pixels).rename(scans / f"{LATIN_1}{number}{suffix}")
        write_image(tmp_path / "a.png", FRAME).rename(labels / f"{LATIN_1}{number}.png")
    (tmp_path / "a.raw").rename(scans / "a.raw")
    command = [sys.executable, "-m", "coxa", "measure", scans, "--labels", labels]
    environment = os.environ | {"PYTHONIOENCODING": "utf-8:strict"}

    table, lines = (
        subprocess.run([*command, *more], capture_output=True, check=True, env=environment).stdout
        for more in (["--out", tmp_path / "out"], ["--json"])
    )

    for text in (table, (tmp_path / "out" / "results.csv").read_bytes()):
        assert text.decode().count(r"h\xfcfte/h\xfcfte") >= len(suffixes)
    assert lines.decode().count(r"h\\xfcfte/h\\xfcfte") == len(suffixes)


def test_version_is_the_installed_one(coxa_command):
    done = coxa_command("--version")

    assert (done.status, done.out) == (0, f"coxa {version('coxa')}\n")
