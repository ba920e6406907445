"""Where on each channel someone speaks."""

from collections.abc import Iterable
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from callreview.audio.channels import echo_frames, frame_levels
from callreview.audio.frames import runs
from callreview.audio.recording import Floats, Recording
from callreview.core.spans import Span, merge
from callreview.engines.speech import SPEECH_FRAME_RATE, SpeechDetector

_STARTS, _CONTINUES = 0.4, 0.2
_SHORTEST_PAUSE = 0.25
# A click or a breath attracts the next sentence's first word, so a blip must be clearly speech.
_BLIP, _CLEAR = 0.25, 0.7
_USUAL_PEAK_DB = -22.0
_MOST_GAIN_DB = 40.0


class Activity(NamedTuple):
    regions: list[Span]
    levels: Floats  # dB, at SPEECH_FRAME_RATE
    gain: float  # brings this channel to the level that the models are used to

    def levels_in(self, spans: Iterable[Span]) -> Floats:
        return np.concatenate([self.levels[:0], *(self.levels[span.indices(SPEECH_FRAME_RATE)] for span in spans)])


def find_speech(recording: Recording, detector: SpeechDetector, pool: Executor) -> list[Activity]:
    channels = range(len(recording.channels))
    levels = [frame_levels(recording, channel, SPEECH_FRAME_RATE) for channel in channels]
    gains = [level_gain(level) for level in levels]
    probabilities = list(pool.map(lambda channel: detector.probabilities(recording, channel, gains[channel]), channels))
    if len(channels) == 2:
        speaks = [probability > _STARTS for probability in probabilities]
        for own, other in ((0, 1), (1, 0)):
            probabilities[own][echo_frames(levels[own], levels[other], speaks[other])] = 0
    return [Activity(_regions(probabilities[channel]), levels[channel], gains[channel]) for channel in channels]


def level_gain(levels: Floats) -> float:
    """From the loudest frames, leaving out a few: a click must not set it."""
    if len(levels) == 0:
        return 1.0
    peak = float(np.sort(levels)[-min(len(levels), max(10, len(levels) // 100))])
    return 10 ** (min(_MOST_GAIN_DB, _USUAL_PEAK_DB - peak) / 20)


def _regions(probabilities: Floats) -> list[Span]:
    def peak(span: Span) -> float:
        return float(probabilities[span.indices(SPEECH_FRAME_RATE)].max())

    likely = runs(probabilities > _CONTINUES, SPEECH_FRAME_RATE)
    sure = [span for span in likely if peak(span) > _STARTS]
    return [span for span in merge(sure, _SHORTEST_PAUSE) if span.length >= _BLIP or peak(span) > _CLEAR]
