"""Labelled phrases for the tone model, from assembled calls and from real calm ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr
from numpy.random import default_rng

from callreview.analysis.listening import Condenser
from callreview.analysis.phrases import phrase_windows, split_phrases
from callreview.analysis.regions import Activity
from callreview.audio.decode import decode
from callreview.audio.recording import PHONE_RATE, Floats, Recording
from callreview.core.source import Source
from callreview.core.spans import Span, clip, intersect, merge, total
from callreview.core.walk import find_sources
from callreview.training.assembly import AssembledCall, Line, random_call
from callreview.training.hearing import Hearing, each
from callreview.training.task import Task
from callreview.training.telephone import through_telephone
from callreview.training.voices import Voice, find_corpora

CORPORA_FILE = "corpora.txt"  # those that a tone model was trained on

_CALM_STRETCH = 45.0


@dataclass(frozen=True, slots=True)
class Speech:
    """One speaker's phrases in one call. A target is 1 for a raised phrase, 0 for a calm one, or between."""

    phrases: list[Floats]
    targets: list[float]


def calm_sources(paths: Sequence[Path]) -> list[Source]:
    """Recordings among the paths that are no part of a corpus are calls in which nobody raises their voice."""
    return find_sources(path for path in paths if not find_corpora([path]))


def acted_speech(task: Task, voices: Sequence[Voice], calls: int, condense: Condenser, seed: int) -> list[Speech]:
    hearing = Hearing(task)

    def one_call(index: int) -> list[Speech]:
        call = random_call(voices, index % 3 == 0, default_rng([seed, index]), training=voices[0].split == "train")
        tracks = hearing.tracks(call.recording, condense)
        return [acted_side(call, speaker, *tracks[call.channel(speaker)]) for speaker in (0, 1) if tracks]

    return [side for sides in each(task, "Encoding assembled calls", calls, one_call) for side in sides if side.phrases]


def calm_speech(task: Task, stretches: int, condense: Condenser) -> list[Speech]:
    """Stretches of the real calls, most of them at another pitch and down another line."""
    recordings = [decode(source) for source in calm_sources(task.paths)]
    sides = [(recording, channel) for recording in recordings for channel in range(len(recording.channels))]
    if not sides:
        return []
    durations = np.array([recording.duration for recording, _ in sides])
    hearing = Hearing(task)

    def one_stretch(index: int) -> list[Speech]:
        random = default_rng([9, index])
        source, channel = sides[random.choice(len(sides), p=durations / durations.sum())]
        start = random.uniform(0, max(0, source.duration - _CALM_STRETCH))
        samples = source.samples(channel, Span(start, start + _CALM_STRETCH), PHONE_RATE)
        if random.random() < 0.8 and samples.any():
            samples = through_telephone(
                soxr.resample(samples, PHONE_RATE * random.uniform(0.8, 1.15), PHONE_RATE), random
            )
        recording = Recording.from_floats(samples, rate=PHONE_RATE)
        found = []
        for activity, track in hearing.tracks(recording, condense):
            spans = split_phrases(activity.regions)
            found.append(
                Speech([phrase_windows(recording, 0, activity.gain, track, span) for span in spans], [0.0] * len(spans))
            )
        return found

    return [
        side for found in each(task, "Encoding calm calls", stretches, one_stretch) for side in found if side.phrases
    ]


def phrase_line(phrase: Span, lines: Sequence[Line]) -> Line:
    """The line that most of the phrase lies in."""
    return max(lines, key=lambda line: total(clip([line.span], phrase)))


def acted_side(call: AssembledCall, speaker: int, activity: Activity, track: Floats) -> Speech:
    own = [line for line in call.lines if line.speaker == speaker]
    spans = split_phrases(intersect(activity.regions, merge(call.spans(speaker), 0.25)))
    return Speech(
        [phrase_windows(call.recording, call.channel(speaker), activity.gain, track, span) for span in spans],
        [phrase_target(span, own) for span in spans],
    )


def phrase_target(phrase: Span, lines: Sequence[Line]) -> float:
    shares = [total(clip([line.span], phrase)) for line in lines]
    return round(float(np.average([line.clip.target for line in lines], weights=np.add(shares, 1e-9))), 2)
