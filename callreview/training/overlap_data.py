"""Mixes of two speakers who talk over each other, with the truth about when each speaks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import soxr
from numpy.random import Generator

from callreview.analysis.regions import find_speech
from callreview.audio.recording import PHONE_RATE, Recording
from callreview.core.spans import Span, intersect, merge
from callreview.training.assembly import MONO, Cue, assemble, choose_clips, mix_down, pick_pair
from callreview.training.task import Task
from callreview.training.telephone import through_telephone
from callreview.training.voices import Voice

_STRETCH = 45.0
_CLIP_MARGIN = 0.13  # of room tone at either end


@dataclass(frozen=True, slots=True)
class Mixture:
    """The truth is the script, or for a real call the speech found on its two channels."""

    recording: Recording
    speech: list[list[Span]]

    @property
    def overlaps(self) -> list[Span]:
        return intersect(*self.speech)

    @property
    def changes(self) -> list[float]:
        starts = sorted((span.start, side) for side, spans in enumerate(self.speech) for span in spans)
        return [start for (start, side), (_, before) in zip(starts[1:], starts, strict=False) if side != before]


def acted_mixture(task: Task, voices: Sequence[Voice], random: Generator, training: bool) -> Mixture:
    pair = pick_pair(voices, random)
    scripts = [choose_clips(voice, 14, int(random.choice([0, 0, 2, 6])), random) for voice in pair]
    cues: list[Cue] = []
    for turn in range(8):
        speaker = turn % 2
        pause = random.choice(
            [random.uniform(0, 0.8), -random.uniform(0.2, 1.5), -random.uniform(3.5, 7)], p=[0.5, 0.2, 0.3]
        )
        for index in range(int(random.integers(3, 5) if pause < -3 else random.integers(1, 5))):
            clip = scripts[speaker][len(cues) % len(scripts[speaker])]
            cues.append(Cue(speaker, clip, random.uniform(-0.25, 0.05), True) if index else Cue(speaker, clip, pause))
        if random.random() < 0.25:  # two back-channels close together, which are no long overlap
            murmur = scripts[1 - speaker][turn % len(scripts[1 - speaker])]
            murmur = replace(
                murmur, samples=murmur.samples[len(murmur.samples) // 3 :][: int(random.uniform(0.4, 0.8) * PHONE_RATE)]
            )
            cues += [
                Cue(1 - speaker, murmur, -random.uniform(2.5, 4)),
                Cue(1 - speaker, murmur, random.uniform(0.7, 1.5), True),
            ]
    call = assemble(pair, cues, MONO, random, vary_pitch=training)
    return _mixture(
        task, call.recording, [[span.padded(-_CLIP_MARGIN) for span in call.spans(side)] for side in (0, 1)]
    )


def shifted_mixture(task: Task, stereo: Recording, random: Generator, training: bool) -> Mixture:
    """A stretch of a real stereo call with one side moved in time, so that real speech overlaps."""
    sides = []
    start = random.uniform(0, max(0.0, stereo.duration - _STRETCH))
    for side, shift in enumerate((0.0, random.uniform(1, stereo.duration) * (random.random() < 0.85))):
        whole = np.roll(stereo.samples(side, stereo.span, PHONE_RATE), round(shift * PHONE_RATE))
        samples = whole[Span(start, start + _STRETCH).indices(PHONE_RATE)]
        if training and samples.any():
            slower = soxr.resample(samples, PHONE_RATE * random.uniform(0.8, 1.15), PHONE_RATE)
            samples = through_telephone(np.pad(slower, (0, len(samples)))[: len(samples)], random)
        sides.append(samples)
    activities = find_speech(Recording.from_floats(*sides, rate=PHONE_RATE), task.engines.detector, task.engines.pool)
    audible = [side for side, activity in zip(sides, activities, strict=True) if activity.regions] or sides
    mix = Recording.from_floats(mix_down(audible, random), rate=PHONE_RATE)
    return _mixture(task, mix, [activity.regions for activity in activities])


def _mixture(task: Task, recording: Recording, speech: list[list[Span]]) -> Mixture:
    return Mixture(recording, [merge(spans, task.engines.settings.timing.breath) for spans in speech])
