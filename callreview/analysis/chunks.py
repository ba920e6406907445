"""Speech regions joined into chunks for the encoder, and the way back to the call's own time."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from callreview.analysis.regions import Activity
from callreview.audio.recording import MODEL_RATE, Floats, Recording
from callreview.core.conversation import Word
from callreview.core.spans import Seconds, Span, merge
from callreview.engines.encoder import ENCODER_FRAME_RATE
from callreview.engines.speech import SPEECH_FRAME_RATE

LONGEST_CHUNK: Seconds = 30.0
_USUAL_CHUNK: Seconds = 26.0
_SMALL_CHUNK: Seconds = 14.0
_SHORTEST_SHARED: Seconds = 16.0  # less speech than this is not worth halving: context helps recognition
_MARGIN: Seconds = 0.2  # the recogniser loses first and last syllables with less
_FRAME: Seconds = 1 / ENCODER_FRAME_RATE


@dataclass(frozen=True)
class Chunk:
    channel: int
    gain: float
    parts: tuple[Span, ...]  # on the encoder's frame grid, so that its frames map back exactly

    @cached_property
    def joined(self) -> list[Span]:
        """Where each part lies within the chunk."""
        ends = accumulate(part.length for part in self.parts)
        return [Span(end - part.length, end) for part, end in zip(self.parts, ends, strict=True)]

    @property
    def length(self) -> Seconds:
        return self.joined[-1].end

    def samples(self, recording: Recording) -> Floats:
        samples = np.zeros(round(self.length * MODEL_RATE), np.float32)
        for part, place in zip(self.parts, self.joined, strict=True):
            piece = recording.samples(self.channel, part)  # short where the last frame passes the call's end
            samples[place.indices(MODEL_RATE)][: len(piece)] = piece
        return samples * np.float32(self.gain)

    def placed(self, words: Sequence[Word], duration: Seconds) -> list[Word]:
        """The words at their times in the call."""
        placed = []
        for before, word in pairwise([None, *words]):
            assert word
            index = self._part_of(word, starts_sentence=before is not None and before.ends_sentence)
            part, shift = self.parts[index], self.parts[index].start - self.joined[index].start
            start = max(part.start, min(word.start + shift, min(part.end, duration) - _FRAME))
            end = min(max(word.end + shift, start + _FRAME), part.end, duration)
            placed.append(replace(word, start=round(start, 3), end=round(end, 3)))
        return placed

    def _part_of(self, word: Word, starts_sentence: bool) -> int:
        """The recogniser's times stray by a frame or two, which at a join would move a word across a whole pause."""
        time = word.span.middle - _FRAME
        if starts_sentence and not word.ends_sentence:
            time = word.span.middle + _MARGIN
        return max(0, bisect_right(self.joined, time, key=lambda place: place.start) - 1)


def plan_chunks(activities: Sequence[Activity]) -> list[Chunk]:
    """Chunks in the order in which they start. Each channel's are of like length, to keep threads evenly busy."""
    chunks = []
    for channel, activity in enumerate(activities):
        parts = _parts(activity.regions, activity, _MARGIN, LONGEST_CHUNK)
        speech = sum(part.length for part in parts)
        count = max(1, math.ceil(speech / _USUAL_CHUNK))
        if len(activities) == 1 and speech > _SHORTEST_SHARED:
            count += count % 2
        chunks += [Chunk(channel, activity.gain, group) for group in _grouped(parts, speech, count, LONGEST_CHUNK)]
    return sorted(chunks, key=lambda chunk: chunk.parts[0].start)


def small_chunks(channel: int, activity: Activity, spans: Iterable[Span]) -> list[Chunk]:
    """For a second try: wider margins, and far less at a time."""
    parts = _parts(spans, activity, 1.5 * _MARGIN, _SMALL_CHUNK)
    speech = sum(part.length for part in parts)
    groups = _grouped(parts, speech, math.ceil(2 * speech / _SMALL_CHUNK), _SMALL_CHUNK)
    return [Chunk(channel, activity.gain, group) for group in groups]


def _parts(spans: Iterable[Span], activity: Activity, margin: Seconds, longest: Seconds) -> list[Span]:
    regions = merge(_on_grid(span.padded(margin)) for span in spans)
    return [part for region in regions for part in _cut(region, activity.levels, longest)]


def _on_grid(span: Span) -> Span:
    rate = ENCODER_FRAME_RATE
    return Span(math.floor(span.start * rate) / rate, math.ceil(span.end * rate) / rate)


def _cut(region: Span, levels: Floats, longest: Seconds) -> Iterator[Span]:
    """Speech without a pause is cut at its quietest moments."""
    start = region.start
    while region.end - start > longest:
        window = Span(start + longest / 2, min(start + longest - 1, region.end - 5))
        smooth = np.convolve(levels[window.indices(SPEECH_FRAME_RATE)], np.ones(5), "valid")
        quietest = window.start + (int(smooth.argmin()) + 2.5) / SPEECH_FRAME_RATE
        cut = round(quietest * ENCODER_FRAME_RATE) / ENCODER_FRAME_RATE
        yield Span(start, cut)
        start = cut
    yield Span(start, region.end)


def _grouped(parts: list[Span], speech: Seconds, count: int, longest: Seconds) -> Iterator[tuple[Span, ...]]:
    group: list[Span] = []
    length = 0.0
    for part in parts:
        if group and (length + part.length > longest or (count > 1 and length + part.length / 2 > speech / count)):
            yield tuple(group)
            group, speech, count, length = [], speech - length, max(1, count - 1), 0.0
        group.append(part)
        length += part.length
    if group:
        yield tuple(group)
