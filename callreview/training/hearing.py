"""Assembled calls through the front of the pipeline, with known speakers in place of recognised words."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from callreview.analysis.chunks import plan_chunks
from callreview.analysis.listening import Condenser, listen, voice_track
from callreview.analysis.regions import Activity, find_speech
from callreview.audio.features import warm_up
from callreview.audio.recording import Floats, Recording
from callreview.engines.encoder import EarlyLayers, Encoding
from callreview.engines.recogniser import Recogniser, Recognition
from callreview.training.task import Task
from callreview.weights.catalog import SPEECH_MODEL

Result = TypeVar("Result")


class _EarlyOnly:
    """A recogniser that stops after the early layers, at a fifth of the cost."""

    def __init__(self, layers: EarlyLayers) -> None:
        self._layers = layers

    def recognise(self, mel: Floats) -> Recognition:
        return Recognition([], Encoding(*self._layers.run(mel)))


class Hearing:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._detector, self._mel = task.engines.detector, task.engines.mel
        self._early: Recogniser = _EarlyOnly(EarlyLayers(task.engines.store.folder(SPEECH_MODEL)))

    def tracks(self, recording: Recording, condense: Condenser) -> list[tuple[Activity, Floats]]:
        """For each channel; none where there is no speech at all."""
        pool = self._task.engines.pool
        activities = find_speech(recording, self._detector, pool)
        heard = list(listen(recording, plan_chunks(activities), self._mel, self._early, {"kept": condense}, pool))
        return [
            (activity, voice_track(heard, channel, recording, "kept"))
            for channel, activity in enumerate(activities)
            if heard
        ]


def each(task: Task, stage: str, count: int, work: Callable[[int], Result]) -> Iterator[Result]:
    """`work` for each index, side by side, on threads apart from the engines' so that it may wait for those."""
    warm_up()  # librosa imports itself lazily, which is not safe from two threads
    with ThreadPoolExecutor(task.engines.settings.engines.thread_count) as pool:
        for index, result in enumerate(pool.map(work, range(count))):
            task.progress(stage, (index + 1) / count)
            yield result
