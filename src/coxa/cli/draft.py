"""The command that drafts labels."""

from pathlib import Path
from typing import Annotated

from typer import Option

from coxa.cli import options
from coxa.cli.output import Refusals
from coxa.core.errors import InputError
from coxa.io.files import printable


def draft(
    scans: options.Scans,
    out: Annotated[
        Path, Option(metavar="DIR", help="Where NAME.seg.nrrd goes. Nothing is overwritten.")
    ],
    network: Annotated[Path, Option(metavar="DIR", help="A trained segmenter.")] = Path(
        "models/unet2d"
    ),
    spacing: options.Spacing = None,
    axes: options.Axes = "xyz",
) -> None:
    """Draft labels to correct in 3D Slicer, by running a 2D U-Net slice by slice."""
    from coxa import hip
    from coxa.core.axes import Axes
    from coxa.core.progress import track
    from coxa.inference.network import Network
    from coxa.io.formats import stem_of
    from coxa.io.nrrd import write_segmentation
    from coxa.io.scans import read_scan
    from coxa.measurement.measurer import Measurer

    refusals, segmenter, turn = Refusals(), Network(network), Axes(axes)
    if segmenter.card.task != "segment" or len(segmenter.card.size) != 2:
        raise InputError(f"{network}: is not a 2D segmenter. Name one, such as models/unet2d.")
    # A network for close-ups needs the finder beside it.
    measurer = None if segmenter.card.sees == "image" else Measurer(network.parent)
    for path in track(options.expand(scans, refusals), "Drafting"):
        with refusals.noted():
            target = out / f"{stem_of(Path(path))}.seg.nrrd"
            if target.exists():
                raise InputError(
                    f"{target}: exists, and may hold corrections. Move it to draft {path}."
                )
            stored = read_scan(path, options.spacing_of(spacing))
            scan = stored.permuted(turn)
            if measurer:
                masks = measurer.read(scan).masks
            else:
                masks = hip.segment(segmenter, scan.array, scan.probe_affine).masks
            write_segmentation(
                target, {name: turn.to_stored(mask) for name, mask in masks.items()}, stored
            )
            print(printable(str(target)))
    refusals.exit()
