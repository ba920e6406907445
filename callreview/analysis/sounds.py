"""Music and keypad tones in the gaps between speech."""

from collections.abc import Iterator, Sequence

import numpy as np

from callreview.analysis.regions import Activity
from callreview.audio.frames import runs
from callreview.audio.recording import PHONE_RATE, Recording
from callreview.audio.tones import TONE_RATE, Tones, find_tones
from callreview.core.conversation import Sound
from callreview.core.spans import Span, gaps, intersect, merge

_AUDIBLE_DB = -52.0  # once the louder side's speech is at its usual level
_SHORTEST_GAP = 1.0
_SHORTEST_MUSIC = 5.0
_REST, _BETWEEN_KEYS = 2.0, 2.5
_FEWEST_NOTES = 4  # a hum or a dial tone has fewer


def find_sounds(recording: Recording, activities: Sequence[Activity], speech: Sequence[Span]) -> tuple[Sound, ...]:
    floor = _AUDIBLE_DB - 20 * np.log10(min(activity.gain for activity in activities))
    quiet = [gap for gap in gaps(speech, recording.span) if gap.length >= _SHORTEST_GAP]
    keypad: list[Span] = []
    music: list[Span] = []
    for channel, activity in enumerate(activities):
        for gap in (part for block in recording.blocks(120) for part in intersect([block], quiet)):
            if (activity.levels_in([gap]) > floor).any():
                tones = find_tones(recording.samples(channel, gap, PHONE_RATE))
                audible = tones.level > floor
                keypad += _placed(runs(audible & tones.keypad, TONE_RATE), gap)
                music += _placed(list(_tunes(tones, audible & tones.tonal & ~tones.keypad)), gap)
    keyed = merge(keypad, _BETWEEN_KEYS)
    sounds = [Sound("keypad", span) for span in keyed if span.length > 1 / TONE_RATE]
    sounds += [Sound("music", span) for span in merge(music, _REST) if span.length >= _SHORTEST_MUSIC]
    return tuple(sorted(sounds, key=lambda sound: sound.span))


def _tunes(tones: Tones, musical: np.ndarray) -> Iterator[Span]:
    for span in merge(runs(musical, TONE_RATE), _REST):
        frames = span.indices(TONE_RATE)
        if musical[frames].mean() > 0.5 and len(set(tones.pitch[frames][musical[frames]] // 2)) >= _FEWEST_NOTES:
            yield span


def _placed(spans: list[Span], gap: Span) -> list[Span]:
    return [Span(gap.start + span.start, min(gap.end, gap.start + span.end)) for span in spans]
