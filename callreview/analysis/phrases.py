"""A speaker's speech in phrases of a few seconds, and each phrase's windows for the tone model."""

import math
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from callreview.audio.features import WINDOW_RATE, window_features
from callreview.audio.recording import Floats, Recording
from callreview.audio.track import Rows
from callreview.core.spans import Span, merge
from callreview.engines.encoder import ENCODER_FRAME_RATE

_SHORTEST, _LONGEST = 0.6, 3.5


def split_phrases(speech: Iterable[Span]) -> list[Span]:
    """Short enough that one shouted remark is not averaged away; a mere syllable says too little."""
    phrases = []
    for span in merge(speech):
        if span.length >= _SHORTEST:
            edges = np.linspace(span.start, span.end, math.ceil(span.length / _LONGEST) + 1).round(3).tolist()
            phrases += [Span(start, end) for start, end in pairwise(edges)]
    return phrases


def phrase_windows(recording: Recording, channel: int, gain: float, voice: Rows, phrase: Span) -> Floats:
    """(windows, classic features and the voice track at the same moments)."""
    classic = window_features(recording, channel, phrase, gain)
    centres = phrase.start + (np.arange(len(classic)) + 0.5) / WINDOW_RATE
    frames = (centres * ENCODER_FRAME_RATE).astype(int)
    return np.hstack([classic, voice[frames[0] : frames[-1] + 1][frames - frames[0]]], dtype=np.float32)
