"""The mark that the simulator leaves in each scan's header, and finding it again."""

import re
import zlib
from collections.abc import Collection
from pathlib import Path

_MARK = b"Simulated by coxa"
_HEADER_BYTES = 2048
_PNG_HEADER_BYTES = 33  # the signature and the IHDR chunk
# Up to 0.3.0 the simulator left no mark. This is where it wrote a workspace's scans.
_UNMARKED = re.compile(r"/data/simulated/\w+/scans/S\d+-\d{3,}(_(left|right)_e\d+_s\d+)?\.\w+$")


def mark_simulated(path: Path) -> None:
    """Add the mark to a PNG or a NRRD file as a comment, or to a DICOM file's free preamble."""
    content = path.read_bytes()
    if path.suffix == ".dcm":
        content = _MARK + content[len(_MARK) :]
    elif path.suffix == ".png":
        chunk = b"tEXtComment\0" + _MARK
        comment = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
        content = content[:_PNG_HEADER_BYTES] + comment + content[_PNG_HEADER_BYTES:]
    else:
        content = content.replace(b"\n", b"\n# " + _MARK + b"\n", 1)
    path.write_bytes(content)


def are_simulated(scans: Collection[Path]) -> bool:
    """Return whether the simulator made every one of these files."""
    marks = [is_marked(path) for path in scans]
    if any(marks):
        return all(marks)
    return bool(scans) and all(_UNMARKED.search(path.resolve().as_posix()) for path in scans)


def is_marked(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _MARK in file.read(_HEADER_BYTES)
