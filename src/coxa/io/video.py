"""MP4, MOV and AVI cines, upright as a player shows them, and the video streams of DICOM."""

import io
from pathlib import Path

import av
import numpy as np

from coxa.core.arrays import Array
from coxa.core.errors import InputError
from coxa.io.guards import check_size
from coxa.io.raster import Raster, is_uneven

# Naming the containers keeps FFmpeg from following a playlist that poses as a video.
_DICOM_CONTAINERS = "mov,mp4,mpegts,mpeg,mpegvideo,h264,hevc"
_UNKNOWN_LENGTH = 0xFFFFFFFF  # of an AVI that was written to a pipe


def read_video(path: Path) -> Raster:
    """Read a video's frames in grey, without those that were dropped or trimmed away."""
    is_avi = path.suffix.lower() == ".avi"
    # FFmpeg takes a file's name for UTF-8, so it gets a stream without one.
    with (
        path.open("rb") as named,
        open(named.fileno(), "rb", closefd=False) as file,
    ):
        length = int.from_bytes(file.read(8)[4:], "little")
        is_cut = is_avi and path.stat().st_size < length + 8 and length != _UNKNOWN_LENGTH
        file.seek(0)
        with av.open(file, "r", format="avi" if is_avi else "mp4") as container:
            stream = _video_stream(path, container)
            # The header's count includes dropped and trimmed frames; the index has only the rest.
            indexed, packets = len(stream.index_entries), 0
            codec = stream.codec_context
            check_size(path, [codec.width, codec.height, max(indexed, 1)], indexed)
            width = round(codec.width * (stream.sample_aspect_ratio or 1))
            frames, times = [], []
            for packet in container.demux(stream):
                packets += packet.size > 0
                is_cut |= packet.is_corrupt
                for frame in () if is_cut else packet.decode():
                    pixels = frame.to_ndarray(format="gray", width=width, height=frame.height)
                    frames.append(np.rot90(pixels, round(frame.rotation / 90)))
                    check_size(path, [*pixels.shape, len(frames)], len(frames))
                if packet.size and packet.dts is not None:
                    times.append(packet.dts)
            rate = stream.average_rate
    if is_cut or packets < indexed or not frames:
        raise InputError(f"{path}: is cut short, and lacks some of its frames. Export it again.")
    return Raster(
        np.stack(frames),
        frame_time_ms=float(1000 / rate) if rate else None,
        has_gaps=is_uneven(np.diff(times).astype(float)),
    )


def decode_stream(path: Path, stream: bytes) -> list[Array]:
    """Return the grey frames of the MPEG-2, H.264 or HEVC stream from a DICOM file, as stored."""
    options, frames = {"format_whitelist": _DICOM_CONTAINERS}, []
    with av.open(io.BytesIO(stream), "r", container_options=options) as container:
        for frame in container.decode(_video_stream(path, container)):
            if frame.is_corrupt:
                raise InputError(f"{path}: its MPEG video is damaged. Export it again.")
            frames.append(frame.to_ndarray(format="gray"))
            check_size(path, [*frames[-1].shape, len(frames)], len(frames))
    return frames


def _video_stream(path: Path, container: av.container.InputContainer) -> av.VideoStream:
    if not container.streams.video or container.streams.video[0].codec_context is None:
        raise InputError(f"{path}: holds no video that can be decoded. Export it again.")
    return container.streams.video[0]
