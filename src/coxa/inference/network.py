"""An exported network, run by ONNX Runtime."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from coxa.anatomy.head import Sphere
from coxa.anatomy.islands import largest_component
from coxa.core.arrays import Array, Floats, Mask
from coxa.core.structures import FEMORAL_HEAD
from coxa.inference.canvas import Canvas
from coxa.inference.card import NETWORK_CARD, NETWORK_FILE, NetworkCard
from coxa.inference.inputs import network_input
from coxa.inference.slice_rule import slice_rule_score
from coxa.io.guards import reading

_BATCH = 8

# ONNX Runtime reports usage to its maker unless it is told not to, before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime  # noqa: E402

onnxruntime.disable_telemetry_events()


class Network:
    """Each method takes a volume (z, y, x) or a frame (y, x) in the probe's axes, and its grid."""

    def __init__(self, folder: Path) -> None:
        self.card = NetworkCard.read(folder / NETWORK_CARD)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = min(os.cpu_count() or 1, 8)
        # Spinning threads would slow the geometry that runs between two frames.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        with reading(folder / NETWORK_FILE, "an ONNX network"):
            self._session = onnxruntime.InferenceSession(
                (folder / NETWORK_FILE).read_bytes(), options, providers=["CPUExecutionProvider"]
            )

    def segment(self, image: Array, grid: Floats) -> dict[str, Mask]:
        """Return each structure's mask on the image's grid. A 2D network goes slice by slice."""
        canvas, probabilities = self._run(image, grid, {})
        masks: dict[str, Mask] = {}
        for index, name in enumerate(self.card.structures):
            found = probabilities[:, index] * (0.5 / self.card.cutoffs.get(name, 0.5))
            if name == FEMORAL_HEAD:  # there is only one
                found = np.stack([_largest_blob(sample) for sample in found])
            masks[name] = canvas.enlarge(found).reshape(image.shape)
        return masks

    def sphere(self, image: Array, grid: Floats) -> Sphere:
        canvas, values = self._run(image, grid, {})
        return canvas.decode(values[0])

    def scores(self, image: Array, grid: Floats, masks: Mapping[str, Mask]) -> Floats:
        """Return a classifier's probability for the volume, or for each slice."""
        return self._run(image, grid, masks)[1][:, 0]

    def adequacy(self, image: Array, grid: Floats, masks: Mapping[str, Mask]) -> float:
        """Return the whole image's adequacy, from 0 to 1."""
        scores = self.scores(image, grid, masks)
        if self.card.task == "slices":
            return slice_rule_score(scores, float(np.linalg.norm(grid[:, 2])))
        return float(scores[0])

    def _run(self, image: Array, grid: Floats, masks: Mapping[str, Mask]) -> tuple[Canvas, Floats]:
        canvas = Canvas(image.shape, grid, self.card.size)
        inputs = network_input(canvas, self.card.channels, image, masks)
        outputs = [
            self._session.run(None, {"input": inputs[start : start + _BATCH]})[0]
            for start in range(0, len(inputs), _BATCH)
        ]
        return canvas, np.concatenate(outputs)


def _largest_blob(probability: Floats) -> Floats:
    is_found = probability > 0.5
    return np.where(is_found & ~largest_component(is_found), 0, probability)
