"""Grouping a channel's words by voice, on frames projected so that what is said counts little and who says it much."""

from collections.abc import Sequence
from itertools import combinations, compress, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from callreview.audio.recording import Floats
from callreview.audio.track import Rows
from callreview.core.conversation import Word
from callreview.core.spans import Span
from callreview.engines.encoder import ENCODER_FRAME_RATE, Encoding
from callreview.engines.recorded import is_recording

Labels = NDArray[np.int_]

SPEAKERS_FILE = "speakers.safetensors"
MOST_VOICES = 4

_PIECE_SECONDS = 1.2
_PAUSE = 0.25
_FRAME_WEIGHT = 0.08  # neighbouring frames say much the same, so each counts for a fraction
# What a change of speaker costs, in log-likelihood, by what lies between two words.
_CHANGE_AT_BOTH, _CHANGE_AT_EITHER, _CHANGE_MID_SENTENCE = 1.0, 4.0, 12.0
_CHANGE_HEARD = 0.85  # the share of that cost which a change heard by the frame head takes off
_FEWEST_FRAMES = 30  # of a voice beyond the expected ones
_HAND_OVERS = 2  # one voice gives way to another, and perhaps comes back
_NEAR_OWN, _CLEAR_MARGIN = 0.38, 2.0


class VoiceGrouper:
    def __init__(self, folder: Path) -> None:
        weights = load_file(folder / SPEAKERS_FILE)
        self._projection = weights["projection"]
        self._two_voices, self._new_voice = weights["thresholds"].tolist()

    @property
    def width(self) -> int:
        return self._projection.shape[1]

    def condense(self, encoding: Encoding) -> Floats:
        return encoding.highest(len(self._projection)) @ self._projection

    def group(self, said: "Said", expected: int) -> Labels:
        """Up to `expected` voices may converse. Any more must take over from another, and sound clearly new."""
        labels = np.zeros(len(said.words), int)
        for count in range(2, MOST_VOICES + 1):
            splits = (said.split(labels, voice) for voice in range(count - 1))
            fitting = [split for split in splits if self._fits(said, split, count, expected)]
            if not fitting:
                break
            labels = max(fitting, key=said.spread)
        return labels

    def _fits(self, said: "Said", labels: Labels, count: int, expected: int) -> bool:
        if len(set(labels)) < count or (count > expected and np.bincount(labels, said.counts).min() < _FEWEST_FRAMES):
            return False
        if count <= expected:
            return said.distance(labels, 0, 1) >= self._two_voices
        recorded = [
            is_recording([word.text for word in compress(said.words, labels == voice)]) for voice in range(count)
        ]
        conversing = 0
        for first, second in combinations(range(count), 2):
            in_turn = takes_over(labels, first, second)
            conversing += not in_turn
            # One voice split in two by mistake is a near pair, or a pair that takes turns with itself.
            sure = not in_turn or recorded[first] != recorded[second]
            if said.distance(labels, first, second) < (self._two_voices if sure else self._new_voice):
                return False
        return conversing <= (expected - 1) * (count - 1)


def takes_over(labels: Labels, first: int, second: int) -> bool:
    return int(np.count_nonzero(np.diff(labels[(labels == first) | (labels == second)]))) <= _HAND_OVERS


class Said:
    """A channel's words, each with the sum of its frames. The voice is in the track's first `width` columns."""

    def __init__(
        self, voice: Rows, words: Sequence[Word], change: Floats | None = None, width: int | None = None
    ) -> None:
        frames = [voice[word.span.indices(ENCODER_FRAME_RATE)][:, :width].copy() for word in words]
        self.words = words
        self.counts = np.array([len(part) for part in frames]) + 1e-3
        sums = np.stack([part.sum(axis=0, dtype=np.float64) for part in frames])
        self._sums = sums - self.counts[:, None] * sums.sum(axis=0) / self.counts.sum()
        self._costs = np.array([0.0, *(_change_cost(before, after, change) for before, after in pairwise(words))])
        self._pieces = self._piece_numbers()

    def split(self, labels: Labels, voice: int) -> Labels:
        """The labels with one voice split in two, and then every word looked at again."""
        own, count = labels == voice, labels.max() + 2
        _, piece = np.unique(self._pieces[own], return_inverse=True)
        labels = labels.copy()
        halves = _two_means(_group_sums(self._sums[own], piece), np.bincount(piece, self.counts[own]).astype(float))
        labels[own] = np.where(halves[piece], count - 1, voice)
        for _ in range(4):
            if len(set(labels)) < count:
                break
            labels = _best_path(_FRAME_WEIGHT * _fit(self._sums, self.counts, self._centres(labels)), self._costs)
        return labels

    def distance(self, labels: Labels, first: int, second: int) -> float:
        centres = self._centres(labels)
        return float(np.linalg.norm(centres[first] - centres[second]))

    def spread(self, labels: Labels) -> float:
        return _spread(self._sums, self.counts, labels)

    def doubtful(self, labels: Labels) -> list[Span]:
        """Sentences that sound nearly as much like another of the voices as like their own."""
        centres = self._centres(labels)
        breaks = [before.ends_sentence for before in self.words[:-1]] | (np.diff(labels) != 0)
        doubtful = []
        for part in np.split(np.arange(len(labels)), np.flatnonzero(breaks) + 1):
            own, frames = centres[labels[part[0]]], self.counts[part].sum()
            for other in np.delete(centres, labels[part[0]], axis=0):
                apart = float(np.square(other - own).sum())
                towards = (self._sums[part].sum(axis=0) / frames - own) @ (other - own) / apart
                if towards > _NEAR_OWN or _FRAME_WEIGHT * frames * apart * (0.5 - towards) < _CLEAR_MARGIN:
                    doubtful.append(Span(self.words[part[0]].start, self.words[part[-1]].end))
        return doubtful

    def _centres(self, labels: Labels) -> Floats:
        return _centres(self._sums, self.counts, labels)

    def _piece_numbers(self) -> Labels:
        """Runs of about a second that are likely one voice's."""
        numbers, began = [0], self.words[0].start
        for word, cost in zip(self.words[1:], self._costs[1:], strict=True):
            new = cost <= _CHANGE_AT_EITHER or word.start - began > _PIECE_SECONDS
            numbers.append(numbers[-1] + int(new))
            began = word.start if new else began
        return np.array(numbers)


def _change_cost(before: Word, after: Word, change: Floats | None) -> float:
    signs = (after.start - before.end >= _PAUSE) + before.ends_sentence
    near = Span(after.start - 0.16, after.start + 0.24).indices(ENCODER_FRAME_RATE)
    heard = 0.0 if change is None else float(change[near].max(initial=0))
    return (_CHANGE_MID_SENTENCE, _CHANGE_AT_EITHER, _CHANGE_AT_BOTH)[signs] * (1 - _CHANGE_HEARD * heard)


def _two_means(sums: Floats, counts: Floats) -> Labels:
    """Started from each of the main directions, keeping the widest split."""
    centred = sums - counts[:, None] * sums.sum(axis=0) / counts.sum()
    tries = []
    for direction in np.linalg.svd(centred / np.sqrt(counts)[:, None], full_matrices=False)[2][:4]:
        labels = (centred @ direction > 0).astype(int)
        for _ in range(10):
            labels = _fit(centred, counts, _centres(centred, counts, labels)).argmax(axis=1)
        tries.append(labels)
    return max(tries, key=lambda labels: _spread(centred, counts, labels))


def _group_sums(sums: Floats, labels: Labels) -> Floats:
    return np.column_stack([np.bincount(labels, column) for column in sums.T])


def _centres(sums: Floats, counts: Floats, labels: Labels) -> Floats:
    return _group_sums(sums, labels) / (np.bincount(labels, counts)[:, None] + 1e-9)


def _spread(sums: Floats, counts: Floats, labels: Labels) -> float:
    return float(np.bincount(labels, counts) @ np.square(_centres(sums, counts, labels)).sum(axis=1))


def _fit(sums: Floats, counts: Floats, centres: Floats) -> Floats:
    """(items, centres): the log-likelihood of each item's frames, up to a constant."""
    return sums @ centres.T - counts[:, None] * np.square(centres).sum(axis=1) / 2


def _best_path(fits: Floats, costs: Floats) -> Labels:
    """Viterbi, in plain Python because each step is a handful of numbers."""
    rows, scores = [], [0.0] * fits.shape[1]
    for fit, cost in zip(fits.tolist(), costs.tolist(), strict=True):
        changing = max(scores) - cost
        scores = [max(score, changing) + own for score, own in zip(scores, fit, strict=True)]
        rows.append(scores)
    labels = [scores.index(max(scores))]
    for row, cost in zip(rows[-2::-1], costs[:0:-1].tolist(), strict=True):
        best = max(row)
        labels.append(labels[-1] if row[labels[-1]] >= best - cost else row.index(best))
    return np.array(labels[::-1])
