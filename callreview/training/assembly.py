"""Calls assembled from acted clips. Calm and rude calls are spliced the same way, so a splice gives nothing away."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import soxr
from numpy.random import Generator

from callreview.audio.recording import PHONE_RATE, Floats, Recording
from callreview.core.errors import CallReviewError
from callreview.core.spans import Span
from callreview.training.telephone import speech_rms, through_codec, through_telephone
from callreview.training.voices import Clip, Voice

_FLAT = {"neutral", "boredom", "sad"}
MONO, STEREO = (0, 0), (0, 1)


class Cue(NamedTuple):
    speaker: int
    clip: Clip
    pause: float  # after the last to speak; negative to cut in
    own_pace: bool = False  # after this speaker's own last clip instead, whoever else is speaking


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


def choose_clips(voice: Voice, count: int, raised: int, random: Generator, unclear: bool = False) -> list[Clip]:
    """`raised` angry clips among others, which are mostly flat, as calls are, but also cheerful, afraid or sour."""
    angry = [clip for clip in voice.clips if clip.raised or (unclear and clip.raised is None)]
    calm = [clip for clip in voice.clips if clip.raised is False]
    weights = np.array([3.0 if clip.emotion in _FLAT else 1.0 for clip in calm])
    raised = min(raised, len(angry))
    chosen = [angry[index] for index in random.permutation(len(angry))[:raised]]
    indices = random.choice(len(calm), min(count - raised, len(calm)), replace=False, p=weights / weights.sum())
    chosen += [calm[index] for index in indices]
    return [chosen[index] for index in random.permutation(len(chosen))]


def take_turns(scripts: Sequence[list[Clip]], random: Generator, speakers: Sequence[int] = (0, 1)) -> list[Cue]:
    """The speakers alternate, one to three clips at a time."""
    waiting = [list(script) for script in scripts]
    cues, turn = [], int(random.integers(len(scripts)))
    while any(waiting):
        count = int(random.integers(1, 4))
        cues += [Cue(speakers[turn], clip, random.uniform(0.05, 0.7)) for clip in waiting[turn][:count]]
        del waiting[turn][:count]
        turn = (turn + 1) % len(scripts)
    return cues


def assemble(
    voices: Sequence[Voice],
    cues: Sequence[Cue],
    channels: Sequence[int],
    random: Generator,
    vary_pitch: bool = False,
) -> AssembledCall:
    """Each voice comes down its own telephone line onto its channel."""
    speeds = [random.uniform(0.88, 1.14) if vary_pitch else 1.0 for _ in voices]
    # People and headsets even out much of the 12 dB by which acted anger is louder.
    evening = [random.uniform(0, 1) for _ in voices]
    lines, sounds, ends = [], [], [0.5] * len(voices)
    for speaker, clip, pause, own_pace in cues:
        sound = soxr.resample(_trimmed(clip.samples, random), PHONE_RATE * speeds[speaker], PHONE_RATE)
        sound *= (0.03 / speech_rms(sound)) ** evening[speaker] * 10 ** (random.normal(0, 2) / 20)
        start = ends[speaker] + pause if own_pace else max(ends[speaker], max(ends) + pause)
        ends[speaker] = start + len(sound) / PHONE_RATE
        lines.append(Line(speaker, Span(start, ends[speaker]), clip))
        sounds.append(sound)
    sides = np.zeros((len(voices), int((max(ends) + 0.5) * PHONE_RATE)), np.float32)
    for line, sound in zip(lines, sounds, strict=True):
        sides[line.speaker, line.span.indices(PHONE_RATE).start :][: len(sound)] += sound
    heard = [through_telephone(side, random) for side in sides]
    shared = [
        [side for side, own in zip(heard, channels, strict=True) if own == channel] for channel in sorted(set(channels))
    ]
    mixed = [on_it[0] if len(on_it) == 1 else mix_down(on_it, random) for on_it in shared]
    return AssembledCall(Recording.from_floats(*mixed, rate=PHONE_RATE), tuple(voices), lines)


def mix_down(sides: Sequence[Floats], random: Generator) -> Floats:
    mix = np.sum([side / speech_rms(side) * 10 ** (random.normal(-26, 3) / 20) for side in sides], axis=0)
    return through_codec(np.clip(mix, -1, 1).astype(np.float32), random.choice(["none", "gsm", "mp3"]))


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


def random_call(voices: Sequence[Voice], mono: bool, random: Generator, training: bool) -> AssembledCall:
    """A short call in which either side may be calm, flare up, or shout throughout.

    For training, voices vary in pitch, and clips that only some would call angry are let in.
    """
    pair = pick_pair(voices, random)
    counts = random.integers(4, 12, 2).tolist()
    scripts = [
        choose_clips(voice, count, int(random.choice([0, 0, 1, 1, 2, 3, count - 1])), random, training)
        for voice, count in zip(pair, counts, strict=True)
    ]
    return assemble(pair, take_turns(scripts, random), MONO if mono else STEREO, random, vary_pitch=training)
