"""Calls assembled from acted clips. Calm and rude calls are spliced the same way, so a splice gives nothing away."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import soxr
from numpy.random import Generator

from callreview.audio.recording import PHONE_RATE, Floats, Recording
from callreview.core.errors import CallReviewError
from callreview.core.spans import Span
from callreview.training.telephone import speech_rms, through_codec, through_telephone
from callreview.training.voices import Clip, Voice

_FLAT = {"neutral", "boredom", "sad"}


@dataclass(frozen=True, slots=True)
class Line:
    speaker: int
    span: Span
    clip: Clip


@dataclass(frozen=True, slots=True)
class AssembledCall:
    recording: Recording
    voices: tuple[Voice, ...]
    lines: list[Line]

    def spans(self, speaker: int) -> list[Span]:
        return [line.span for line in self.lines if line.speaker == speaker]

    def channel(self, speaker: int) -> int:
        return min(speaker, len(self.recording.channels) - 1)


def choose_clips(voice: Voice, count: int, raised: int, random: Generator) -> list[Clip]:
    """`raised` angry clips among others, which are mostly flat, as calls are, but also cheerful, afraid or sour."""
    angry = [clip for clip in voice.clips if clip.raised]
    calm = [clip for clip in voice.clips if clip.raised is False]
    weights = np.array([3.0 if clip.emotion in _FLAT else 1.0 for clip in calm])
    raised = min(raised, len(angry))
    chosen = [angry[index] for index in random.permutation(len(angry))[:raised]]
    indices = random.choice(len(calm), min(count - raised, len(calm)), replace=False, p=weights / weights.sum())
    chosen += [calm[index] for index in indices]
    return [chosen[index] for index in random.permutation(len(chosen))]


def assemble(
    voices: Sequence[Voice], scripts: Sequence[list[Clip]], mono: bool, random: Generator, vary_pitch: bool = False
) -> AssembledCall:
    """The speakers take turns of one to three clips, each down their own telephone line."""
    speeds = [random.uniform(0.88, 1.14) if vary_pitch else 1.0 for _ in voices]
    # People and headsets even out much of the 12 dB by which acted anger is louder.
    evening = [random.uniform(0, 1) for _ in voices]
    waiting = [list(script) for script in scripts]
    lines, sounds = [], []
    time, speaker = 0.5, int(random.integers(len(voices)))
    while any(waiting):
        count = int(random.integers(1, 4))
        for clip in waiting[speaker][:count]:
            sound = soxr.resample(_trimmed(clip.samples, random), PHONE_RATE * speeds[speaker], PHONE_RATE)
            sound *= (0.03 / speech_rms(sound)) ** evening[speaker] * 10 ** (random.normal(0, 2) / 20)
            lines.append(Line(speaker, Span(time, time + len(sound) / PHONE_RATE), clip))
            sounds.append(sound)
            time = lines[-1].span.end + random.uniform(0.05, 0.7)
        del waiting[speaker][:count]
        speaker = (speaker + 1) % len(voices)
    sides = np.zeros((len(voices), int((time + 0.5) * PHONE_RATE)), np.float32)
    for line, sound in zip(lines, sounds, strict=True):
        sides[line.speaker, line.span.indices(PHONE_RATE).start :][: len(sound)] = sound
    channels = [through_telephone(side, random) for side in sides]
    if mono:
        mix = sum(side / speech_rms(side) * 10 ** (random.normal(-26, 3) / 20) for side in channels)
        channels = [through_codec(np.clip(mix, -1, 1).astype(np.float32), random.choice(["none", "gsm", "mp3"]))]
    return AssembledCall(Recording.from_floats(*channels, rate=PHONE_RATE), tuple(voices), lines)


def _trimmed(samples: Floats, random: Generator) -> Floats:
    """Without the room tone at either end, and no longer than a conversational turn."""
    if (extra := len(samples) - 6 * PHONE_RATE) > 0:
        samples = samples[random.integers(extra) :][: int(random.uniform(2, 6) * PHONE_RATE)]
    power = np.square(samples[: len(samples) // 160 * 160]).reshape(-1, 160).mean(axis=1)
    loud = np.flatnonzero(power >= max(power.max() / 1000, min(4 * np.percentile(power, 10), power.max() / 10)))
    return samples[max(0, loud[0] - 6) * 160 : (loud[-1] + 8) * 160]


def pick_pair(voices: Sequence[Voice], random: Generator) -> tuple[Voice, Voice]:
    """Mostly of one sex, which is the harder case."""
    first = voices[int(random.integers(len(voices)))]
    others = [voice for voice in voices if voice is not first]
    if not others:
        raise CallReviewError(f"the {first.split} split needs at least two speakers")
    alike = [voice for voice in others if voice.sex == first.sex]
    pool = alike if alike and random.random() < 0.7 else others
    return first, pool[random.integers(len(pool))]


def random_call(voices: Sequence[Voice], mono: bool, random: Generator, vary_pitch: bool) -> AssembledCall:
    """A short call in which either side may be calm, flare up, or shout throughout."""
    pair = pick_pair(voices, random)
    counts = random.integers(4, 12, 2).tolist()
    scripts = [
        choose_clips(voice, count, int(random.choice([0, 0, 1, 1, 2, 3, count - 1])), random)
        for voice, count in zip(pair, counts, strict=True)
    ]
    return assemble(pair, scripts, mono, random, vary_pitch)
