import os

import pytest

from coxa.core.machine import count_cores, has_gpu


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 96),
        ({"cpu.max": "max 100000\n"}, 96),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 96),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
    ],
)
def test_a_pod_counts_the_cores_of_its_limit(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 96)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)

    assert count_cores(tmp_path) == cores


@pytest.mark.parametrize(
    ("named", "device", "expected"),
    [
        ("void", "null", False),
        ("void", "nvidia3", True),
        ("GPU-0f3c", "null", True),
        ("", "nvidiactl", False),
    ],
)
def test_a_gpu_is_told_by_its_name_or_its_device(tmp_path, monkeypatch, named, device, expected):
    monkeypatch.setattr("coxa.core.machine._DEVICES", tmp_path)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("NVIDIA_VISIBLE_DEVICES", named)
    (tmp_path / device).touch()

    assert has_gpu() == expected
