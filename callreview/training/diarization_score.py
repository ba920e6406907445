"""The whole pipeline's speakers against a reference, with pyannote.metrics."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate

from callreview.analysis.pipeline import observe_recording
from callreview.audio.recording import Recording
from callreview.core.spans import Span
from callreview.training.hearing import each
from callreview.training.task import Figures, Task

Reference = list[tuple[Span, str]]


def read_rttm(path: Path) -> Reference:
    rows = [line.split() for line in path.read_text(encoding="utf-8").splitlines() if line.startswith("SPEAKER")]
    return [(Span(float(row[3]), float(row[3]) + float(row[4])), row[7]) for row in rows]


def score_diarization(task: Task, recordings: Sequence[Recording], references: Sequence[Reference]) -> Figures:
    metric = DiarizationErrorRate(collar=0.5)  # a quarter of a second on either side
    right, counted = [], []
    found = each(
        task, "Analysing calls", len(recordings), lambda index: observe_recording(recordings[index], task.engines)
    )
    for conversation, reference in zip(found, references, strict=True):
        truth = _annotation(reference)
        heard = _annotation(
            (span, str(index)) for index, each in enumerate(conversation.speakers) for span in each.speech
        )
        whole = Timeline([Segment(0, conversation.duration)])
        metric(truth, heard, uem=whole)
        names = metric.optimal_mapping(truth, heard, uem=whole)
        right += [
            any(
                name == names.get(str(turn.speaker)) and span.start - 0.2 < word.span.middle < span.end + 0.2
                for span, name in reference
            )
            for turn in conversation.turns
            for word in turn.words
        ]
        counted.append(len(heard.labels()) == len(truth.labels()))
    return {
        "recordings": len(recordings),
        "words_to_right_speaker": float(np.mean(right)),
        "voices_counted_right": float(np.mean(counted)),
        "diarization_error": abs(metric),
        "of_which_confusion": metric["confusion"] / metric["total"],
    }


def _annotation(spans: Iterable[tuple[Span, str]]) -> Annotation:
    annotation = Annotation()
    for span, name in spans:
        annotation[Segment(*span), name] = name
    return annotation
