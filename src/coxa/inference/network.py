"""An exported network, run by ONNX Runtime."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from coxa.anatomy.head import Sphere
from coxa.core.arrays import Array, Box, Floats, Mask
from coxa.core.structures import FEMORAL_HEAD
from coxa.inference.canvas import Canvas
from coxa.inference.card import NETWORK_CARD, NETWORK_FILE, NetworkCard, verify_network
from coxa.inference.inputs import network_input
from coxa.inference.segmentation import Segmentation
from coxa.inference.slice_rule import slice_rule_score
from coxa.io.guards import reading
from coxa.parallel import CORES

_BATCH = 8

# ONNX Runtime reports usage to its maker unless it is told not to, before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime  # noqa: E402

onnxruntime.disable_telemetry_events()


class Network:
    """Each method takes a volume (z, y, x) or a frame (y, x) in the probe's axes, and its grid."""

    def __init__(self, folder: Path) -> None:
        self.card = NetworkCard.read(folder / NETWORK_CARD)
        verify_network(folder, self.card.checksum, folder / NETWORK_CARD)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = CORES
        # Spinning threads would slow the geometry that runs between two frames.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        with reading(folder / NETWORK_FILE, "an ONNX network"):
            self._session = onnxruntime.InferenceSession(
                (folder / NETWORK_FILE).read_bytes(), options, providers=["CPUExecutionProvider"]
            )

    def segment(self, image: Array, grid: Floats) -> Segmentation:
        """A 2D network goes through a volume slice by slice."""
        found = self.segment_part(image, grid, None)
        can_look = self.card.looks_closer and image.ndim == 2 and FEMORAL_HEAD in self.card.learnt
        if can_look and (window := found.around_hip()):
            return self.segment_part(image, grid, window)
        return found

    def segment_part(
        self, image: Array, grid: Floats, window: Box | None, is_mirrored: bool = False
    ) -> Segmentation:
        """Segment a part of an image. If the network sees it mirrored, that is undone after."""
        columns = slice(None, None, -1 if is_mirrored else 1)
        canvas, outputs = self._run(image[window or ...][..., columns], grid, {})
        probabilities = {
            name: outputs[:, index, ..., columns]
            for index, name in enumerate(self.card.structures)
            if name in self.card.learnt
        }
        return Segmentation(canvas, probabilities, self.card.cutoffs, image.shape, window)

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
