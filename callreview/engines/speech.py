"""Speech detection with Silero's model."""

from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

import numpy as np

from callreview.audio.recording import PHONE_RATE, Floats, Recording
from callreview.core.spans import Span
from callreview.engines.runtime import open_session

_FRAME, _CONTEXT = 256, 32
SPEECH_FRAME_RATE = PHONE_RATE / _FRAME
# The model is recurrent and called once a frame, so stretches of the call run side by side as one batch.
_LANE_FRAMES, _WARM_UP_FRAMES, _MOST_LANES = 192, 48, 64


class SpeechDetector(Protocol):
    def probabilities(self, recording: Recording, channel: int, gain: float) -> Floats:
        """The probability of speech in each whole frame, at SPEECH_FRAME_RATE."""
        ...


class SileroDetector:
    """Runs the 8 kHz model, which misses less telephone speech than the 16 kHz one, shouts above all."""

    def __init__(self) -> None:
        # Importing the package would import torch; only its file is needed.
        package = find_spec("silero_vad")
        assert package and package.origin
        self._session = open_session(Path(package.origin).parent / "data" / "silero_vad.onnx")

    def probabilities(self, recording: Recording, channel: int, gain: float) -> Floats:
        found = [np.zeros(0, np.float32)]
        lead = _WARM_UP_FRAMES * _FRAME + _CONTEXT
        for block in recording.blocks(_MOST_LANES * _LANE_FRAMES / SPEECH_FRAME_RATE):
            before = lead if block.start else 0
            samples = recording.samples(channel, Span(block.start - before / PHONE_RATE, block.end), PHONE_RATE)
            lanes = int(np.ceil(block.length * SPEECH_FRAME_RATE / _LANE_FRAMES))
            samples = np.pad(samples * np.float32(gain), (lead - before, _LANE_FRAMES * _FRAME))
            found.append(self._run(samples, lanes)[: round(block.length * SPEECH_FRAME_RATE)])
        return np.concatenate(found)[: int(len(recording.channels[0]) * PHONE_RATE / recording.rate) // _FRAME]

    def _run(self, samples: Floats, lanes: int) -> Floats:
        frames = np.lib.stride_tricks.sliding_window_view(samples, _CONTEXT + _FRAME)[::_FRAME]
        state, rate = np.zeros((2, lanes, 128), np.float32), np.array(PHONE_RATE, np.int64)
        steps = []
        for step in range(_WARM_UP_FRAMES + _LANE_FRAMES):
            batch = np.ascontiguousarray(frames[step::_LANE_FRAMES][:lanes])
            probability, state = self._session.run(None, {"input": batch, "state": state, "sr": rate})
            steps.append(probability)
        return np.hstack(steps[_WARM_UP_FRAMES:]).ravel()
