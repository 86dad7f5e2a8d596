"""Analytic hips, whose measures follow from how they are built. They share no code with coxa."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation


@dataclass
class Phantom:
    pelvis: np.ndarray
    head: np.ndarray
    spacing: tuple
    alpha_deg: float
    fhc_percent: float
    ocr_mm: float

    @property
    def affine(self):
        return np.diag(self.spacing)

    @property
    def labels(self):
        masks = {"pelvis": self.pelvis, "femoral_head": self.head}
        return {name: mask.reshape(-1, *mask.shape[-2:]) for name, mask in masks.items()}


def section(alpha_deg, rim_mm, ilium_mm=15.0, roof_mm=10.0):
    """Walk along the bone: straight, then turning at a constant rate, then straight."""
    alpha, step = np.radians(alpha_deg), 0.02
    cut = rim_mm * np.tan(alpha / 2)
    walked = np.arange(cut - ilium_mm, rim_mm * alpha + roof_mm - cut, step)
    heading = np.clip(walked / rim_mm, 0, alpha)
    return np.cumsum(np.column_stack([np.cos(heading), np.sin(heading)]), axis=0) * step - (
        ilium_mm,
        0,
    )


def hip(
    alpha_deg=60.0,
    rim_mm=3.0,
    cup=0.0,
    tilt_deg=(0, 0, 0),
    spacing=(0.3, 0.3, 0.3),
    wave_mm=0.0,
    islands=0,
    head_depth_mm=1.0,
    vertical_ribbon=False,
    seed=0,
):
    """Return a volume, or with two spacings a frame. The head's radius is 7.5 mm."""
    rng = np.random.default_rng(seed)
    dims = len(spacing)
    axes = [np.arange(0, extent, step) for extent, step in zip((42, 34, 26), spacing, strict=False)]
    world = np.stack(np.meshgrid(*axes[::-1], indexing="ij")[::-1], axis=-1)
    turn = Rotation.from_euler("xyz", tilt_deg, degrees=True).as_matrix()[:dims, :dims]
    local = (world - (18, 15, 13)[:dims]) @ turn
    w = local[..., 2] if dims == 3 else np.zeros(local.shape[:-1])
    u, v = local[..., 0] - cup * w**2, local[..., 1]
    phases = rng.uniform(0, 2 * np.pi, 2)
    v = v + wave_mm * np.sin(u * 1.1 + phases[0]) * np.cos(w * 0.8 + phases[1])

    line = section(alpha_deg, rim_mm)
    pelvis = (np.abs(w) < 8) & (u > line[0, 0]) & (u < line[-1, 0] + 1) & (v > -2) & (v < 12)
    if vertical_ribbon:
        pelvis &= (np.abs(v - np.interp(u, *line.T)) < 0.7) & (u < line[-1, 0])
    else:
        near = KDTree(line).query(np.column_stack([u[pelvis], v[pelvis]]), distance_upper_bound=1)
        pelvis[pelvis] = near[0] < 0.6

    radius, alpha = 7.5, np.radians(alpha_deg)
    centre = ((radius + 1.2 + head_depth_mm * np.cos(alpha)) / np.sin(alpha), head_depth_mm, 0)
    head = np.linalg.norm(local - centre[:dims], axis=-1) < radius
    for mask in (pelvis, head):
        for _ in range(islands):
            spot = rng.uniform(2, (40, 32, 24)[:dims])
            mask |= np.linalg.norm(world - spot, axis=-1) < 1.0

    cap = np.clip(radius + head_depth_mm, 0, 2 * radius)
    share = cap**2 * (3 * radius - cap) / (4 * radius**3) if dims == 3 else cap / (2 * radius)
    return Phantom(pelvis, head, spacing, alpha_deg, 100 * share, rim_mm)


def varied_hips(count, seed=0, wave_mm=0.15):
    """Yield hips over the whole stated range of shapes, poses, grids and flaws."""
    rng = np.random.default_rng(seed)
    for index in range(count):
        alpha = rng.uniform(38, 72)
        yield hip(
            alpha_deg=alpha,
            rim_mm=rng.uniform(1.5, 5),
            cup=(0, rng.uniform(0.02, 0.06))[index % 2],
            tilt_deg=rng.uniform(-10, 10, 3),
            spacing=rng.uniform((0.2, 0.2, 0.3), (0.4, 0.4, 0.7)),
            wave_mm=wave_mm * (index % 3 > 0),
            islands=3,
            head_depth_mm=(alpha - 58) / 5,
            vertical_ribbon=index % 4 > 1,
            seed=index,
        )


def leg_landmarks(side, mldfa=88.0, mmpta=86.0, jlca=1.0, turn_deg=0.0, mirrored=False):
    """Return a leg's landmarks and its measures, by walking down it and turning at each joint."""

    def towards(degrees):  # from distal towards lateral, as a complex number
        return 1j * np.exp(-1j * np.radians(degrees))

    condyles = 180 - mldfa
    plateau = condyles - jlca
    tibia = plateau - 180 + mmpta
    knee = towards(0) * 420
    spine = knee + 8j
    ankle = spine + 360 * towards(tibia)
    places = {
        "hip_centre": 0j,
        "head_top": -24j,
        "neck_centre": 30 * towards(44),
        "trochanter_tip": 55 * towards(92),
        "femur_shaft_top": knee - 300 * towards(-6),
        "femur_shaft_bottom": knee - 100 * towards(-6),
        "femur_knee_centre": knee,
        "tibia_knee_centre": spine,
        "tibia_shaft_top": spine + 90 * towards(tibia + 1),
        "tibia_shaft_bottom": spine + 270 * towards(tibia + 1),
        "ankle_centre": ankle,
    }
    for name, sign in (("medial", -1), ("lateral", 1)):
        places[f"{name}_condyle"] = knee + sign * 23 * towards(condyles)
        places[f"{name}_plateau"] = spine + sign * 20 * towards(plateau)
        places[f"{name}_plateau_edge"] = spine + sign * 38 * towards(plateau)
        places[f"{name}_plafond"] = ankle + sign * 10 * towards(tibia + 93)
    truth = {"hka_deg": mmpta - mldfa - jlca, "mldfa_deg": mldfa, "mmpta_deg": mmpta}
    truth |= {"jlca_deg": jlca, "mlpfa_deg": 92, "ampfa_deg": 82, "aldfa_deg": mldfa - 6}
    truth |= {"mldta_deg": 87, "ama_deg": 6, "nsa_deg": 130, "atfa_deg": tibia + 7}
    truth |= {"tibia_length_mm": 360, "leg_length_mm": abs(ankle + 24j)}

    points = {}
    for name, at in places.items():
        at = -at.conjugate() if (side == "right") != mirrored else at
        at = at * np.exp(1j * np.radians(turn_deg)) + 500 + 100j
        points[f"{side}_{name}"] = np.array([at.real, at.imag, 0])
    return points, truth
