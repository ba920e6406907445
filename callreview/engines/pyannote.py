"""The selectable diarizer: a pyannote.audio pipeline, which also hears overlapping speech."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from callreview.audio.recording import MODEL_RATE, Floats, Recording
from callreview.core.conversation import Word
from callreview.core.errors import ModelError
from callreview.core.spans import Span


class PyannoteDiarizer:
    hears_overlap = True

    def __init__(self, folder: Path) -> None:
        from pyannote.audio import Pipeline  # takes seconds, so only when chosen

        try:
            self._pipeline = Pipeline.from_pretrained(folder)
        except Exception as error:  # anything, from YAML to unpickling
            raise ModelError(f"the pyannote pipeline in {folder} cannot be loaded: {error}") from error

    def condense(self, early: Floats) -> Floats:
        return early[:, :0]

    def diarize(self, recording: Recording, voice: Floats, words: Sequence[Word]) -> list[list[Span]]:
        import torch

        waveform = torch.from_numpy(np.ascontiguousarray(recording.samples(0, recording.span)))[None]
        found = self._pipeline({"waveform": waveform, "sample_rate": MODEL_RATE}, max_speakers=2).speaker_diarization
        return [[Span(part.start, part.end) for part in found.label_timeline(label)] for label in found.labels()]
