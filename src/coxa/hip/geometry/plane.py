"""A volume's standard plane: through the middle of the head, and square to the bony rim."""

import numpy as np
from scipy import ndimage

from coxa.anatomy.head import Sphere
from coxa.core.arrays import Floats, Mask, bounding_box
from coxa.hip.geometry.bone import Bone

_SIDE = 160  # pixels
_REACH = 2.4  # radii, from the corner


class StandardPlane:
    """Cuts a volume's masks in its standard plane.

    Attributes:
        corner: Where the plane meets the corner of ilium and roof, in the volume.
        affine: Of its sections.
    """

    def __init__(self, bone: Bone, head: Sphere) -> None:
        rim_axis = bone.axes[2]
        self.corner = bone.corner + rim_axis * (rim_axis @ (head.centre - bone.corner))
        step = 2 * _REACH * head.radius / _SIDE
        self.affine = np.eye(2) * step
        v, u = (np.indices((_SIDE, _SIDE)) - _SIDE / 2) * step
        self._points = self.corner + np.stack([u + 0.4 * head.radius, v], axis=-1) @ bone.axes[:2]

    def section(self, mask: Mask, affine: Floats) -> Mask:
        box = bounding_box(mask, margin=1)
        if box is None:
            return np.zeros((_SIDE, _SIDE), bool)
        indices = (self._points @ np.linalg.inv(affine).T)[..., ::-1] - [part.start for part in box]
        inside = mask[box].view(np.uint8)
        return ndimage.map_coordinates(inside, np.moveaxis(indices, -1, 0), np.float32, 1) > 0.5
