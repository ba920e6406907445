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

_POSSIBLE, _SHORTEST, _BREATH, _LONG_FRAMES = 0.3, 0.3, 0.5, 36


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


def possible_overlaps(probabilities: Floats) -> list[Span]:
    found = merge(runs(probabilities > _POSSIBLE, ENCODER_FRAME_RATE), _BREATH)
    return [span for span in found if span.length >= _SHORTEST]


def overlaps(probabilities: Floats, threshold: float) -> list[Span]:
    """Two back-channels close together look like one long overlap, so a long one must be sure for most of 3 s."""
    found = []
    for span in possible_overlaps(probabilities):
        own = probabilities[span.indices(ENCODER_FRAME_RATE)]
        if len(own) < _LONG_FRAMES or np.sort(own)[-_LONG_FRAMES:].mean() > threshold:
            found.append(span)
        else:
            sure = runs(own > threshold, ENCODER_FRAME_RATE)
            found += [Span(span.start + part.start, span.start + part.end) for part in sure]
    return found
