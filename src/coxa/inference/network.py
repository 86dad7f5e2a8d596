"""An exported network, run by ONNX Runtime."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from coxa.anatomy.head import Sphere
from coxa.core.arrays import Array, Box, Floats, Mask
from coxa.core.parallel import CORES
from coxa.inference.card import NETWORK_CARD, NETWORK_FILE, NetworkCard, verify_network
from coxa.inference.inputs import network_input, normalised
from coxa.inference.resampler import Resampler
from coxa.inference.segmentation import Segmentation
from coxa.inference.slice_rule import slice_rule_score
from coxa.io.guards import reading

Forward = Callable[[Floats], Floats]  # from a batch of inputs to its outputs

_BATCH = 8

# ONNX Runtime reports usage to its maker unless it is told not to, before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime  # noqa: E402

onnxruntime.disable_telemetry_events()


class Network:
    """Runs a network on a volume (z, y, x) or a frame (y, x) in the probe's axes.

    Attributes:
        stand_ins: What runs in place of ONNX Runtime, by the network's checksum.
    """

    stand_ins: ClassVar[dict[str, Forward]] = {}

    def __init__(self, folder: Path) -> None:
        self.card = NetworkCard.read(folder / NETWORK_CARD)
        verify_network(folder, self.card.checksum, folder / NETWORK_CARD)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        # The networks for screens are so small that frames side by side use the cores better.
        options.intra_op_num_threads = 1 if self.card.sees in ("screen", "close_up") else CORES
        # Spinning threads would slow the geometry that runs between two frames.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        with reading(folder / NETWORK_FILE, "an ONNX network"):
            session = onnxruntime.InferenceSession(
                (folder / NETWORK_FILE).read_bytes(), options, providers=["CPUExecutionProvider"]
            )
        self.forward: Forward = self.stand_ins.get(
            str(self.card.checksum), lambda inputs: session.run(None, {"input": inputs})[0]
        )

    def segment(
        self, image: Array, affine: Floats, window: Box | None = None, is_mirrored: bool = False
    ) -> Segmentation:
        """Segment an image or a window of it. A 2D network takes a volume slice by slice.

        Args:
            is_mirrored: Whether the network sees it mirrored, which is undone afterwards.
        """
        columns = slice(None, None, -1 if is_mirrored else 1)
        resampler, outputs = self._run(image[window or ...][..., columns], affine, {})
        probabilities = {
            name: outputs[:, index, ..., columns]
            for index, name in enumerate(self.card.structures)
            if name in self.card.learnt
        }
        return Segmentation(resampler, probabilities, self.card.cutoffs, image.shape, window)

    def maps(self, pictures: Sequence[Array]) -> list[dict[str, Floats]]:
        """Return each learnt structure's probabilities, for pictures of the network's own size."""
        echoes = np.stack(pictures).astype(np.float32)
        inputs = normalised(echoes - echoes.min(axis=(1, 2), keepdims=True))[:, None]
        learnt = {name: self.card.structures.index(name) for name in self.card.learnt}
        outputs = self.forward(inputs)
        return [{name: own[index] for name, index in learnt.items()} for own in outputs]

    def sphere(self, image: Array, affine: Floats) -> Sphere:
        resampler, values = self._run(image, affine, {})
        return resampler.decode(values[0])

    def scores(self, image: Array, affine: Floats, masks: Mapping[str, Mask]) -> Floats:
        """Return a classifier's probability for the volume, or for each slice."""
        return self._run(image, affine, masks)[1][:, 0]

    def adequacy(self, image: Array, affine: Floats, masks: Mapping[str, Mask]) -> float:
        """Return the whole image's adequacy, from 0 to 1."""
        scores = self.scores(image, affine, masks)
        if self.card.task == "slices":
            return slice_rule_score(scores, float(np.linalg.norm(affine[:, 2])))
        return float(scores[0])

    def _run(
        self, image: Array, affine: Floats, masks: Mapping[str, Mask]
    ) -> tuple[Resampler, Floats]:
        resampler = Resampler(image.shape, affine, self.card.size)
        inputs = network_input(resampler, self.card.channels, image, masks)
        outputs = [
            self.forward(inputs[start : start + _BATCH]) for start in range(0, len(inputs), _BATCH)
        ]
        return resampler, np.concatenate(outputs)
