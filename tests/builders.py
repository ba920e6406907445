"""Valid values with defaults, so that a test states only what matters."""

import numpy as np

from callreview.audio.recording import Recording
from callreview.core.conversation import Conversation, Phrase, Speaker, Turn, Word
from callreview.core.progress import quiet
from callreview.core.source import Source
from callreview.core.spans import Span, merge
from callreview.jobs.analyse import analyse

GREETING = "Thank you for calling Acme, my name is Sam."


def make_turn(speaker, text, start=0.0, end=None):
    tokens = text.split()
    edges = np.linspace(start, start + 0.3 * len(tokens) if end is None else end, len(tokens) + 1).tolist()
    return Turn.spoken(speaker, tuple(Word(token, *edges[index : index + 2]) for index, token in enumerate(tokens)))


def make_call(*turns, raised=(), **fields):
    """`raised` holds (speaker, start, end, tone)."""
    speakers = tuple(
        Speaker(
            speech=tuple(merge(turn.span for turn in turns if turn.speaker == index)),
            phrases=tuple(Phrase(Span(start, end), tone) for who, start, end, tone in raised if who == index),
        )
        for index in (0, 1)
    )
    defaults = {"layout": "stereo", "duration": 600.0, "language": "en", "overlap_known": True}
    return Conversation(speakers=speakers, turns=turns, **defaults | fields)


def sine(frequencies, seconds, rate=8000, level=0.2):
    time = np.arange(round(seconds * rate)) / rate
    return sum(level * np.sin(2 * np.pi * frequency * time) for frequency in np.atleast_1d(frequencies)).astype("f")


def make_recording(*channels, rate=8000):
    return Recording.from_floats(*channels, rate=rate)


def analysed(engines, *paths, agent=None):
    result = next(analyse(Source(paths), engines, quiet, agent))
    assert result.analysis, result.error
    return result.analysis


def kinds(analysis, kind):
    return [finding for finding in analysis.findings if finding.kind == kind]
