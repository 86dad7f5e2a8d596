"""Where the probe is held, and what can go wrong with a sweep."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from coxa.core.arrays import Floats
from coxa.simulate.hip.anatomy import Hip

# The four causes of section 5.1 of the thesis.
FAULTS = ("ilium_cut", "head_cut", "movement", "little_bone")


@dataclass(frozen=True)
class Field:
    """The field of view: (x, y, z) voxels, and their size in millimetres."""

    size: tuple[int, int, int]
    spacing: tuple[float, float, float]

    @property
    def extent(self) -> Floats:
        return (np.array(self.size) - 1) * self.spacing


@dataclass(frozen=True, eq=False)
class Pose:
    """The hip as the probe sees it.

    Attributes:
        corner: The hip's origin in the field, in millimetres.
        turn_deg: Roll about x, yaw about y and tilt about z.
        bone_window: The range of w in which the pelvis faces the probe enough to show.
        jolt: The infant moves by `jolt` (x, y) when the sweep passes z = `jolt_at`.
    """

    corner: Floats
    turn_deg: Floats
    bone_window: tuple[float, float]
    jolt: tuple[float, float] = (0.0, 0.0)
    jolt_at: float = 0.0

    @property
    def rotation(self) -> Floats:
        """Its columns are the hip's axes, in the field."""
        return Rotation.from_euler("xyz", self.turn_deg, degrees=True).as_matrix()

    def to_field(self, points: Floats) -> Floats:
        return points @ self.rotation.T + self.corner

    def hip_coordinates(self, field: Field) -> list[Floats]:
        """Return u, v and w at every voxel."""
        z, y, x = (
            (index * step).astype(np.float32)
            for index, step in zip(
                np.ogrid[tuple(map(slice, field.size[::-1]))], field.spacing[::-1], strict=True
            )
        )
        moved = np.clip((z - self.jolt_at) / 0.8 + 0.5, 0, 1)
        cx, cy, cz = self.corner.tolist()
        x, y, z = x - cx - moved * self.jolt[0], y - cy - moved * self.jolt[1], z - cz
        return [a * x + (b * y + c * z) for a, b, c in self.rotation.T.tolist()]


def place_probe(rng: np.random.Generator, hip: Hip, field: Field) -> Pose:
    """Return a good pose for one exam, with the ilium and the head both in view."""
    turn_deg = np.clip(rng.normal(0, 4.5, 3), -10, 10)
    pose = Pose(np.zeros(3), turn_deg, (-hip.half_width, hip.half_width))
    x, y, z = pose.to_field(hip.head_centre)
    width, depth, sweep = field.extent
    least, most = hip.ilium_length + 1.0, width - x - hip.head_radius - 1.0
    head_y = min(
        hip.soft_tissue + hip.head_radius + rng.normal(0, 0.5), depth - hip.head_radius - 3
    )
    head_z = sweep / 2 + rng.uniform(-1, 1) * np.clip(sweep / 2 - hip.head_radius - 2, 0, 3)
    corner_x = least + (most - least) * rng.uniform(0.1, 0.7)
    return replace(pose, corner=np.array([corner_x, head_y - y, head_z - z]))


def settle(rng: np.random.Generator, pose: Pose) -> Pose:
    """Return the pose of one sweep: the hand is never quite still."""
    return replace(
        pose,
        corner=pose.corner + rng.normal(0, 0.25, 3),
        turn_deg=pose.turn_deg + rng.normal(0, 0.7, 3),
    )


def spoil(
    rng: np.random.Generator, pose: Pose, hip: Hip, field: Field, fault: str, severity: float
) -> Pose:
    """Return the pose with one of `FAULTS`, at a severity from 0 (barely) to 1."""
    sign = float(rng.choice([-1, 1]))
    x, y, z = pose.corner
    head_z = pose.to_field(hip.head_centre)[2]
    match fault:
        case "ilium_cut":
            shown = hip.ilium_length * (0.68 - 0.55 * severity)
            return replace(pose, corner=np.array([shown, y, z]))
        case "head_cut":
            inside = hip.head_radius * (0.68 - 0.85 * severity)
            target = inside if sign < 0 else field.extent[2] - inside
            return replace(pose, corner=np.array([x, y, z + target - head_z]))
        case "movement":
            length, bearing = 1.0 + 3.5 * severity, rng.uniform(-0.7, 0.7)
            jolt = (float(sign * length * np.cos(bearing)), float(length * np.sin(bearing)))
            return replace(pose, jolt=jolt, jolt_at=float(head_z + rng.uniform(-4, 4)))
        case "little_bone":
            shown = hip.half_width * (1.2 - 0.8 * severity)
            window = sorted((-sign * hip.half_width, sign * (shown - hip.half_width)))
            roll = sign * (14 + 14 * severity)
            rolled = replace(pose, turn_deg=np.array([roll, *pose.turn_deg[1:]]))
            corner = pose.corner + pose.to_field(hip.head_centre) - rolled.to_field(hip.head_centre)
            return replace(rolled, corner=corner, bone_window=(window[0], window[1]))
    raise ValueError(f"unknown fault {fault!r}")
