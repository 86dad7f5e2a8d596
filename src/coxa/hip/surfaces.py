"""A shaded view of the bone and the head that were fitted in a volume. Needs Pillow alone."""

import numpy as np
from PIL import Image, ImageDraw
from scipy.spatial.transform import Rotation

from coxa.anatomy.head import Sphere
from coxa.core.arrays import Floats
from coxa.core.structures import FEMORAL_HEAD
from coxa.io.vocabulary import COLOURS

_SIZE, _SMOOTHING = (420, 360), 3
_TURNS_DEG = ((-28, 24), (38, 30))  # of each view, about the depth axis and then about x
_BONE = (236, 214, 180)
_LIGHT = np.array([-0.3, -0.6, -0.74])


def draw_surfaces(bone: Floats, head: Sphere) -> Image.Image:
    """Draw two views side by side.

    Args:
        bone: A mesh of (rows, columns, 3) points, in the probe's axes.
    """
    down, around = np.meshgrid(np.linspace(0, np.pi, 40), np.linspace(0, 2 * np.pi, 80))
    ball = np.stack([np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)], 2)
    meshes = {_BONE: (bone - head.centre) / head.radius, COLOURS[FEMORAL_HEAD]: ball}
    quads = np.concatenate([_quads(mesh) for mesh in meshes.values()])
    colours = np.concatenate([[colour] * len(_quads(mesh)) for colour, mesh in meshes.items()])

    size = np.multiply(_SIZE, _SMOOTHING)
    picture = Image.new("RGB", (2 * size[0], size[1]), "white")
    pen = ImageDraw.Draw(picture)
    for number, turns in enumerate(_TURNS_DEG):
        seen = quads @ Rotation.from_euler("yx", turns, degrees=True).as_matrix().T
        normals = np.cross(seen[:, 2] - seen[:, 0], seen[:, 3] - seen[:, 1])
        shades = 0.4 + 0.6 * np.abs(normals @ _LIGHT) / (np.linalg.norm(normals, axis=1) + 1e-12)
        low, high = seen[..., :2].min(axis=(0, 1)), seen[..., :2].max(axis=(0, 1))
        places = (seen[..., :2] - (low + high) / 2) * 0.92 * min(size / (high - low))
        places += size * [number + 0.5, 0.5]
        for quad in np.argsort(-seen[..., 2].mean(axis=1)):  # the farthest first
            colour = tuple((colours[quad] * shades[quad]).astype(int).tolist())
            pen.polygon(places[quad].ravel().tolist(), colour, colour)
    return picture.reduce(_SMOOTHING)


def _quads(mesh: Floats) -> Floats:
    corners = mesh[:-1, :-1], mesh[:-1, 1:], mesh[1:, 1:], mesh[1:, :-1]
    return np.stack(corners, axis=2).reshape(-1, 4, 3)
