"""One volume or frame of a study, with its references, and how it is stored."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from coxa.anatomy.head import Sphere
from coxa.core.arrays import Array, Floats, Mask
from coxa.core.scan import Scan

_USUAL_DEPTH_MM = 50.0


@dataclass(frozen=True, eq=False)
class Case:
    """One picture and its labels, in the probe's axes.

    Attributes:
        image: (z, y, x) or (y, x).
        masks: Only the structures that were labelled; an empty mask says that one is absent.
        sphere: The whole femoral head, of which its mask may be a part.
        side: In a radiograph, the leg that this case is about.
        landmarks: The labelled points, in probe coordinates.
        fault: Why it is inadequate, if the study says so.
    """

    image: Array
    affine: Floats
    is_calibrated: bool
    masks: dict[str, Mask]
    sphere: Sphere | None = None
    side: str | None = None
    landmarks: dict[str, Floats] = field(default_factory=dict)
    fault: str | None = None

    @property
    def spacing_mm(self) -> list[float] | None:
        return np.linalg.norm(self.affine, axis=0).tolist() if self.is_calibrated else None

    def scaled_length(self, length_mm: float) -> float:
        """Return a ribbon's thickness in the affine's unit. Without one, assume a usual depth."""
        return length_mm * (1 if self.is_calibrated else self.image.shape[-2] / _USUAL_DEPTH_MM)

    def as_scan(self) -> Scan:
        dims, affine = self.image.ndim, np.eye(4)
        affine[:dims, :dims] = self.affine
        array = self.image.reshape(-1, *self.image.shape[-2:])
        return Scan(
            array, "volume" if dims == 3 else "frames", affine if self.is_calibrated else None
        )

    def slice(self, z: int) -> Case:
        masks = {name: mask[z] for name, mask in self.masks.items()}
        return Case(self.image[z], self.affine[:2, :2], self.is_calibrated, masks)

    def save(self, path: Path) -> None:
        sphere = np.append(self.sphere.centre, self.sphere.radius) if self.sphere else np.empty(0)
        # Runs are paired by the hash of this file, so a case that has neither stores neither.
        optional = {f"point_{name}": point for name, point in self.landmarks.items()}
        optional |= {"fault": np.array(self.fault)} if self.fault and self.image.ndim == 2 else {}
        np.savez(
            path,
            image=self.image,
            grid=self.affine,  # runs are paired by a hash of this file, so its keys stay
            is_calibrated=self.is_calibrated,
            sphere=sphere,
            side=self.side or "",
            **(pack_masks(self.masks) | optional),  # type: ignore[arg-type]
        )

    @classmethod
    def load(cls, path: Path) -> Case:
        with np.load(path) as stored:
            image, sphere = stored["image"], stored["sphere"]
            return cls(
                image,
                stored["grid"],
                bool(stored["is_calibrated"]),
                unpack_masks(stored, image.shape),
                Sphere(sphere[:-1], float(sphere[-1])) if sphere.size else None,
                str(stored.get("side", "")) or None,
                {
                    key.removeprefix("point_"): stored[key]
                    for key in stored
                    if key.startswith("point_")
                },
                str(stored.get("fault", "")) or None,
            )


def pack_masks(masks: Mapping[str, Mask]) -> dict[str, Array]:
    return {f"mask_{name}": np.packbits(mask) for name, mask in masks.items()}


def unpack_masks(stored: Mapping[str, Array], shape: tuple[int, ...]) -> dict[str, Mask]:
    return {
        key.removeprefix("mask_"): np.unpackbits(stored[key], count=math.prod(shape))
        .view(bool)
        .reshape(shape)
        for key in stored
        if key.startswith("mask_")
    }
