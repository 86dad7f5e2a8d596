"""Echo intensities, and where they lie."""

from dataclasses import dataclass, field, replace
from types import EllipsisType
from typing import Literal

import numpy as np

from coxa.core.arrays import Array, Floats, transform
from coxa.core.axes import Axes
from coxa.core.errors import InputError

Kind = Literal["volume", "frames"]

_AXES_BY_DIRECTION = {"L": "x", "R": "-x", "F": "y", "H": "-y"}


@dataclass(frozen=True)
class Projection:
    """What a radiograph's header says of how it was taken; None where it is silent.

    Attributes:
        directions: Towards which of the patient's sides the columns and the rows count, in DICOM's
            letters. "LF", left and feet, is the usual.
        is_corrected: Whether the spacing is that in the patient, rather than at the detector.
    """

    directions: str | None = None
    is_corrected: bool | None = None


@dataclass(frozen=True, eq=False)
class Scan:
    """A volume, or a stack of frames.

    Attributes:
        array: (z or frame, y, x); bright is high. In the probe's axes x runs from cranial to
            caudal, y is depth and z is the sweep.
        kind: "volume" when the first axis of `array` is space.
        affine: (4, 4), index (x, y, z) to LPS mm; None without calibration.
        header_affine: Where ITK, and so 3D Slicer, puts the voxels, placeholder or not. Label
            files made in other programs refer to it. None if it is `affine`, or absent.
        frame_time_ms: The time between the frames of a cine.
        name: What messages call the scan.
        other_affines: Where other programs put the voxels, if they read the header otherwise.
        unscaled_affine: Without calibration, what gives the shape of the pixels.
        is_stored_reversed: Whether the file has the slices in the opposite order.
        is_simulated: Whether its file has the simulator's mark.
    """

    array: Array
    kind: Kind
    affine: Floats | None = None
    header_affine: Floats | None = field(default=None, repr=False)
    frame_time_ms: float | None = None
    name: str = "the scan"
    projection: Projection = field(default=Projection(), repr=False)
    other_affines: tuple[Floats, ...] = field(default=(), repr=False)
    unscaled_affine: Floats | None = field(default=None, repr=False)
    is_stored_reversed: bool = field(default=False, repr=False)
    is_simulated: bool = field(default=False, repr=False)

    def __post_init__(self) -> None:
        if self.array.ndim != 3 or self.array.size == 0:
            raise InputError(f"{self.name}: has shape {self.array.shape}; expected (z, y, x).")

    @property
    def spacing_mm(self) -> tuple[float, float, float | None] | None:
        """(x, y, z); z is None for frames, and the whole is None without calibration."""
        if self.affine is None:
            return None
        x, y, z = np.linalg.norm(self.affine[:3, :3], axis=0).tolist()
        return x, y, z if self.kind == "volume" else None

    @property
    def placement(self) -> Floats:
        """The affine that other programs give this scan, and that label files must share."""
        for affine in (self.header_affine, self.affine):
            if affine is not None:
                return affine
        return np.eye(4)

    @property
    def placements(self) -> tuple[Floats, ...]:
        """Each affine on which labels of this scan may have been made, the likeliest first."""
        return self.placement, *self.other_affines

    @property
    def probe_affine(self) -> Floats:
        """The matrix from indices to upright probe coordinates: (3, 3), or (2, 2) for frames.

        It keeps the spacing and any shear, and drops the pose in the patient. The unit is the
        millimetre, or the pixel when there is no calibration.
        """
        dims = 3 if self.kind == "volume" else 2
        known = (self.affine, self.unscaled_affine, self.placement)
        axes = next(affine for affine in known if affine is not None)[:3, :dims]
        return np.linalg.cholesky(axes.T @ axes).T

    @property
    def views(self) -> list[tuple[int | None, int | EllipsisType]]:
        """The whole volume, or each frame: its frame number, and its index in `array`."""
        if self.kind == "volume":
            return [(None, ...)]
        return [(frame, frame) for frame in range(len(self.array))]

    def locate(self, point_mm: Floats) -> tuple[int | None, Floats]:
        """Return the frame of an LPS point (None in a volume), and its probe coordinates."""
        index = point_mm if self.affine is None else transform(np.linalg.inv(self.affine), point_mm)
        if self.kind == "volume":
            return None, self.probe_affine @ index
        return round(index[2]) if len(self.array) > 1 else 0, self.probe_affine @ index[:2]

    def only(self, frame: int | None) -> "Scan":
        """Return one frame as a still; with None, the whole scan."""
        if frame is None:
            return self
        if self.kind == "volume":
            raise InputError(
                f"{self.name}: is a volume, so it has no frame {frame}. Empty that cell."
            )
        if frame >= len(self.array):
            last = len(self.array) - 1
            raise InputError(f"{self.name}: has no frame {frame}; its frames are 0 to {last}.")
        return replace(self, array=self.array[frame : frame + 1])

    def upright_axes(self) -> Axes:
        """Return the axes that turn a radiograph the usual way: head up, the patient's left right.

        Raises:
            InputError: It is a stack, or not a frontal view.
        """
        if len(self.array) > 1:
            raise InputError(f"{self.name}: has {len(self.array)} frames. Give one radiograph.")
        stored = [
            _AXES_BY_DIRECTION.get(letter, "") for letter in self.projection.directions or "LF"
        ]
        if sorted(axis[-1:] for axis in stored) != ["x", "y"]:
            raise InputError(f"{self.name}: its header says that it is no frontal view. Give one.")
        return Axes("".join(stored) + "z")

    def permuted(self, axes: Axes) -> "Scan":
        """Return the scan in the probe's axes, given what its stored axes are."""
        if self.kind == "frames" and not axes.keeps_frames:
            raise InputError(f"{self.name}: is a stack of frames, so its third axis must stay z.")
        change = axes.index_change(self.array.shape)
        return replace(
            self,
            array=axes.to_probe(self.array),
            affine=None if self.affine is None else self.affine @ change,
            header_affine=self.placement @ change,
            other_affines=tuple(affine @ change for affine in self.other_affines),
            unscaled_affine=None if self.unscaled_affine is None else self.unscaled_affine @ change,
            projection=replace(self.projection, directions=None),
        )
