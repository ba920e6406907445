"""The selectable diarizer: a pyannote.audio pipeline."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from callreview.audio.recording import MODEL_RATE, Floats, Recording
from callreview.audio.track import Rows
from callreview.core.conversation import Word
from callreview.core.errors import ModelError
from callreview.core.spans import Span
from callreview.engines.diarizer import Diarization
from callreview.engines.encoder import Encoding
from callreview.engines.voices import MOST_VOICES


class PyannoteDiarizer:
    def __init__(self, folder: Path) -> None:
        from pyannote.audio import Pipeline  # takes seconds, so only when chosen

        try:
            self._pipeline = Pipeline.from_pretrained(folder)
        except Exception as error:  # anything, from YAML to unpickling
            raise ModelError(f"the pyannote pipeline in {folder} cannot be loaded: {error}") from error

    def condense(self, encoding: Encoding) -> Floats:
        return encoding.early[:, :0]

    def diarize(self, recording: Recording, voice: Rows, words: Sequence[Word]) -> Diarization:
        import torch

        waveform = torch.from_numpy(np.ascontiguousarray(recording.samples(0, recording.span)))[None]
        found = self._pipeline(
            {"waveform": waveform, "sample_rate": MODEL_RATE}, max_speakers=MOST_VOICES
        ).speaker_diarization
        floors = [[Span(part.start, part.end) for part in found.label_timeline(label)] for label in found.labels()]
        return Diarization(floors, doubtful=[Span(part.start, part.end) for part in found.get_overlap()])
