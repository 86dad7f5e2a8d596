"""How a file's axes map to the probe's: x cranial to caudal, y depth, z the sweep."""

import re

import numpy as np

from coxa.core.arrays import Array, Floats
from coxa.core.errors import InputError


class Axes:
    """Names the probe's axis along a file's columns, rows and slices: `xyz`, `yxz` or `-xzy`.

    A minus marks an axis that is stored backwards.
    """

    def __init__(self, text: str = "xyz") -> None:
        plain = re.sub(r"[\s,]", "", text.lower())
        stored = re.findall(r"(-?)([xyz])", plain)
        if not re.fullmatch(r"(-?[xyz]){3}", plain) or len({name for _, name in stored}) < 3:
            raise InputError(f"the axes {text!r} must name x, y and z once each, such as -xzy.")
        self._probe_axes = ["xyz".index(name) for _, name in stored]
        self._flipped = tuple(2 - axis for axis, (sign, _) in enumerate(stored) if sign)
        self._order = [2 - self._probe_axes.index(axis) for axis in (2, 1, 0)]

    @property
    def keeps_frames(self) -> bool:
        return self._probe_axes[2] == 2 and 0 not in self._flipped

    def to_probe(self, array: Array) -> Array:
        return np.ascontiguousarray(np.flip(array, self._flipped).transpose(self._order))

    def to_stored(self, array: Array) -> Array:
        return np.flip(array.transpose(np.argsort(self._order).tolist()), self._flipped)

    def index_change(self, stored_shape: tuple[int, ...]) -> Floats:
        """Return the (4, 4) map from the probe's indices to the stored ones."""
        change = np.diag([0.0, 0, 0, 1])
        for stored, probe in enumerate(self._probe_axes):
            is_flipped = 2 - stored in self._flipped
            change[stored, probe] = -1 if is_flipped else 1
            change[stored, 3] = is_flipped * (stored_shape[2 - stored] - 1)
        return change
