"""The acoustic greeting spotter: a probability for each 1.5 s window of a speaker's opening.

It hears the encoder's last layer, which says what was said without having to choose a spelling.
"""

import math
from pathlib import Path
from typing import Protocol

import numpy as np
from safetensors.numpy import load_file

from callreview.audio.recording import Floats
from callreview.audio.track import Rows
from callreview.core.spans import Seconds, Span
from callreview.engines.encoder import ENCODER_FRAME_RATE, Encoding
from callreview.engines.odds import Scores, probability

SPOTTER_FILE = "spotter.safetensors"
WINDOW: Seconds = 1.5
WINDOW_FRAMES = round(WINDOW * ENCODER_FRAME_RATE)


class Spotter(Protocol):
    def condense(self, encoding: Encoding) -> Floats: ...

    def spot(self, track: Rows, windows: list[Span]) -> Scores:
        """`track` is what `condense` kept, on the call's own time."""
        ...


class IntroductionSpotter:
    """Detectors for short runs of frames, each at its strongest in the window, and one layer above them."""

    def __init__(self, folder: Path) -> None:
        self._weights = load_file(folder / SPOTTER_FILE)

    def condense(self, encoding: Encoding) -> Floats:
        return encoding.final @ self._weights["narrow"]

    def spot(self, track: Rows, windows: list[Span]) -> Scores:
        frames = np.stack([window_frames(track, window) for window in windows])
        kernel = self._weights["detect.weight"]
        short_runs = np.lib.stride_tricks.sliding_window_view(frames, kernel.shape[2], axis=1)
        detected = np.tensordot(short_runs, kernel, axes=([2, 3], [1, 2])) + self._weights["detect.bias"]
        features = np.maximum(0, detected.max(axis=1))
        return Scores(probability(features @ self._weights["out.weight"][0] + self._weights["out.bias"]), features)


def opening_windows(start: Seconds, length: Seconds) -> list[Span]:
    """One every second, from just before the first word."""
    start = max(0.0, start - 0.2)
    return [Span(round(start + step, 3), round(start + step + WINDOW, 3)) for step in range(math.ceil(length))]


def window_frames(track: Rows, window: Span) -> Floats:
    first = window.indices(ENCODER_FRAME_RATE).start
    frames = track[first : first + WINDOW_FRAMES].astype(np.float32)
    return np.pad(frames, ((0, WINDOW_FRAMES - len(frames)), (0, 0)))
