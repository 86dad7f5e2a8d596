"""MetaImage files."""

import tempfile
from pathlib import Path

import numpy as np
import SimpleITK

from coxa.core.errors import InputError
from coxa.io.files import printable
from coxa.io.guards import check_size
from coxa.io.raster import Raster, affine_from


def read_metaimage(path: Path) -> Raster:
    """Read a MetaImage file. A tracked sequence, as the PLUS toolkit records it, is frames."""
    path.open("rb").close()  # names a missing or unreadable file, which ITK does not
    if printable(str(path)) == str(path):
        return _read(path, path)
    # ITK opens only names in UTF-8, so it gets a link, beside links to a header's pixel files.
    with tempfile.TemporaryDirectory() as folder:
        for neighbour in path.parent.iterdir() if path.suffix.lower() == ".mhd" else ():
            Path(folder, neighbour.name).symlink_to(neighbour.absolute())
        link = Path(folder, Path(folder).name + path.suffix)
        link.symlink_to(path.absolute())
        return _read(path, link)


def _read(path: Path, source: Path) -> Raster:
    reader = SimpleITK.ImageFileReader()
    reader.SetImageIO("MetaImageIO")
    reader.SetFileName(str(source))
    reader.ReadImageInformation()
    size, dims = reader.GetSize(), reader.GetDimension()
    if dims not in (2, 3):
        raise InputError(f"{path}: has {dims} dimensions; expected 2 or 3. Export one volume.")
    slices = size[2] if dims == 3 else 1
    component_bytes = SimpleITK.Image([1, 1], reader.GetPixelID()).GetSizeOfPixelComponent()
    check_size(path, size, slices, component_bytes * reader.GetNumberOfComponents())

    array = SimpleITK.GetArrayFromImage(reader.Execute())
    is_sequence = any(key.startswith("Seq_Frame") for key in reader.GetMetaDataKeys())
    axes = np.reshape(reader.GetDirection(), (dims, dims)) * reader.GetSpacing()
    return Raster(
        array if dims == 3 else array[None],
        is_volume=slices > 1 and not is_sequence,
        affine=affine_from(axes, np.array(reader.GetOrigin())),
    )
