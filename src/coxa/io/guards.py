"""What every reader shares: size limits, and refusals in place of tracebacks."""

import errno
import logging
import math
import os
import re
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from coxa.core.errors import InputError

MAX_VOXELS = 1_000_000_000
MAX_BYTES = 4_000_000_000
MAX_FRAMES = 10_000
MAX_ROWS = 1_000_000
MAX_TEXT_BYTES = 200_000_000

# These libraries quote header values in their logs.
for _library in ("pydicom", "nibabel.global"):
    logging.getLogger(_library).disabled = True


_PARSERS = {
    "PIL", "SimpleITK", "_csv", "av", "binascii", "gzip", "json", "nibabel", "nrrd", "onnxruntime",
    "openpyxl", "pydantic", "pydantic_core", "pydicom", "ruamel", "torch", "xml", "zipfile", "zlib",
}  # fmt: skip
_SYSTEM_ERRORS = (errno.EIO, errno.EMFILE, errno.ENFILE, errno.ENOSPC, errno.ELOOP, errno.ESTALE)


class OutOfMemoryError(InputError, MemoryError):
    """A file may be sound, but does not fit in memory. The rest of a batch can go on."""


class ReaderError(RuntimeError):
    """coxa's own code failed on a file. It stands in for an error that may quote the patient."""


@contextmanager
def reading(path: Path, what: str, is_strict: bool = False) -> Iterator[None]:
    """Turn whatever a parser raises into a refusal, and tell it from a failure of coxa's own.

    A parser's own message and warnings may quote the header, and so the patient: they are
    dropped, and only the kind of failure is named.

    Args:
        is_strict: Whether the block handles no fields whose type is up to the file, so that an
            error of type is a bug.

    Raises:
        InputError: The file is missing, damaged, unexpected or too large for the memory.
        ReaderError: A bug.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, ReaderError, ImportError):
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        cause = os.strerror(error.errno) if error.errno else "not found"
        raise InputError(f"{path}: {cause}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: is not UTF-8 text. Save it with the encoding UTF-8.") from None
    except Exception as error:
        raise _explain(error, path, what, is_strict) from None


def _explain(error: Exception, path: Path, what: str, is_strict: bool) -> Exception:
    if _is_out_of_memory(error):
        return OutOfMemoryError(
            f"{path}: there is not enough memory to read it. Free some, or crop or split the file."
        )
    kind, number = type(error).__name__, getattr(error, "errno", None)
    if number in _SYSTEM_ERRORS and type(error) is OSError:
        return InputError(f"{path}: cannot be read: {os.strerror(number)}. Check the disk.")

    steps = [
        (frame.f_globals.get("__name__", ""), line)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    modules = [type(error).__module__, *(module for module, _ in steps)]
    is_wrong_call = isinstance(error, TypeError) and re.search(
        "(keyword|positional) argument", str(error)
    )
    if not is_wrong_call and any(module.partition(".")[0] in _PARSERS for module in modules):
        return InputError(
            f"{path}: cannot be read as {what} ({kind}): it is damaged, cut short or of another "
            "format. Export it again."
        )
    ours = [f"{module}, line {line}" for module, line in steps if module.startswith("coxa.")]
    where = f"{kind} in {ours[-1]}"
    loose = () if is_strict or is_wrong_call else (TypeError, AttributeError, ArithmeticError)
    if isinstance(error, (LookupError, ValueError, *loose)):
        return InputError(
            f"{path}: cannot be read as {what}: a field is missing or is not what coxa expects "
            f"({where}). Export it again; if other programs read it, report this as a bug."
        )
    return ReaderError(f"{path}: a bug in coxa stopped its reading ({where}). Please report it.")


def _is_out_of_memory(error: BaseException | None) -> bool:
    """Look also at causes, since libraries wrap errors, and at how C++ says it."""
    while error is not None:
        if (
            isinstance(error, MemoryError)
            or getattr(error, "errno", None) == errno.ENOMEM
            or re.search("bad_alloc|Failed to allocate memory|MemoryError", str(error))
        ):
            return True
        error = error.__cause__ or error.__context__
    return False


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
