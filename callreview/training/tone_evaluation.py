"""Measuring the raised-voice model through the whole pipeline, on speakers and calls that it never trained on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import default_rng
from sklearn.metrics import roc_auc_score, roc_curve

from callreview.analysis.judge import judge
from callreview.analysis.pipeline import observe_recording
from callreview.audio.decode import decode
from callreview.core.source import Source
from callreview.training.assembly import assemble, choose_clips, pick_pair
from callreview.training.hearing import each
from callreview.training.task import Report, Task
from callreview.training.tone_data import calm_sources, phrase_line
from callreview.training.voices import Clip, Voice, find_corpora, load_voices

_RAISED_CALLS, _CALM_CALLS = 60, 200


class _Outcome(NamedTuple):
    raised: bool
    score: float
    phrases: list[tuple[Clip, float]]


def evaluate(task: Task) -> Report:
    task.engines.load()
    report: Report = {}
    if find_corpora(task.paths):
        report |= _acted(task, load_voices(task.paths, {"test"}, task.engines.pool))
    if sources := calm_sources(task.paths):
        scores = list(each(task, "Analysing calm calls", len(sources), lambda index: _score(task, sources[index])))
        flagged = sum(score >= task.engines.settings.conduct.raised_voice for score in scores)
        report["real calm calls"] = {"calls": len(scores), "flagged": flagged, "highest_score": max(scores)}
    return report


def caught_at(truth: Sequence[bool], scores: Sequence[float], false_alarms: float) -> float:
    alarms, caught, _ = roc_curve(truth, scores)
    return float(caught[alarms <= false_alarms].max())


def _acted(task: Task, voices: Sequence[Voice]) -> Report:
    # Only those who can act anger take part, or a reader's voice would give a calm call away.
    actors = [voice for voice in voices if any(clip.raised for clip in voice.clips)]

    def one_call(index: int) -> _Outcome:
        random, raised = default_rng([4, index]), index < _RAISED_CALLS
        pair = pick_pair(actors, random)
        angry = (int(random.integers(1, 4)) if raised else 0, int(random.choice([0, 0, 3])))
        scripts = [choose_clips(voice, 12, count, random) for voice, count in zip(pair, angry, strict=True)]
        call = assemble(pair, scripts, False, random)
        speakers = observe_recording(call.recording, task.engines).speakers
        phrases = [
            (phrase_line(phrase.span, call.lines).clip, phrase.tone)
            for speaker in speakers
            for phrase in speaker.phrases
        ]
        return _Outcome(raised, max((phrase.tone for phrase in speakers[0].phrases), default=0.0), phrases)

    outcomes = list(each(task, "Analysing assembled calls", _RAISED_CALLS + _CALM_CALLS, one_call))
    truth, scores = (
        np.array([outcome.raised for outcome in outcomes]),
        np.array([outcome.score for outcome in outcomes]),
    )
    clips, tones = zip(*(phrase for outcome in outcomes for phrase in outcome.phrases), strict=True)
    threshold = task.engines.settings.conduct.raised_voice
    cheerful = [tone >= threshold for clip, tone in zip(clips, tones, strict=True) if clip.emotion == "happy"]
    return {
        "assembled calls": {
            "raised": _RAISED_CALLS,
            "calm": _CALM_CALLS,
            "auc": roc_auc_score(truth, scores),
            "caught_at_4%_false_alarms": caught_at(truth.tolist(), scores.tolist(), 0.04),
            "caught": float(np.mean(scores[truth] >= threshold)),
            "false_alarms": float(np.mean(scores[~truth] >= threshold)),
        },
        "their phrases": {
            "phrases": len(tones),
            "auc": roc_auc_score([clip.raised for clip in clips], tones),
            "false_alarms_on_cheerful": float(np.mean(cheerful)) if cheerful else None,
        },
    }


def _score(task: Task, source: Source) -> float:
    analysis = judge(observe_recording(decode(source), task.engines), task.engines.settings)
    speakers = zip(analysis.conversation.speakers, analysis.roles, strict=True)
    return max(
        (phrase.tone for speaker, role in speakers if role == "agent" for phrase in speaker.phrases), default=0.0
    )
