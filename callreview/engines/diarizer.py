"""Who speaks when: the Protocol, and the built-in diarizers on the encoder's early layers."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from callreview.audio.recording import Floats, Recording
from callreview.audio.track import Rows
from callreview.core.conversation import Word
from callreview.core.spans import Span
from callreview.engines.encoder import Encoding
from callreview.engines.overlap import OverlapHead, overlaps, possible_overlaps
from callreview.engines.voices import Labels, Said, VoiceGrouper


class Diarization(NamedTuple):
    floors: list[list[Span]]  # when each speaker speaks; two may at once
    doubtful: list[Span]  # where a word may be another speaker's


class Diarizer(Protocol):
    def condense(self, encoding: Encoding) -> Floats:
        """What this diarizer wants kept of the encoder's output, frame by frame."""
        ...

    def diarize(self, recording: Recording, voice: Rows, words: Sequence[Word]) -> Diarization:
        """`voice` is what `condense` kept, on the call's own time. There is at least one word."""
        ...


class BuiltinDiarizer:
    """For a mix of both sides."""

    def __init__(self, voices: VoiceGrouper, overlap: OverlapHead) -> None:
        self._voices, self._overlap = voices, overlap

    def condense(self, encoding: Encoding) -> Floats:
        return np.hstack([self._voices.condense(encoding), self._overlap.condense(encoding)])

    def diarize(self, recording: Recording, voice: Rows, words: Sequence[Word]) -> Diarization:
        crossings = self._overlap.crossings(voice)
        said = Said(voice, words, crossings.change, self._voices.width)
        labels = self._voices.group(said, expected=2)
        floors = _floors(words, labels, recording)
        if len(floors) == 1:
            return Diarization(floors, [])
        both = overlaps(crossings, self._overlap.threshold)
        middles = np.array([word.span.middle for word in words])
        for span in both:
            # The two voices heard nearest to it are the two in it.
            nearest = [np.abs(middles[labels == voice] - span.middle).min() for voice in range(len(floors))]
            for speaker in np.argsort(nearest)[:2]:
                floors[speaker].append(span)
        return Diarization(floors, [*possible_overlaps(crossings.overlap), *said.doubtful(labels)])


class OneSideDiarizer:
    """For a channel of one side's own, where a new voice is a transfer or a recording."""

    def __init__(self, voices: VoiceGrouper) -> None:
        self._voices = voices

    def condense(self, encoding: Encoding) -> Floats:
        return self._voices.condense(encoding)

    def diarize(self, recording: Recording, voice: Rows, words: Sequence[Word]) -> Diarization:
        return Diarization(_floors(words, self._voices.group(Said(voice, words), expected=1), recording), [])


def _floors(words: Sequence[Word], labels: Labels, recording: Recording) -> list[list[Span]]:
    edges = [0.0, *((before.end + after.start) / 2 for before, after in pairwise(words)), recording.duration]
    return [
        [Span(edges[index], edges[index + 1]) for index in np.flatnonzero(labels == voice)]
        for voice in np.unique(labels)
    ]
