"""The cores and the GPUs that this process was given, told without importing PyTorch."""

import math
import os
from pathlib import Path

_DEVICES = Path("/dev")
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])  # cgroup 2, and 1


def count_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """Return the cores of its affinity, within its container's quota.

    joblib counts the same way, but importing it would slow every cold start by a tenth.
    """
    cores = getattr(os, "process_cpu_count", os.cpu_count)() or 1  # Python 3.12 lacks the first
    for names in _QUOTA_FILES:
        if (cgroup / names[0]).exists():
            quota, period = " ".join((cgroup / name).read_text() for name in names).split()
            if quota.isdigit():
                return min(cores, math.ceil(int(quota) / int(period)))
    return cores


CORES = count_cores()


def has_gpu() -> bool:
    """Return whether an NVIDIA GPU was given, even if CUDA cannot start on it."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    # Kubernetes' device plugin names it even where a wrong runtime then mounts no device.
    is_named = os.environ.get("NVIDIA_VISIBLE_DEVICES", "").startswith(
        ("GPU-", "MIG-", *"0123456789")
    )
    return is_named or any(_DEVICES.glob("nvidia[0-9]*"))


def is_first_process() -> bool:
    """Return False in the further processes that Lightning starts, one for each device."""
    return all(os.environ.get(rank, "0") == "0" for rank in ("LOCAL_RANK", "NODE_RANK"))
