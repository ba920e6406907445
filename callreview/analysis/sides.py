"""From channels to speakers: whose each word is, and when each speaker talks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from callreview.analysis.regions import Activity
from callreview.core.conversation import Word
from callreview.core.spans import Span, clip, intersect, merge, total, touching
from callreview.engines.speech import SPEECH_FRAME_RATE

_REACH = 0.4  # speech further than this from any word is a cough or a neighbour


@dataclass(frozen=True, slots=True)
class Side:
    channel: int
    words: list[Word]
    speech: list[Span]


def whole_channel(channel: int, words: list[Word], activity: Activity) -> Side:
    return Side(channel, words, _spoken(activity.regions, words))


def split_mix(words: list[Word], activity: Activity, floors: Sequence[Sequence[Span]]) -> list[Side]:
    """Two sides, by the diarizer's spans for each speaker. Whoever speaks first comes first."""
    held = [merge(floor) for floor in [*floors, [], []][:2]]
    owned: list[list[Word]] = [[], []]
    speaker = 0
    for word in words:
        for reach in (0.0, 1.0):
            shares = [total(clip(floor, word.span.padded(reach))) for floor in held]
            if abs(shares[0] - shares[1]) > 1e-6:
                speaker = int(shares[1] > shares[0])
                break
        owned[speaker].append(word)
    spoken = _spoken(activity.regions, words)
    sides = [Side(0, own, intersect(spoken, floor) if own else []) for own, floor in zip(owned, held, strict=True)]
    return sorted(sides, key=lambda side: side.words[0].start if side.words else float("inf"))


def above_noise(side: Side, activity: Activity) -> float | None:
    """By how many dB the side's speech stands out from its channel's quietest moments."""
    if not side.speech:
        return None
    levels = np.concatenate([activity.levels[span.indices(SPEECH_FRAME_RATE)] for span in side.speech])
    return round(float(np.percentile(levels, 75) - np.percentile(activity.levels, 10)), 1) if len(levels) else None


def _spoken(regions: Sequence[Span], words: Sequence[Word]) -> list[Span]:
    said = merge(word.span for word in words)
    near = merge(word.padded(_REACH) for word in said)
    return [span for span in intersect(regions, near) if touching(said, span.padded(0.1))]
