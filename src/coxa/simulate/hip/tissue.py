"""What lies at each voxel: how it scatters, reflects and blocks sound, and its label."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coxa.core.arrays import Floats, Mask
from coxa.hip import structures
from coxa.simulate.hip.anatomy import RIBBON_MM, Hip
from coxa.simulate.hip.probe import Field, Pose
from coxa.simulate.hip.shapes import Grain, ellipsoid, sheet, soft_minimum, step
from coxa.simulate.hip.soft_tissue import SoftTissue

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


def tissue_seen(hip: Hip, soft: SoftTissue, pose: Pose, field: Field) -> Tissue:
    section = _Section(hip, soft, pose, field)
    return Tissue(section.scatter(), *section.bones(), section.labels())


class _Section:
    """One hip in one field of view. `into_` and `from_` are signed distances, in millimetres."""

    def __init__(self, hip: Hip, soft: SoftTissue, pose: Pose, field: Field) -> None:
        self.hip, self.soft, self.pose, self.field = hip, soft, pose, field
        self.grain = Grain(np.random.default_rng(hip.texture_seed))
        self.radius = radius = hip.head_radius
        self.edge = max(0.22, 0.6 * field.spacing[1])  # no boundary is sharper than a voxel

        self.u, self.v, self.w = u, v, w = pose.hip_coordinates(field)
        head_u, head_v, _ = hip.head_centre.tolist()
        self.du, self.dv = du, dv = u - head_u, v - head_v
        self.around = du * du + w * w
        self.from_head = np.sqrt(self.around + dv * dv) - radius
        self.into_pelvis, self.station = hip.pelvis(u, v, w)
        self.above_limb = hip.roof_length - self.station
        self.in_window = np.minimum(w - pose.bone_window[0], pose.bone_window[1] - w)

        across, self.ischium_depth = (offset * radius for offset in soft.ischium_offset)
        self.into_ischium = ellipsoid(
            du - across, dv - self.ischium_depth, w, 0.5 * radius, 0.4 * radius, radius
        )
        self.below_neck = dv - radius * (0.75 + hip.neck_depth)
        self.into_neck = ellipsoid(
            du - soft.neck_offset * radius, self.below_neck, w, radius, 0.75 * radius, 0.8 * radius
        )
        self.swell = self.grain(u * 5 + v * 3, v * 2.2 + u * 0.6, w * 3)
        self.mottle = self.grain(u * 17 - v * 9, v * 8 + u * 2, w * 12)

    @cached_property
    def into_labrum(self) -> Floats:
        """The labrum is a flattened ring that lies on the head's cranial side."""
        labrum_u, labrum_v = (self.hip.labrum_centre - self.hip.head_centre[:2]).tolist()
        orbit = float(np.hypot(labrum_u, labrum_v))
        ring_u, ring_v = -np.sqrt(self.around) - labrum_u, self.dv - labrum_v
        outward = (ring_u * labrum_u + ring_v * labrum_v) / orbit
        along = (ring_v * labrum_u - ring_u * labrum_v) / orbit
        thickness, length = self.soft.labrum_size
        inside = thickness - np.sqrt(outward**2 + (along * (thickness / length)) ** 2)
        return np.minimum(inside, -self.du - 0.6 * np.abs(self.w))

    @cached_property
    def above_floor(self) -> Floats:
        """The muscles' floor drapes over the ilium, the capsule and the trochanter."""
        soft, radius, w, head_v = self.soft, self.radius, self.w, self.hip.head_depth
        caudal_drape = soft.drape * 0.6 * (1 - 0.85 * soft.trochanter)
        top, drape = head_v - radius - soft.capsule_gap, soft.drape
        if soft.is_capsule_taut:
            across, down = (self.hip.labrum_centre - (self.hip.head_centre[0], top)).tolist()
            drape = float(np.clip((down - 0.6) * radius / (abs(across) + 0.6) ** 2, 0.2, 0.8))
        curve = np.where(self.du > 0, np.float32(caudal_drape), np.float32(drape)) / radius
        dome = top + self.around * curve
        flare = self.hip.flare * np.minimum(self.station + self.hip.flat_length, 0) ** 2
        ilium = self.hip.convexity * w * w - 0.3 - flare
        floor = np.where(self.du < 0, ilium, head_v - 0.25 * radius - 0.1 * np.abs(w))
        return soft_minimum(floor, dome, 2.2) - self.v

    def scatter(self) -> Floats:
        soft, radius, edge = self.soft, self.radius, self.edge
        du, dv, from_head, above_floor = self.du, self.dv, self.from_head, self.above_floor
        depth = np.arange(self.field.size[1], dtype=np.float32)[:, None] * self.field.spacing[1]
        in_muscle, caudal = step(above_floor, edge), step(du - 1.05 * radius, 1.5)

        beyond = 0.45 * step(from_head - 1.8, 0.7) + soft.beyond_head * caudal
        joint = soft.cartilage + beyond * (1 - soft.trochanter * step(0.4 * radius - dv, 2))
        in_socket = step(dv - 0.45 * radius, 0.8) * step(0.3 * radius - from_head, 0.6)
        joint += soft.fat * in_socket * step(0.75 * radius - np.abs(du + 0.15 * radius), 1.0)
        scatter = joint + in_muscle * (soft.muscle - joint)

        layer = np.minimum(depth / np.maximum(depth + above_floor, 1), 1)
        layer += 0.012 * self.swell - np.minimum(above_floor, 0) / 25
        scatter *= 1 + (self._streaks(layer) - 1) * np.maximum(in_muscle, 0.25)
        capsule = sheet(above_floor - 0.3, 1.8 * edge) * (1 - 0.8 * caudal)
        scatter += soft.capsule * capsule
        if soft.perichondrium:
            scatter += soft.perichondrium * self._sheet_from_ilium(0.55, 0.5, 2.5 * edge)
            scatter += soft.rectus * self._sheet_from_ilium(soft.rectus_origin, 2.0, 1.8 * edge)
        scatter += soft.labrum * step(self.into_labrum, 2 * edge)
        scatter *= np.exp(soft.patchiness * (0.3 * self.swell + (0.2 + 0.3 * caudal) * self.mottle))
        in_head = step(-from_head, 1.5 * edge)
        scatter += in_head * (soft.cartilage * soft.head + self._vessels() - scatter)
        scatter *= 1 - 0.9 * step(du - 0.8 * radius, 3) * step(dv - 0.2 * radius, 5)
        return scatter + soft.skin * sheet(depth - 0.6, 0.7)

    def bones(self) -> tuple[Floats, Floats]:
        """Return the echo of bone surfaces, and where bone blocks the beam."""
        hip, soft, edge = self.hip, self.soft, self.edge
        reaches = step(self.above_limb, edge)
        echo = self._surface_echo(self.into_pelvis, edge)
        if soft.limb:
            echo += soft.limb * sheet(self.above_limb - 0.8, 1.6) * sheet(self.into_pelvis, 1.1)
        echo *= reaches * (step(self.in_window + 0.3, 0.8) * 0.95 + 0.05)
        bone = step(self.into_pelvis - edge, edge) * reaches

        others = [(self.into_ischium, soft.ischium), (self.into_neck, soft.neck)]
        if hip.nucleus:
            others.append((hip.nucleus - self.radius - self.from_head, 0.3))
        for into_bone, strength in others:
            echo += strength * self._surface_echo(into_bone + 0.2 * self.swell, 1.5 * edge)
            bone = np.maximum(bone, step(into_bone - 2 * edge, edge))
        return echo * np.exp(0.25 * soft.patchiness * self.mottle), bone

    def labels(self) -> dict[str, Mask]:
        """Return what shows."""
        labelled = (self.in_window > 0) & (self.above_limb > 0)
        labelled &= self.station > -self.hip.ilium_length
        ischium_top = self.dv < self.ischium_depth - 0.15 * self.radius
        return {
            structures.PELVIS: _ribbon(self.into_pelvis) & labelled,
            structures.FEMORAL_HEAD: self.from_head < 0,
            structures.ISCHIUM: _ribbon(self.into_ischium) & ischium_top,
            structures.LABRUM: self.into_labrum > 0,
        }

    def _sheet_from_ilium(self, origin: float, lift_mm: float, half_width: float) -> Floats:
        """Return a sheet that leaves the bone at a tangent, and ends so far above the labrum."""
        labrum_u, labrum_v = self.hip.labrum_centre.tolist()
        start = min(labrum_u, 0) - origin * self.radius
        share = (self.u - start) / (labrum_u - start)
        depth = self.hip.convexity * self.w**2 - 0.4 + (labrum_v - lift_mm) * share**2
        fading = step(share, 0.1) * step(1 - share, 0.2) * np.exp(0.3 * self.swell)
        return sheet(self.v - depth, half_width) * fading

    def _streaks(self, layer: Floats) -> Floats:
        """Return the brightness of fibres and fasciae, about 1 on average."""
        soft, u = self.soft, self.u
        # Fibres run at a slant that changes from one muscle to the next.
        slant = 0.9 * np.sin(layer * 5 + self.hip.texture_seed % 7)
        along, across = u / _FIBRE_STEP_MM, self.w / _FIBRE_STEP_MM
        fibres = self.grain(along * 2, layer * (300 * soft.layering) + slant * u * 2, across)
        fasciae = self.grain(along, layer * (170 * soft.layering) + 200, across)
        sheets = soft.fasciae * np.maximum(fasciae - soft.fascia_rarity, 0)
        return 0.6 * np.exp(soft.fibres * fibres) + sheets

    def _vessels(self) -> Floats:
        """Return the short bright flecks of the vessels in the head's cartilage."""
        u, v = self.u, self.v
        flecks = self.grain(u * 22 + v * 6, v * 22 + u * 3 + self.swell * 9, self.w * 14)
        return self.soft.vessels * np.maximum(flecks - 1.15, 0)

    def _surface_echo(self, into_bone: Floats, edge: float) -> Floats:
        """Return a bone's echo, which is brightest where the surface faces the beam."""
        facing = np.clip(np.gradient(into_bone, self.field.spacing[1], axis=1), 0, 1)
        strength = self.soft.oblique_bone + facing * facing * facing
        return sheet(into_bone, self.soft.bone_blur * edge) * strength


def _ribbon(into_bone: Floats) -> Mask:
    return np.abs(into_bone) < RIBBON_MM / 2
