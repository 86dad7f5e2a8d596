"""Where a 2D probe is held: in Graf's standard plane, or in one of the ways of missing it."""

from dataclasses import replace

import numpy as np

from coxa.simulate.hip.anatomy import Hip
from coxa.simulate.hip.probe import Field, Pose

MILD_FAULTS = ("ilium_cut", "off_plane", "no_lower_limb", "tilted_ilium")
FAULTS = (*MILD_FAULTS, "no_labrum", *["transverse"] * 3)


def frame_hip(hip: Hip) -> Hip:
    """Return a hip as frames label it: its straight ilium runs to the edge of the picture."""
    length = 4.5 * hip.head_radius
    return replace(hip, ilium_length=length, flat_length=length, bow=0.0)


def standard_plane(rng: np.random.Generator, hip: Hip) -> tuple[Pose, Field]:
    """Return a good pose, and a field of any usual width, depth and resolution around it."""
    radius = hip.head_radius
    tilt_deg = np.clip(rng.normal(0, 4), -10, 10)
    pose = Pose(np.zeros(3), np.array([0, 0, tilt_deg]), (-hip.half_width, hip.half_width))
    x, y, _ = pose.to_field(hip.head_centre)
    corner_x, head_y = radius * rng.uniform(1.15, 2.7), hip.soft_tissue + radius
    width = corner_x + x + radius * rng.uniform(1.15, 3.4)
    depth = head_y + radius * rng.uniform(1.4, 4.4)
    pixel_mm = round(max(width, depth) / rng.uniform(300, 380), 4)
    field = Field((round(width / pixel_mm), round(depth / pixel_mm), 1), (pixel_mm, pixel_mm, 1.0))
    return replace(pose, corner=np.array([corner_x, head_y - y, 0])), field


def miss_plane(
    rng: np.random.Generator, hip: Hip, pose: Pose, fault: str, severity: float
) -> tuple[Hip, Pose]:
    """Return the section and the pose with one of `FAULTS`, at a severity from 0 (barely) to 1."""
    sign, radius = float(rng.choice([-1, 1])), hip.head_radius
    match fault:
        case "ilium_cut":
            shown = radius * (0.7 - 0.55 * severity)
            return hip, replace(pose, corner=np.array([shown, *pose.corner[1:]]))
        case "off_plane":  # in front of the socket's middle or behind it, the lower limb is lost
            corner = pose.corner + np.array([0, 0, sign * radius * (0.4 + 0.4 * severity)])
            curved = replace(hip, flat_length=0.2 * radius, flare=0.012 + 0.03 * severity)
            return curved, replace(pose, corner=corner, roof_shown=0.62 - 0.35 * severity)
        case "no_lower_limb":
            return hip, replace(pose, roof_shown=0.52 - 0.35 * severity)
        case "no_labrum":
            return hip, replace(pose, labrum_shown=0.0)
        case "tilted_ilium":
            return hip, _turned(hip, pose, hip, sign * (15 + 20 * severity))
        case "transverse":
            # The femur's shaft ends against the head much as an ilium does, only more steeply.
            shaft = replace(
                hip,
                alpha_deg=rng.uniform(65, 115),
                head_depth=radius * rng.uniform(-0.1, 0.7),
                joint_space=rng.uniform(-2.5, 0.8),
                roof_length=radius * rng.uniform(0.5, 1.4),
                flat_length=radius * rng.uniform(0, 2),
                flare=rng.uniform(-0.03, 0.01),
            )
            view = _turned(hip, pose, shaft, rng.uniform(-35, 8))
            return shaft, replace(view, labrum_shown=rng.uniform(0, 0.5), is_transverse=True)
    raise ValueError(f"unknown fault {fault!r}")


def _turned(hip: Hip, pose: Pose, section: Hip, tilt_deg: float) -> Pose:
    """Return a pose with another tilt, that keeps the head of `section` where the hip's was."""
    turned = replace(pose, turn_deg=np.array([0, 0, tilt_deg]))
    shift = pose.to_field(hip.head_centre) - turned.to_field(section.head_centre)
    return replace(turned, corner=pose.corner + shift)
