"""How one infant's tissues look: all that varies between hips and changes no measure."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class SoftTissue:
    """Echoes are amplitudes relative to muscle's; sizes and places are in radii of the head.

    Attributes:
        fibres, fasciae: The contrast of a muscle's fibres, and the echo of the sheets between
            muscles, which show where noise exceeds `fascia_rarity`.
        layering: How finely the muscles are layered.
        drape: How closely they follow the head's curve.
        is_capsule_taut: Whether the capsule rests on the labrum, whatever the drape.
        labrum_size: Its half-thickness and half-length, in millimetres.
        capsule_gap: From the head to the capsule, in millimetres.
        head: The head's echo, relative to other cartilage.
        beyond_head: The echo of the tissue caudal of the head; `trochanter` is the share of it
            that is cartilage instead.
        neck_offset: How far caudal of the head's centre that of the bony neck lies. Under 2, the
            neck's chondro-osseous border cuts into the head, as with the leg in Graf's position.
        oblique_bone: The echo of bone that lies along the beam, relative to bone that faces it.
        limb: The further echo of the lower limb.
        bone_blur: How many voxel edges thick a bone's echo is.
        perichondrium, rectus: The echoes of the sheets that leave the ilium for the labrum and
            the capsule, and so blur its outline; `rectus_origin` is how far above the rim.
        patchiness: How much echoes vary over a few millimetres.
    """

    muscle: float
    cartilage: float
    fat: float
    capsule: float
    ischium_offset: tuple[float, float]
    fibres: float = 0.5
    fasciae: float = 4.0
    fascia_rarity: float = 0.7
    layering: float = 1.0
    drape: float = 0.42
    capsule_gap: float = 1.5
    is_capsule_taut: bool = False
    labrum_size: tuple[float, float] = (1.0, 1.8)
    skin: float = 5.0
    head: float = 1.2
    vessels: float = 1.3
    labrum: float = 1.8
    beyond_head: float = 0.8
    trochanter: float = 0.0
    neck_offset: float = 2.15
    neck: float = 0.3
    ischium: float = 0.3
    oblique_bone: float = 0.09
    limb: float = 0.0
    bone_blur: float = 2.6
    patchiness: float = 1.0
    perichondrium: float = 0.0
    rectus: float = 0.0
    rectus_origin: float = 1.2


def draw_usual_tissue(rng: np.random.Generator) -> SoftTissue:
    echoes = np.exp(rng.normal(np.log([1.0, 0.2, 2.8, 3.0]), [0.15, 0.3, 0.25, 0.25])).tolist()
    muscle, cartilage, fat, capsule = echoes
    offset = rng.uniform(-0.25, 0.15), rng.uniform(1.7, 2.0)
    return SoftTissue(muscle, cartilage, fat, capsule, offset)


def draw_varied_tissue(rng: np.random.Generator) -> SoftTissue:
    """Draw from ranges wider than nature's, so that real hips fall inside them."""

    def between(low: float, high: float) -> float:
        return log_uniform(rng, low, high)

    is_in_grafs_position, is_black = rng.random() < 0.5, rng.random() < 0.2
    return SoftTissue(
        muscle=between(0.5, 1.4),
        cartilage=between(0.1, 0.55),
        fat=between(0.25, 5),
        capsule=between(0.7, 6),
        ischium_offset=(rng.uniform(-0.35, 0.35), rng.uniform(1.55, 2.15)),
        fibres=rng.uniform(0.25, 0.75),
        fasciae=between(2.5, 12),
        fascia_rarity=rng.uniform(0.5, 1.4),
        layering=between(0.55, 1.5),
        drape=rng.uniform(0.22, 0.5),
        capsule_gap=rng.uniform(0.7, 2.0),
        is_capsule_taut=rng.random() < 0.7,
        labrum_size=(rng.uniform(0.7, 1.3), rng.uniform(1.5, 3.0)),
        skin=between(1, 8),
        head=between(0.1, 0.5) if is_black else between(0.8, 1.9),
        vessels=between(0.15, 2.5) * (not is_black),
        labrum=between(1.1, 4.5),
        beyond_head=between(0.15, 1.6),
        trochanter=float(np.clip(rng.uniform(-0.5, 1.3), 0, 1)),
        neck_offset=rng.uniform(1.4, 2.05) if is_in_grafs_position else rng.uniform(2.3, 4.5),
        neck=between(0.15, 0.6) if is_in_grafs_position else between(0.03, 0.3),
        ischium=between(0.04, 0.7),
        oblique_bone=between(0.07, 0.28),
        limb=rng.uniform(0.04, 0.3),
        bone_blur=rng.uniform(1.8, 3.5),
        patchiness=rng.uniform(0.6, 1.7),
        perichondrium=between(1, 7),
        rectus=between(1.5, 9) * (rng.random() < 0.8),
        rectus_origin=rng.uniform(0.8, 2.2),
    )


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
