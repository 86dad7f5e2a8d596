import io

import numpy as np
import pydicom
import pytest
import SimpleITK
from files import SPACING, ball, dicom, item, region, write_dicom, write_jpeg_ls, write_video
from hypothesis import given
from hypothesis import strategies as st
from pydicom import uid
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate
from pydicom.pixels import pack_bits

import coxa
from coxa.io.scans import find_scans

BALL = ball()
VOLUME = BALL.astype(np.uint8) * 200
FRAME = VOLUME[10]


@given(seed=st.integers(0, 99), dtype=st.sampled_from([np.uint16, np.int16]))
def test_16_bit_lossless_jpeg_changes_nothing(tmp_path_factory, seed, dtype):
    limits, path = np.iinfo(dtype), tmp_path_factory.mktemp("scan") / "a.dcm"
    pixels = np.random.default_rng(seed).integers(limits.min, limits.max, (30, 20), dtype)
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(pixels), path, True, compressor="JPEG")

    assert pydicom.dcmread(path).file_meta.TransferSyntaxUID == uid.JPEGLosslessSV1
    assert np.array_equal(coxa.read_scan(path).array[0], pixels)


def test_jpeg_ls_is_inverted_and_rescaled_once(tmp_path):
    pixels = FRAME.astype(np.uint16) * 300
    path = write_jpeg_ls(
        tmp_path / "a.dcm", 65535 - pixels, "MONOCHROME1", RescaleSlope=2, RescaleIntercept=5
    )

    assert np.array_equal(coxa.read_scan(path).array[0], 2.0 * pixels + 5)


@pytest.mark.parametrize(
    ("syntax", "codec", "container"),
    [
        (uid.MPEG4HP41, "h264", "mp4"),
        (uid.MPEG4HP41, "h264", "mpegts"),
        (uid.MPEG4HP41, "h264", "h264"),
        (uid.MPEG2MPML, "mpeg2video", "mpeg2video"),
    ],
)
def test_a_video_stream_is_a_calibrated_cine(tmp_path, syntax, codec, container):
    frames = np.stack([np.full((48, 64), 30 * n + 20, np.uint8) for n in range(6)])
    stream = write_video(io.BytesIO(), frames, codec=codec, format=container).getvalue()
    dataset = dicom(frames, FrameTime=40, SequenceOfUltrasoundRegions=[region(0.01, 0.02)])
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.PixelData = encapsulate([stream], fragments_per_frame=3, has_bot=False)
    dataset.save_as(tmp_path / "a.dcm", enforce_file_format=True)

    scan = coxa.read_scan(tmp_path / "a.dcm")

    assert scan.array == pytest.approx(frames, abs=5)
    assert (*scan.spacing_mm[:2], scan.frame_time_ms) == pytest.approx((0.1, 0.2, 40))


@pytest.mark.parametrize("is_implicit", [True, False])
def test_a_bare_data_set_is_found_and_read(tmp_path, is_implicit):
    dataset = dicom(FRAME, PixelSpacing=[0.5, 0.4])
    del dataset.file_meta
    dataset.save_as(tmp_path / "IM1", implicit_vr=is_implicit, little_endian=True)
    (tmp_path / "README").write_text("Not a scan, though it names 1.2.840.10008.")

    (path,) = find_scans(str(tmp_path))

    assert np.array_equal(coxa.read_scan(path).array[0], FRAME)


@pytest.mark.parametrize("sop_class", [uid.ComprehensiveSRStorage, uid.EncapsulatedPDFStorage])
def test_slices_beside_a_document_are_one_volume(tmp_path, sop_class):
    for z, pixels in enumerate(VOLUME):
        position = [0, 0, round(0.8 * z, 2)]
        write_dicom(
            tmp_path / f"IM{z}", pixels, PixelSpacing=[0.5, 0.4], ImagePositionPatient=position
        )
    document = item(SOPClassUID=sop_class, SOPInstanceUID="1.2.3", SeriesInstanceUID="1.2.4")
    document.file_meta = FileMetaDataset()
    document.save_as(tmp_path / "A.dcm", implicit_vr=True, enforce_file_format=True)

    assert list(find_scans(str(tmp_path))) == [str(tmp_path)]
    assert np.array_equal(coxa.read_scan(tmp_path).array, VOLUME)


def write_philips(path, syntax=uid.ExplicitVRLittleEndian, volumes=1, creator="Philips3D"):
    dataset = dicom(np.tile(VOLUME, (volumes, 1, 1)), NumberOfFrames=volumes, FrameTime=40)
    dataset.update(region(0.04, 0.05))
    block = dataset.private_block(0x3001, creator, create=True)
    for offset, kind, value in ((1, "UL", len(VOLUME)), (2, "US", 3), (3, "FD", 0.08)):
        block.add_new(offset, kind, value)
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.save_as(path, enforce_file_format=True)
    return path


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian])
def test_philips_cartesian_export_is_a_volume(tmp_path, syntax):
    scan = coxa.read_scan(write_philips(tmp_path / "a.dcm", syntax))

    assert scan.spacing_mm == pytest.approx(SPACING)
    assert np.array_equal(scan.array, VOLUME)


@pytest.mark.parametrize("options", [{"volumes": 2}, {"creator": "Another maker"}])
def test_slices_are_never_passed_off_as_the_frames_that_a_header_counts(tmp_path, options):
    with pytest.raises(coxa.InputError, match="volume"):
        coxa.read_scan(write_philips(tmp_path / "a.dcm", **options))


def write_seg(path, masks, place, kind="BINARY", **attributes):
    """Store the frames that are not empty, last first. `place` gives a frame's functional group."""
    stored = [
        (number, z, mask[z])
        for number, mask in enumerate(masks.values(), start=1)
        for z in np.flatnonzero(mask.any(axis=(1, 2)))[::-1].tolist()
    ]
    pixels = np.array([frame for *_, frame in stored], np.uint8)
    dataset = dicom(
        np.where(pixels, 200, 20).astype(np.uint8),
        SOPClassUID=uid.SegmentationStorage,
        Modality="SEG",
        SegmentationType=kind,
        SegmentSequence=[
            item(SegmentNumber=number, SegmentLabel=name) for number, name in enumerate(masks, 1)
        ],
        PerFrameFunctionalGroupsSequence=[
            item(SegmentIdentificationSequence=[item(ReferencedSegmentNumber=number)], **place(z))
            for number, z, _ in stored
        ],
        **attributes,
    )
    if kind == "BINARY":
        dataset.update({"BitsAllocated": 1, "BitsStored": 1, "HighBit": 0})
        dataset.PixelData = pack_bits(pixels)
    else:
        dataset.MaximumFractionalValue = 255
    dataset.save_as(path, enforce_file_format=True)
    return path


def by_number(z):
    source = item(ReferencedSOPInstanceUID="1.2.3", ReferencedFrameNumber=z + 1)
    return {"DerivationImageSequence": [item(SourceImageSequence=[source])]}


def by_position(z):
    return {"PlanePositionSequence": [item(ImagePositionPatient=[0, 0, round(0.8 * z, 2)])]}


@pytest.mark.parametrize("kind", ["BINARY", "FRACTIONAL"])
@pytest.mark.parametrize("place", [by_number, by_position])
def test_a_dicom_segmentation_goes_by_its_segments_names_and_frames(tmp_path, kind, place):
    geometry = {"PixelSpacing": [0.5, 0.4], "SpacingBetweenSlices": 0.8}
    scan = write_dicom(tmp_path / "a.dcm", VOLUME, **geometry)
    masks = {"femoral_head": BALL, "pelvis": np.roll(BALL, (3, 4), axis=(0, 2))}
    path = write_seg(tmp_path / "b.dcm", masks, place, kind, **geometry)

    found = coxa.read_labels(path, coxa.read_scan(scan))

    assert found.keys() == masks.keys()
    assert all(np.array_equal(found[name], mask) for name, mask in masks.items())
    assert list(find_scans(str(tmp_path))) == [str(scan)]
    with pytest.raises(coxa.InputError, match="segmentation"):
        coxa.read_scan(path)


def test_a_label_map_segmentation_goes_by_its_segments_names(tmp_path):
    names = ["Background", "labrum", "pelvis"]
    path = write_dicom(
        tmp_path / "a.dcm",
        FRAME // 100,
        SegmentationType="LABELMAP",
        SegmentSequence=[item(SegmentNumber=n, SegmentLabel=name) for n, name in enumerate(names)],
    )

    masks = coxa.read_labels(path, coxa.Scan(FRAME[None], "frames"))

    assert np.array_equal(masks["pelvis"][0], BALL[10])
    assert not masks["labrum"].any()


def test_frames_of_any_size_are_unpacked_from_a_binary_segmentation(tmp_path):
    mask = np.random.default_rng(0).random((3, 7, 9)) < 0.5  # 63 bits do not end on a byte
    path = write_seg(tmp_path / "a.dcm", {"labrum": mask}, by_number)

    assert np.array_equal(coxa.read_labels(path, coxa.Scan(mask, "frames"))["labrum"], mask)
