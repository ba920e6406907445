"""From channels to speakers: whose each word is, and when each speaker talks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from callreview.analysis.regions import Activity
from callreview.core.conversation import Word
from callreview.core.spans import Span, clip, intersect, merge, total, touching

_REACH = 0.4  # speech further than this from any word is a cough or a neighbour
_BACKGROUND = ((8.0, 0.7), (15.0, 0.85))  # so many dB below the channel's speech, words must be this sure


@dataclass(frozen=True, slots=True)
class Side:
    channel: int
    words: list[Word]
    speech: list[Span]


def without_background(words: list[Word], activity: Activity) -> list[Word]:
    """For a murmur from the next desk, the recogniser makes up words that fit the call. Faint and unsure, they go."""
    if not words:
        return words
    usual = np.percentile(activity.levels_in(activity.regions), 90)
    by_region: dict[Span | None, list[Word]] = {}
    for word in words:
        near = touching(activity.regions, word.span.padded(_REACH))
        by_region.setdefault(min(near, key=lambda span: _distance(span, word.span.middle), default=None), []).append(
            word
        )
    invented = {
        word
        for region, said in by_region.items()
        for faint, sure in _BACKGROUND
        if region
        and activity.levels_in([region]).max() < usual - faint
        and np.mean([word.confidence for word in said]) < sure
        for word in said
    }
    return [word for word in words if word not in invented]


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
    levels = activity.levels_in(side.speech)
    return round(float(np.percentile(levels, 75) - np.percentile(activity.levels, 10)), 1) if len(levels) else None


def _distance(span: Span, time: float) -> float:
    return max(0.0, span.start - time, time - span.end)


def _spoken(regions: Sequence[Span], words: Sequence[Word]) -> list[Span]:
    said = merge(word.span for word in words)
    near = merge(word.padded(_REACH) for word in said)
    return [span for span in intersect(regions, near) if touching(said, span.padded(0.1))]
