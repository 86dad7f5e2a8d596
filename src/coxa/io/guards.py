"""What every reader shares: size limits, and refusals in place of tracebacks."""

import logging
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from coxa.errors import InputError

MAX_VOXELS = 1_000_000_000
MAX_BYTES = 4_000_000_000
MAX_FRAMES = 10_000
MAX_ROWS = 1_000_000
MAX_TEXT_BYTES = 200_000_000

# These libraries quote header values in their logs.
for _library in ("pydicom", "nibabel.global"):
    logging.getLogger(_library).disabled = True


@contextmanager
def reading(path: Path, what: str) -> Iterator[None]:
    """Turn whatever a parser raises into a refusal.

    A parser's own message and warnings may quote the header, and so the patient: they are
    dropped, and only the kind of failure is named.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise InputError(f"{path}: {error.strerror or 'not found'}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: is not UTF-8 text. Save it with the encoding UTF-8.") from None
    except Exception as error:
        raise InputError(
            f"{path}: cannot be read as {what} ({type(error).__name__}): it is damaged, cut short "
            "or of another format. Export it again."
        ) from None


def check_size(path: Path, shape: Sequence[int], frames: int = 1, voxel_bytes: int = 1) -> None:
    """Refuse an image by the size that its header claims, before any memory is taken."""
    voxels = math.prod(int(length) for length in shape)
    if min(shape) < 1:
        raise InputError(f"{path}: holds no pixels. Export it again.")
    for found, limit, unit in (
        (voxels, MAX_VOXELS, "voxels"),
        (voxels * voxel_bytes, MAX_BYTES, "bytes"),
        (frames, MAX_FRAMES, "frames"),
    ):
        if found > limit:
            raise InputError(
                f"{path}: is too large, with {found:,} {unit}; the limit is {limit:,}. "
                "Crop it or split it."
            )


def read_text(path: Path) -> str:
    """Return a text file's content."""
    with reading(path, "text"):
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise InputError(f"{path}: is over the limit of {MAX_TEXT_BYTES:,} bytes. Split it.")
        return path.read_text(encoding="utf-8-sig")
