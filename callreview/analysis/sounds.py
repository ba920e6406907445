"""Music, keypad tones and damage: what is neither speech nor silence."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

import numpy as np

from callreview.analysis.regions import Activity
from callreview.audio.frames import runs
from callreview.audio.keypad import find_keys
from callreview.audio.recording import PHONE_RATE, Recording
from callreview.audio.tones import TONE_RATE, Tones, find_tones
from callreview.core.conversation import Sound, Turn, Word
from callreview.core.spans import Span, clip, gaps, merge, total, touching

_AUDIBLE_DB = -52.0  # once the louder side's speech is at its usual level
_SHORTEST_GAP = 1.0
_SHORTEST_MUSIC = 5.0
_REST, _BETWEEN_KEYS, _ONE_BURST = 2.0, 2.5, 0.3
_FEWEST_KEYS = 3
_FEWEST_NOTES = 4  # a hum or a dial tone has fewer


def find_keyed(recording: Recording, activities: Sequence[Activity]) -> list[Turn]:
    """Each run of key presses, as a turn of its channel. A vowel can pass for a key or two, but not for three."""
    keyed = []
    for channel, activity in enumerate(activities):
        keys = find_keys(recording, channel)
        for run in merge((key.span for key in keys), _BETWEEN_KEYS):
            own = tuple(touching(keys, run, key=attrgetter("span")))
            if len(own) >= _FEWEST_KEYS or not touching(activity.regions, run):
                keyed.append(Turn.spoken(channel, own))
    return keyed


def without_tones(words: Sequence[Word], keyed: Sequence[Turn], channel: int) -> list[Word]:
    tones = merge((key.span for turn in keyed if turn.speaker == channel for key in turn.words), _ONE_BURST)
    return [word for word in words if total(clip(tones, word.span)) <= word.span.length / 2]


def find_sounds(
    recording: Recording, activities: Sequence[Activity], speech: Sequence[Span], keyed: Sequence[Turn]
) -> tuple[Sound, ...]:
    floor = _AUDIBLE_DB - 20 * np.log10(min(activity.gain for activity in activities))
    keypad = merge(turn.span for turn in keyed if turn.span and len(turn.words) > 1)
    quiet = [gap for gap in gaps([*speech, *keypad], recording.span) if gap.length >= _SHORTEST_GAP]
    music: list[Span] = []
    for channel, activity in enumerate(activities):
        for gap in (part for block in recording.blocks(120) for part in clip(quiet, block)):
            if (activity.levels_in([gap]) > floor).any():
                tones = find_tones(recording.samples(channel, gap, PHONE_RATE))
                music += _placed(list(_tunes(tones, (tones.level > floor) & tones.tonal)), gap)
    sounds = [*(Sound("keypad", span) for span in keypad), *(Sound("damage", span) for span in recording.damaged)]
    sounds += [Sound("music", span) for span in merge(music, _REST) if span.length >= _SHORTEST_MUSIC]
    return tuple(sorted(sounds, key=lambda sound: sound.span))


def _tunes(tones: Tones, musical: np.ndarray) -> Iterator[Span]:
    for span in merge(runs(musical, TONE_RATE), _REST):
        frames = span.indices(TONE_RATE)
        if musical[frames].mean() > 0.5 and len(set(tones.pitch[frames][musical[frames]] // 2)) >= _FEWEST_NOTES:
            yield span


def _placed(spans: list[Span], gap: Span) -> list[Span]:
    return [Span(gap.start + span.start, min(gap.end, gap.start + span.end)) for span in spans]
