"""A small head on the encoder's early layers: for each frame of a mix, do two speak, and does the speaker change?"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from callreview.audio.frames import runs
from callreview.audio.recording import Floats
from callreview.audio.track import Rows
from callreview.core.spans import Span, merge
from callreview.engines.encoder import ENCODER_FRAME_RATE, Encoding
from callreview.engines.odds import probability
from callreview.engines.runtime import open_session

NETWORK_FILE, OVERLAP_FILE = "frames.onnx", "overlap.safetensors"

LONG = 2.5  # seconds

_BLOCK, _SIGHT = 4096, 32  # frames: run at once, and seen either way by the network
_POSSIBLE, _SHORTEST, _BREATH = 0.3, 0.3, 0.5


class Crossings(NamedTuple):
    """Probabilities, at ENCODER_FRAME_RATE."""

    overlap: Floats
    change: Floats
    long: Floats  # that the frame lies in an unbroken overlap of LONG or more


class OverlapHead:
    def __init__(self, folder: Path) -> None:
        weights = load_file(folder / OVERLAP_FILE)
        self._narrow, self.threshold = weights["narrow"].astype(np.float32), float(weights["threshold"][0])
        self._network = open_session(folder / NETWORK_FILE)

    def condense(self, encoding: Encoding) -> Floats:
        return encoding.highest(len(self._narrow)) @ self._narrow

    def crossings(self, track: Rows) -> Crossings:
        """The track's last columns are what `condense` kept, on the call's own time."""
        blocks = []
        for start in range(0, len(track), _BLOCK):
            lead = min(start, _SIGHT)
            frames = track[start - lead : start + _BLOCK + _SIGHT][:, -self._narrow.shape[1] :]
            (log_odds,) = self._network.run(None, {"frames": np.ascontiguousarray(frames.T[None], np.float32)})
            blocks.append(log_odds[0, :, lead : lead + _BLOCK])
        return Crossings(*probability(np.hstack(blocks)))


def possible_overlaps(probabilities: Floats) -> list[Span]:
    found = merge(runs(probabilities > _POSSIBLE, ENCODER_FRAME_RATE), _BREATH)
    return [span for span in found if span.length >= _SHORTEST]


def overlaps(crossings: Crossings, threshold: float) -> list[Span]:
    """Two back-channels close together look like one long overlap, so a long one must be heard as unbroken."""
    found = []
    for span in possible_overlaps(crossings.overlap):
        own = crossings.long[span.indices(ENCODER_FRAME_RATE)]
        if span.length < LONG or np.sort(own)[-round(LONG * ENCODER_FRAME_RATE) :].mean() > threshold:
            found.append(span)
    return found
