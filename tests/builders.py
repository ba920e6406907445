"""Valid values with defaults, so that a test states only what matters."""

import numpy as np

from callreview.analysis.sentences import sentences_in_context
from callreview.audio.recording import Recording
from callreview.core.conversation import Conversation, Moment, Remark, Speaker, Turn, Word
from callreview.core.progress import quiet
from callreview.core.source import Source
from callreview.core.spans import Span, merge
from callreview.jobs.analyse import analyse

GREETING = "Thank you for calling Acme, my name is Sam."


def make_turn(speaker, text, start=0.0, end=None):
    tokens = text.split()
    edges = np.linspace(start, start + 0.3 * len(tokens) if end is None else end, len(tokens) + 1).tolist()
    return Turn.spoken(speaker, tuple(Word(token, *edges[index : index + 2]) for index, token in enumerate(tokens)))


def make_call(*turns, raised=(), channels=(0, 1), **fields):
    """`raised` holds (speaker, start, end, score). No classifier has found any sentence rude."""
    speakers = tuple(
        Speaker(
            speech=tuple(merge(turn.span for turn in turns if turn.speaker == index)),
            channel=channel,
            phrases=tuple(Moment(Span(start, end), score) for who, start, end, score in raised if who == index),
        )
        for index, channel in enumerate(channels)
    )
    remarks = tuple(Remark(*sentence[:3], 0.0) for sentence in sentences_in_context(turns))
    defaults = {"layout": "stereo", "duration": 600.0, "language": "en", "remarks": remarks}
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
