"""A small head on the encoder's early layers: for each frame of a mix, do two speak, and does the speaker change?"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from callreview.audio.frames import runs
from callreview.audio.recording import Floats
from callreview.core.spans import Span, merge
from callreview.engines.encoder import ENCODER_FRAME_RATE, Encoding
from callreview.engines.odds import probability
from callreview.engines.runtime import open_session

NETWORK_FILE, OVERLAP_FILE = "frames.onnx", "overlap.safetensors"

_SHORTEST, _BREATH = 0.3, 0.9  # either voice may take a breath, and the head loses the fainter one now and then


class Crossings(NamedTuple):
    """Probabilities, at ENCODER_FRAME_RATE."""

    overlap: Floats
    change: Floats


class OverlapHead:
    def __init__(self, folder: Path) -> None:
        weights = load_file(folder / OVERLAP_FILE)
        self._narrow, self.threshold = weights["narrow"].astype(np.float32), float(weights["threshold"][0])
        self._network = open_session(folder / NETWORK_FILE)

    def condense(self, encoding: Encoding) -> Floats:
        return encoding.early @ self._narrow

    def crossings(self, track: Floats) -> Crossings:
        """`track` is what `condense` kept, on the call's own time."""
        (log_odds,) = self._network.run(None, {"frames": np.ascontiguousarray(track.T[None], np.float32)})
        return Crossings(*probability(log_odds[0]))


def overlaps(probabilities: Floats, threshold: float) -> list[Span]:
    found = merge(runs(probabilities > threshold, ENCODER_FRAME_RATE), _BREATH)
    return [span for span in found if span.length >= _SHORTEST]
