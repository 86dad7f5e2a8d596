"""What lies at each voxel: how it scatters, reflects and blocks sound, and its label."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from coxa.core.arrays import Array, Floats, Mask
from coxa.core.structures import FEMORAL_HEAD, ISCHIUM, LABRUM, PELVIS
from coxa.simulate.hip import RIBBON_MM, Hip
from coxa.simulate.probe import Field, Pose

_FIBRE_TABLE = (96, 512, 256)  # along w, through the layers, along u
_FIBRE_STEP_MM = 0.3


@dataclass(frozen=True, eq=False)
class Tissue:
    """Maps of shape (z, y, x). Amplitudes are relative to muscle's.

    Attributes:
        scatter: The amplitude of diffuse echoes, which make speckle.
        bone_echo: The amplitude of the echoes from bone surfaces.
        bone: The share of each voxel that is bone.
    """

    scatter: Floats
    bone_echo: Floats
    bone: Floats
    labels: dict[str, Mask]


class Body:
    """One hip with the soft tissue around it."""

    def __init__(self, hip: Hip) -> None:
        self.hip = hip
        rng = np.random.default_rng(hip.texture_seed)
        self._fibres = _fibre_table(rng)
        self._muscle, self._cartilage, self._fat, self._capsule = np.exp(
            rng.normal(np.log([1.0, 0.2, 2.8, 3.0]), [0.15, 0.3, 0.25, 0.25])
        ).tolist()
        self._ischium_offset = rng.uniform([-0.25, 1.7], [0.15, 2.0])

    def seen_from(self, pose: Pose, field: Field) -> Tissue:
        hip, radius = self.hip, self.hip.head_radius
        u, v, w = pose.hip_coordinates(field)
        edge = max(0.22, 0.6 * field.spacing[1])  # no boundary is drawn sharper than a voxel
        head_u, head_v, _ = hip.head_centre.tolist()
        du, dv = u - head_u, v - head_v
        around = du * du + w * w
        from_head = np.sqrt(around + dv * dv) - radius

        into_pelvis, station = hip.pelvis(u, v, w)
        low, high = pose.bone_window
        in_window = np.minimum(w - low, high - w)
        above_limb = hip.roof_length - station
        ischium_u, ischium_v = (self._ischium_offset * radius).tolist()
        into_ischium = _ellipsoid(
            du - ischium_u, dv - ischium_v, w, 0.5 * radius, 0.4 * radius, radius
        )
        neck_v = dv - radius * (0.75 + hip.neck_depth)
        into_neck = _ellipsoid(du - 2.15 * radius, neck_v, w, radius, 0.75 * radius, 0.8 * radius)
        into_other = np.maximum(into_ischium, into_neck)
        if hip.nucleus:
            into_other = np.maximum(into_other, hip.nucleus - radius - from_head)

        # The labrum is a flattened ring that lies on the head's cranial side.
        labrum_u, labrum_v = (hip.labrum_centre - (head_u, head_v)).tolist()
        orbit = float(np.hypot(labrum_u, labrum_v))
        ring_u, ring_v = -np.sqrt(around) - labrum_u, dv - labrum_v
        outward = (ring_u * labrum_u + ring_v * labrum_v) / orbit
        along = (ring_v * labrum_u - ring_u * labrum_v) / orbit
        into_labrum = np.minimum(1.0 - np.sqrt(outward**2 + 0.3 * along**2), -du - 0.6 * np.abs(w))

        # The muscles drape over the ilium, the capsule and the trochanter.
        dome = (
            head_v - radius - 1.5 + around * (0.42 / radius) * np.where(du > 0, np.float32(0.6), 1)
        )
        slope = head_v - 0.25 * radius - 0.1 * np.abs(w)
        floor = np.where(du < 0, hip.convexity * w * w - 0.3, slope)
        floor = _soft_minimum(floor, dome, 2.2)
        above_floor = floor - v
        depth = np.arange(field.size[1], dtype=np.float32)[:, None] * field.spacing[1]
        layer = depth / np.maximum(depth + above_floor, 1)

        in_muscle = _step(above_floor, edge)
        caudal = _step(du - 1.05 * radius, 1.5)
        in_socket = _step(dv - 0.45 * radius, 0.8) * _step(0.3 * radius - from_head, 0.6)
        joint = self._cartilage + 0.45 * _step(from_head - 1.8, 0.7) + 0.8 * caudal
        joint += self._fat * in_socket * _step(0.75 * radius - np.abs(du + 0.15 * radius), 1.0)
        scatter = joint + in_muscle * (self._muscle - joint)
        swell = self._look_up(u * 5 + v * 3, v * 2.2 + u * 0.6, w * 3)
        mottle = self._look_up(u * 17 - v * 9, v * 8 + u * 2, w * 12)
        layer = np.minimum(layer, 1) - np.minimum(above_floor, 0) / 25 + 0.012 * swell
        scatter *= 1 + (self._streaks(u, layer, w) - 1) * np.maximum(in_muscle, 0.25)
        scatter += self._capsule * _sheet(above_floor - 0.3, 1.8 * edge) * (1 - 0.8 * caudal)
        scatter += 1.8 * _step(into_labrum, 2 * edge)
        scatter *= np.exp(0.3 * swell + (0.2 + 0.3 * caudal) * mottle)
        in_head = _step(-from_head, 1.5 * edge)
        scatter += in_head * (self._cartilage * 1.2 + self._vessels(u, v, w, swell) - scatter)
        scatter *= 1 - 0.9 * _step(du - 0.8 * radius, 3) * _step(dv - 0.2 * radius, 5)
        scatter += 5 * _sheet(depth - 0.6, 0.7)

        shown = _step(in_window + 0.3, 0.8) * 0.95 + 0.05
        reaches = _step(above_limb, edge)
        bone_echo = shown * reaches * _surface_echo(into_pelvis, edge, field)
        bone_echo += 0.3 * _surface_echo(into_other + 0.2 * swell, 1.5 * edge, field)
        bone_echo *= np.exp(0.25 * mottle)
        bone = np.maximum(
            _step(into_pelvis - edge, edge) * reaches, _step(into_other - 2 * edge, edge)
        )

        labelled = (in_window > 0) & (above_limb > 0) & (station > -hip.ilium_length)
        labels = {
            PELVIS: (np.abs(into_pelvis) < RIBBON_MM / 2) & labelled,
            FEMORAL_HEAD: from_head < 0,
            ISCHIUM: (np.abs(into_ischium) < RIBBON_MM / 2) & (dv < ischium_v - 0.15 * radius),
            LABRUM: into_labrum > 0,
        }
        return Tissue(scatter, bone_echo, bone, labels)

    def _streaks(self, u: Floats, layer: Floats, w: Floats) -> Floats:
        """Return the brightness of fibres and fasciae, about 1 on average."""
        # Fibres run at a slant that changes from one muscle to the next.
        slant = 0.9 * np.sin(layer * 5 + self.hip.texture_seed % 7)
        along, across = u / _FIBRE_STEP_MM, w / _FIBRE_STEP_MM
        fibres = self._look_up(along * 2, layer * 300 + slant * u * 2, across)
        fasciae = self._look_up(along, layer * 170 + 200, across)
        return 0.6 * np.exp(0.5 * fibres) + 4 * np.maximum(fasciae - 0.7, 0)

    def _vessels(self, u: Floats, v: Floats, w: Floats, swell: Floats) -> Floats:
        """Return the short bright flecks of the vessels in the head's cartilage."""
        flecks = self._look_up(u * 22 + v * 6, v * 22 + u * 3 + swell * 9, w * 14)
        return 1.3 * np.maximum(flecks - 1.15, 0)

    def _look_up(self, along: Floats, through: Floats, across: Floats) -> Floats:
        index: Array = np.zeros((), np.int32)
        for position, length in zip((across, through, along), _FIBRE_TABLE, strict=True):
            index = index * length + (position + 4096).astype(np.int32) % length
        return self._fibres.take(index)


def _fibre_table(rng: np.random.Generator) -> Floats:
    """Return unit noise that tiles, is long along u and w, and thin through the layers."""
    coarse = rng.standard_normal((6, _FIBRE_TABLE[1], 16), np.float32)
    table = ndimage.gaussian_filter1d(coarse, 2.5, axis=1, mode="wrap")
    table = table / table.std()
    table += 1.3 * ndimage.gaussian_filter(table, (1, 2, 2), mode="wrap")
    for axis in (0, 2):
        stretch = ndimage.zoom(
            np.eye(table.shape[axis], dtype=np.float32), (1, 16), mode="grid-wrap", grid_mode=True
        )
        table = np.moveaxis(np.tensordot(table, stretch, (axis, 0)), -1, axis)
    return np.ascontiguousarray(table / table[::8].std())


def _surface_echo(into_bone: Floats, edge: float, field: Field) -> Floats:
    """Return a bone's echo, which is brightest where the surface faces the beam."""
    facing = np.clip(np.gradient(into_bone, field.spacing[1], axis=1), 0, 1)
    return _sheet(into_bone, 2.6 * edge) * (0.09 + facing * facing * facing)


def _ellipsoid(u: Floats, v: Floats, w: Floats, a: float, b: float, c: float) -> Floats:
    """Return roughly the distance into an ellipsoid; exactly, along v."""
    return b - np.sqrt((u * (b / a)) ** 2 + v * v + (w * (b / c)) ** 2)


def _step(distance: Floats, width: float) -> Floats:
    return np.clip(distance * (0.5 / width) + 0.5, 0, 1)


def _sheet(distance: Floats, half_width: float) -> Floats:
    bump = np.maximum(1 - (distance / half_width) ** 2, 0)
    return bump * bump


def _soft_minimum(first: Floats, second: Floats, blend: float) -> Floats:
    overlap = np.maximum(2 * blend - np.abs(first - second), 0)
    return np.minimum(first, second) - overlap * overlap / (8 * blend)
