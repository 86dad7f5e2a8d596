"""Writers of test inputs, on other libraries' own calls."""

import json

import av
import numpy as np
import SimpleITK
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.encaps import encapsulate
from pydicom.uid import (
    ExplicitVRLittleEndian,
    JPEGLSLossless,
    UltrasoundMultiFrameImageStorage,
    generate_uid,
)

SPACING = (0.4, 0.5, 0.8)
ORIGIN = (12.5, -30.0, 7.0)
PATIENT = {"PatientName": "Secretname^Baby", "PatientBirthDate": "20260317"}


def ball(shape=(24, 34, 40), centre=(13, 20, 10), radius_mm=4.1):
    """A ball at an (x, y, z) index, on a grid of `SPACING`."""
    offsets = (np.indices(shape).T - centre[::-1]) * SPACING[::-1]
    return (np.linalg.norm(offsets, axis=-1) < radius_mm).T


def centre_mm(mask, scan):
    return (scan.affine @ [*np.argwhere(mask).mean(axis=0)[::-1], 1])[:3]


def itk_image(array, spacing=SPACING, origin=ORIGIN, direction=None):
    image = SimpleITK.GetImageFromArray(np.asarray(array, np.uint8))
    image.SetSpacing([float(step) for step in spacing[: array.ndim]])
    image.SetOrigin(origin[: array.ndim])
    if direction is not None:
        image.SetDirection(np.ravel(direction).tolist())
    return image


def write_image(path, array, **geometry):
    SimpleITK.WriteImage(itk_image(array, **geometry), str(path))
    return path


def item(**attributes):
    dataset = Dataset()
    dataset.update(attributes)
    return dataset


def region(x_cm, y_cm, spatial_format=1, units=(3, 3)):
    return item(
        RegionSpatialFormat=spatial_format,
        PhysicalUnitsXDirection=units[0],
        PhysicalUnitsYDirection=units[1],
        PhysicalDeltaX=x_cm,
        PhysicalDeltaY=y_cm,
    )


def dicom(pixels, photometric="MONOCHROME2", bits=8, **attributes):
    dataset = item(SOPClassUID=UltrasoundMultiFrameImageStorage, Modality="US", **PATIENT)
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    dataset.set_pixel_data(pixels, photometric, bits, generate_instance_uid=False)
    dataset.update({"SOPInstanceUID": generate_uid(entropy_srcs=["test"]), **attributes})
    return dataset


def write_dicom(path, pixels, *arguments, **attributes):
    dicom(pixels, *arguments, **attributes).save_as(path, enforce_file_format=True)
    return path


def write_labelme(path, shape, *shapes):
    """Each shape is (label, kind, points)."""
    drawn = [{"label": name, "shape_type": kind, "points": points} for name, kind, points in shapes]
    path.write_text(json.dumps({"imageHeight": shape[0], "imageWidth": shape[1], "shapes": drawn}))
    return path


def write_markups(path, points, system="LPS", unplaced=()):
    placed = [
        {
            "label": name,
            "position": list(at),
            "positionStatus": "undefined" if name in unplaced else "defined",
        }
        for name, at in points.items()
    ]
    path.write_text(
        json.dumps({"markups": [{"coordinateSystem": system, "controlPoints": placed}]})
    )
    return path


def write_video(path, frames, times=None, codec="mpeg4", **options):
    """Write grey frames at 25 a second; `times` numbers them. Options are the container's."""
    with av.open(path, "w", **options) as container:
        stream = container.add_stream(
            codec, rate=25, height=frames[0].shape[0], width=frames[0].shape[1]
        )
        stream.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for time, pixels in zip(times or range(len(frames)), frames, strict=True):
            frame = av.VideoFrame.from_ndarray(pixels, "gray")
            frame.pts = time
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_jpeg_ls(path, pixels, photometric="MONOCHROME2", **attributes):
    """Write 16-bit pixels, compressed by FFmpeg."""
    encoder = av.CodecContext.create("jpegls", "w")
    encoder.height, encoder.width, encoder.pix_fmt = *pixels.shape, "gray16le"
    (packet,) = encoder.encode(av.VideoFrame.from_ndarray(pixels, "gray16le"))
    dataset = dicom(pixels, photometric, 16, **attributes)
    dataset.file_meta.TransferSyntaxUID = JPEGLSLossless
    dataset.PixelData = encapsulate([bytes(packet)])
    dataset.save_as(path, enforce_file_format=True)
    return path


def bounded_region(x_cm, y_cm, bounds):
    """A region of tissue between two corners, (x0, y0, x1, y1)."""
    found = region(x_cm, y_cm)
    for name, value in zip(("MinX0", "MinY0", "MaxX1", "MaxY1"), bounds, strict=True):
        setattr(found, f"RegionLocation{name}", value)
    return found
