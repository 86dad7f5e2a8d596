import numpy as np
import pytest
from files import write_video

import coxa

FRAMES = np.stack([np.full((48, 64), 8 * n + 10, np.uint8) for n in range(30)])


def test_an_avi_with_dropped_frames_gives_those_that_it_has(tmp_path):
    path = write_video(tmp_path / "a.avi", FRAMES[:6], [0, 1, 2, 5, 6, 9], codec="mjpeg")

    assert coxa.read_scan(path).array == pytest.approx(FRAMES[:6], abs=3)
    with pytest.raises(coxa.InputError, match="unevenly"):
        coxa.read_scan(path, (0.1, 0.1, 0.5))


@pytest.mark.parametrize("codec", ["mjpeg", "mpeg4", "h264"])
def test_a_trimmed_mov_gives_the_frames_that_a_player_shows(tmp_path, codec):
    path = write_video(tmp_path / "a.mov", FRAMES, codec=codec)
    data = bytearray(path.read_bytes())
    edit = data.index(b"elst") + 12  # its length in ms, and its start in the track's own units
    units = int.from_bytes(data[data.index(b"mdhd") + 16 :][:4])
    start = int.from_bytes(data[edit + 4 : edit + 8]) + units * 14 // 25
    data[edit : edit + 8] = (8 * 40).to_bytes(4) + start.to_bytes(4)
    path.write_bytes(data)

    assert coxa.read_scan(path).array == pytest.approx(FRAMES[14:22], abs=3)


@pytest.mark.parametrize("suffix", [".avi", ".mov"])
def test_a_video_that_is_cut_short_anywhere_is_refused(tmp_path, suffix):
    options = {"movflags": "faststart"} if suffix == ".mov" else {}
    path = write_video(tmp_path / f"a{suffix}", FRAMES[:5], codec="mjpeg", options=options)
    whole = path.read_bytes()
    starts = [at for at in range(len(whole)) if whole.startswith(b"\xff\xd8", at)]

    for length in [*starts, *(at + 40 for at in starts), len(whole) - 5]:
        path.write_bytes(whole[:length])
        with pytest.raises(coxa.InputError, match="cut short"):
            coxa.read_scan(path)


@pytest.mark.parametrize("suffix", [".avi", ".mp4"])
def test_a_video_of_a_sweep_can_be_declared_a_volume(tmp_path, suffix):
    path = write_video(tmp_path / f"a{suffix}", FRAMES, codec="h264")

    assert coxa.read_scan(path, (0.1, 0.2, 0.5)).spacing_mm == pytest.approx((0.1, 0.2, 0.5))
