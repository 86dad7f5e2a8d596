"""A segmenter and samples that train in a second."""

import numpy as np

from coxa.cohort.samples import Samples
from coxa.settings.method import Method

SEGMENTER = Method(
    task="segment",
    structures=["pelvis", "femoral_head"],
    network={"name": "unet", "features": [8] * 5, "patch": 2},
    size=[64, 32],
    reads="prepared",
    loss="dice_bce",
    epochs=6,
    batch_size=4,
    learning_rate=0.03,
    augmentation={"shift": 2, "elastic": 1},
)


def squares(count=24, known=(True, True)):
    """Pictures of a bright square, which is both structures' mask."""
    pictures = np.zeros((count, 3, 32, 64), np.uint8)
    for picture, (y, x) in zip(
        pictures, np.random.default_rng(0).integers(20, size=(count, 2)), strict=True
    ):
        picture[:, y : y + 12, 2 * x : 2 * x + 12] = 255
    return Samples(
        pictures, np.zeros((count, 2), np.float32), np.tile(known, (count, 1)), np.arange(count) % 4
    )
