"""Who speaks when in a mix of two voices: the Protocol, and the built-in diarizer on the encoder's early layers."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from callreview.audio.recording import Floats, Recording
from callreview.core.conversation import Word
from callreview.core.spans import Span
from callreview.engines.encoder import ENCODER_FRAME_RATE

Labels = NDArray[np.int_]

SPEAKERS_FILE = "speakers.safetensors"

_PIECE_SECONDS = 1.2
_PAUSE = 0.25
_FRAME_WEIGHT = 0.08  # neighbouring frames say much the same, so each counts for a fraction
# What a change of speaker costs, in log-likelihood, by what lies between two words.
_CHANGE_AT_BOTH, _CHANGE_AT_EITHER, _CHANGE_MID_SENTENCE = 1.0, 4.0, 12.0


class Diarizer(Protocol):
    hears_overlap: bool

    def condense(self, early: Floats) -> Floats:
        """What this diarizer wants kept of the encoder's early layers, frame by frame."""
        ...

    def diarize(self, recording: Recording, voice: Floats, words: Sequence[Word]) -> list[list[Span]]:
        """When each speaker holds the floor. `voice` is what `condense` kept, on the call's own time."""
        ...


class BuiltinDiarizer:
    """Projects frames so that what is said counts little and who says it much, then groups the words in two."""

    hears_overlap = False

    def __init__(self, folder: Path) -> None:
        weights = load_file(folder / SPEAKERS_FILE)
        self._projection, self._two_voices = weights["projection"], float(weights["two_voices"][0])

    def condense(self, early: Floats) -> Floats:
        return early @ self._projection

    def diarize(self, recording: Recording, voice: Floats, words: Sequence[Word]) -> list[list[Span]]:
        if not words:
            return []
        labels, separation = split_voices(voice, words)
        if separation < self._two_voices:
            return [[recording.span]]
        edges = [0.0, *((before.end + after.start) / 2 for before, after in pairwise(words)), recording.duration]
        return [[Span(edges[index], edges[index + 1]) for index in np.flatnonzero(labels == k)] for k in (0, 1)]


def split_voices(voice: Floats, words: Sequence[Word]) -> tuple[Labels, float]:
    """Each word's side in the best split in two, and how far apart the two sides sound."""
    frames = [voice[word.span.indices(ENCODER_FRAME_RATE)] for word in words]
    sums = np.stack([part.sum(axis=0, dtype=np.float32) for part in frames])
    counts = np.array([len(part) for part in frames], np.float32)
    costs = np.array([0.0, *(_change_cost(before, after) for before, after in pairwise(words))])
    labels = _first_split(sums, counts, _piece_starts(words, costs))
    for _ in range(4):
        if len(set(labels)) == 1:
            break
        centres = _centres(sums, counts, labels)
        labels = _best_path(_FRAME_WEIGHT * _leaning(sums, counts, centres), costs)
    if len(set(labels)) == 1:
        return labels, 0.0
    return labels, float(np.linalg.norm(np.subtract(*_centres(sums, counts, labels))))


def _change_cost(before: Word, after: Word) -> float:
    signs = (after.start - before.end >= _PAUSE) + before.ends_sentence
    return (_CHANGE_MID_SENTENCE, _CHANGE_AT_EITHER, _CHANGE_AT_BOTH)[signs]


def _piece_starts(words: Sequence[Word], costs: Floats) -> list[int]:
    starts = [0]
    for index, word in enumerate(words[1:], 1):
        if costs[index] < _CHANGE_MID_SENTENCE or word.start - words[starts[-1]].start > _PIECE_SECONDS:
            starts.append(index)
    return starts


def _first_split(word_sums: Floats, word_counts: Floats, starts: list[int]) -> Labels:
    """Two-means over pieces of about a second, started from each of their main directions."""
    sums, counts = np.add.reduceat(word_sums, starts), np.add.reduceat(word_counts, starts) + 1e-3
    centred = sums - counts[:, None] * sums.sum(axis=0) / counts.sum()
    best, best_spread = np.zeros(len(sums), int), 0.0
    for direction in np.linalg.svd(centred / np.sqrt(counts)[:, None], full_matrices=False)[2][:4]:
        labels = (centred @ direction > 0).astype(int)
        for _ in range(10):
            labels = (_leaning(centred, counts, _centres(centred, counts, labels)) > 0).astype(int)
        spread = float(np.bincount(labels, counts, 2) @ np.square(_centres(centred, counts, labels)).sum(axis=1))
        if spread > best_spread:
            best, best_spread = labels, spread
    return np.repeat(best, np.diff([*starts, len(word_sums)]))


def _centres(sums: Floats, counts: Floats, labels: Labels) -> Floats:
    return np.stack([sums[labels == k].sum(axis=0) / (counts[labels == k].sum() + 1e-3) for k in (0, 1)])


def _leaning(sums: Floats, counts: Floats, centres: Floats) -> Floats:
    """How much likelier each item's frames are under the second centre than the first."""
    return (sums - counts[:, None] * centres.mean(axis=0)) @ (centres[1] - centres[0])


def _best_path(leaning: Floats, costs: Floats) -> Labels:
    """Viterbi for two states, in which only the difference between their scores needs carrying."""
    ahead = np.zeros(len(leaning))
    lead = 0.0
    for index, (lean, cost) in enumerate(zip(leaning.tolist(), costs.tolist(), strict=True)):
        ahead[index] = lead = max(-cost, min(cost, lead)) + lean
    labels = (ahead > 0).astype(int)
    for index in range(len(labels) - 2, -1, -1):
        if abs(ahead[index]) <= costs[index + 1]:
            labels[index] = labels[index + 1]
    return labels
