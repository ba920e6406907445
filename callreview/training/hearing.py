"""Assembled calls through the front of the pipeline, with known speakers in place of recognised words."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from callreview.analysis.listening import Condenser, Listener
from callreview.analysis.regions import Activity, find_speech
from callreview.audio.features import warm_up
from callreview.audio.recording import Floats, Recording
from callreview.core.conversation import Word
from callreview.engines.encoder import EarlyLayers, Encoding
from callreview.engines.recogniser import Hints, Recogniser, Recognition, Speech
from callreview.training.task import Task
from callreview.weights.catalog import SPEECH_MODEL

Result = TypeVar("Result")


class _EarlyOnly(Recogniser):
    """A recogniser that stops after the early layers, at a third of the cost."""

    def __init__(self, layers: EarlyLayers) -> None:
        self._layers = layers

    def recognise(self, speech: Speech, hints: Hints) -> Recognition:
        return Recognition([], Encoding(*self._layers.run(speech.mel)))


class Hearing:
    def __init__(self, task: Task, with_words: bool = False) -> None:
        engines = task.engines
        self._pool, self._detector, self._mel = engines.pool, engines.detector, engines.mel
        self._recogniser = (
            engines.recogniser if with_words else _EarlyOnly(EarlyLayers(engines.store.folder(SPEECH_MODEL)))
        )

    def tracks(self, recording: Recording, condense: Condenser) -> list[tuple[Activity, Floats]]:
        """For each channel; none where there is no speech at all."""
        listener = self._listened(recording, condense)
        heard = [tracks["kept"][:] if tracks else None for tracks in listener.tracks]
        some = next((track for track in heard if track is not None), None)
        return [
            (activity, np.zeros_like(some) if track is None else track)
            for activity, track in zip(listener.activities, heard, strict=True)
            if some is not None
        ]

    def words(self, recording: Recording, condense: Condenser) -> tuple[list[Word], Floats]:
        """Of a mono recording, with its track."""
        listener = self._listened(recording, condense)
        return listener.words[0], listener.tracks[0]["kept"][:] if listener.words[0] else np.zeros(0)

    def _listened(self, recording: Recording, condense: Condenser) -> Listener:
        activities = find_speech(recording, self._detector, self._pool)
        listener = Listener(recording, activities, self._mel, self._recogniser, self._pool)
        list(listener.listen({"kept": condense}))
        return listener


def each(task: Task, stage: str, count: int, work: Callable[[int], Result]) -> Iterator[Result]:
    """`work` for each index, side by side, on threads apart from the engines' so that it may wait for those."""
    warm_up()  # librosa imports itself lazily, which is not safe from two threads
    with ThreadPoolExecutor(task.engines.settings.engines.thread_count) as pool:
        for index, result in enumerate(pool.map(work, range(count))):
            task.progress(stage, (index + 1) / count)
            yield result
