"""MP4 and AVI cines, upright as a player shows them."""

from pathlib import Path

import av
import numpy as np

from coxa.errors import InputError
from coxa.io.guards import check_size
from coxa.io.raster import Raster


def read_video(path: Path) -> Raster:
    """Read a video's frames in grey."""
    # Naming the container keeps FFmpeg from following a playlist that poses as a video.
    container_format = "avi" if path.suffix.lower() == ".avi" else "mp4"
    with path.open("rb") as file, av.open(file, "r", format=container_format) as container:
        stream = container.streams.video[0]
        promised = max(stream.frames, 1)
        check_size(path, [stream.width, stream.height, promised], promised)
        width = round(stream.width * (stream.sample_aspect_ratio or 1))
        frames, packets = [], 0
        for packet in container.demux(stream):
            packets += packet.size > 0
            for frame in packet.decode():
                pixels = frame.to_ndarray(format="gray", width=width, height=frame.height)
                frames.append(np.rot90(pixels, round(frame.rotation / 90)))
                check_size(path, [*pixels.shape, len(frames)], len(frames))
        rate = stream.average_rate
    if packets < promised:
        raise InputError(f"{path}: holds {packets} of its {promised} frames. Export it again.")
    return Raster(np.stack(frames), frame_time_ms=float(1000 / rate) if rate else None)
