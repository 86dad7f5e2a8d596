import gzip
import resource
import subprocess
import sys
import zlib

import av
import nibabel
import numpy as np
import openpyxl
import pytest
import SimpleITK
from files import (
    PATIENT,
    ball,
    dicom,
    write_dicom,
    write_image,
    write_jpeg_ls,
    write_labelme,
    write_markups,
)
from PIL import Image
from pydicom import uid

import coxa
from coxa.io.nrrd import write_segmentation

VOLUME = (ball() * 150 + np.random.default_rng(0).integers(40, size=(24, 34, 40))).astype(np.uint8)
STILL = coxa.Scan(VOLUME[:1], "frames")


def write_sample(path):
    """Write a sound file of the format that its name says, and return how to read it."""
    match path.name.split(".", 1)[1]:
        case "nrrd" | "nii" | "nii.gz" | "mha":
            write_image(path, VOLUME[:4])
        case "png" | "jpg" | "tif":
            Image.fromarray(VOLUME[10]).save(path)
        case "dcm" | "rle.dcm" | "j2k.dcm" as suffix:
            dataset = dicom(VOLUME[:2], PixelSpacing=[0.5, 0.4], SpacingBetweenSlices=0.8)
            if suffix != "dcm":
                dataset.compress(uid.RLELossless if "rle" in suffix else uid.JPEG2000Lossless)
            dataset.save_as(path, enforce_file_format=True)
        case "jpeg16.dcm":
            image = SimpleITK.GetImageFromArray(VOLUME[10].astype(np.uint16) * 16)
            SimpleITK.WriteImage(image, path, True, compressor="JPEG")
        case "jls.dcm":
            write_jpeg_ls(path, VOLUME[10].astype(np.uint16) * 16)
        case "mp4" | "avi":
            with av.open(path, "w") as container:
                stream = container.add_stream("mpeg4", rate=25, height=34, width=40)
                for frame in [*(av.VideoFrame.from_ndarray(z, "gray") for z in VOLUME[:6]), None]:
                    container.mux(stream.encode(frame))
        case "seg.nrrd":
            scan = coxa.Scan(VOLUME, "volume", np.diag([0.4, 0.5, 0.8, 1]))
            write_segmentation(path, {"pelvis": ball()}, scan)
            return lambda damaged: coxa.read_labels(damaged, scan)
        case "json":
            write_labelme(path, (34, 40), ("ilium", "polygon", [[5, 6], [35, 6], [35, 16]]))
            return lambda damaged: coxa.read_labels(damaged, STILL)
        case "mrk.json":
            write_markups(path, {"bony_rim": (1.5, 2, 3)})
            return coxa.read_points
        case "fcsv":
            path.write_text(
                "# CoordinateSystem = LPS\n1,17.7,-20.0,15.0,0,0,0,1,1,1,0,bony_rim,,\n"
            )
            return coxa.read_points
        case "csv":
            path.write_text("patient_id,side,scan,frame,spacing_mm\n007,L,a.dcm,0,0.07\n")
            return coxa.read_study
        case "xlsx":
            book = openpyxl.Workbook()
            book.active.append(["patient_id", "scan"])
            book.active.append(["007", "a.dcm"])
            book.save(path)
            return coxa.read_study
    return coxa.read_scan


SCANS = "nrrd nii nii.gz mha png jpg tif dcm rle.dcm j2k.dcm jpeg16.dcm jls.dcm mp4 avi"
OTHERS = "seg.nrrd json mrk.json fcsv csv xlsx"


@pytest.mark.filterwarnings("ignore:.*right angles")
@pytest.mark.parametrize("suffix", [*SCANS.split(), *OTHERS.split()])
def test_a_damaged_file_gives_a_result_or_a_refusal_that_names_it(tmp_path, capfd, suffix):
    path = tmp_path / f"a.{suffix}"
    read = write_sample(path)
    read(path)
    sound, rng, refusals = path.read_bytes(), np.random.default_rng(0), []

    for attempt in range(60):
        damaged = np.frombuffer(sound, np.uint8).copy()
        if attempt < 15:
            damaged = damaged[: attempt * len(sound) // 15]
        else:  # mostly in the header, where it matters
            reach = min(len(sound), 700) if attempt % 3 else len(sound)
            damaged[rng.integers(reach, size=3)] = rng.integers(128 if attempt % 2 else 256, size=3)
        path.write_bytes(damaged.tobytes())
        try:
            read(path)
        except coxa.InputError as refusal:
            refusals.append(str(refusal))

    assert refusals
    assert all(str(path) in message for message in refusals)
    said = "".join([*refusals, *capfd.readouterr()])
    assert not any(secret[:8] in said for secret in PATIENT.values())


def write_boast(path):
    """Write a small file whose header claims 100 GB."""
    match path.suffix:
        case ".nrrd":
            path.write_bytes(
                b"NRRD0004\ntype: uint8\ndimension: 3\nsizes: 5000 5000 4000\nencoding: gzip\n\n"
                + gzip.compress(b"0")
            )
        case ".mha":
            path.write_text(
                "NDims = 3\nDimSize = 5000 5000 4000\nElementType = MET_UCHAR\nElementDataFile = "
                "LOCAL\n0"
            )
        case ".nii":
            header = nibabel.Nifti1Header()
            header.set_data_shape((5000, 5000, 1000))
            path.write_bytes(header.binaryblock + bytes(8))
        case ".dcm":
            write_dicom(path, VOLUME, Rows=5000, Columns=5000, NumberOfFrames=4000)
        case ".png":
            Image.fromarray(VOLUME[0]).save(path)
            data = path.read_bytes()
            chunk = b"IHDR" + (320_000).to_bytes(4) * 2 + data[24:29]
            path.write_bytes(data[:12] + chunk + zlib.crc32(chunk).to_bytes(4) + data[33:])
    return path


def test_a_header_that_claims_100_gb_is_refused_under_a_2_gb_cap(tmp_path):
    paths = [
        write_boast(tmp_path / f"a{suffix}") for suffix in (".nrrd", ".mha", ".nii", ".dcm", ".png")
    ]

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9, 2 * 10**9))

    for path in paths:
        command = [sys.executable, "-m", "coxa", "measure", path, "--labels", path]
        done = subprocess.run(command, preexec_fn=cap, capture_output=True, text=True)
        assert done.returncode == 2
        assert f"{path}: is too large" in done.stderr
