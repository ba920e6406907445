"""Measuring the raised-voice model through the whole pipeline, beside the classic baseline on the same calls."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import default_rng
from sklearn.metrics import roc_auc_score

from callreview.audio.decode import decode
from callreview.audio.recording import PHONE_RATE, Floats, Recording
from callreview.core.spans import Span
from callreview.training import classic
from callreview.training.assembly import STEREO, AssembledCall, assemble, take_turns
from callreview.training.hearing import each
from callreview.training.task import Figures, Report, Task
from callreview.training.telephone import through_codec
from callreview.training.tone_data import CORPORA_FILE, calm_sources, phrase_line
from callreview.training.trials import acted_call, analysed, call_figures, share, test_actors, voice_score
from callreview.training.voices import Voice, find_corpora, load_voices

_RAISED_CALLS, _CALM_CALLS, _ALTERED_CALLS, _LONG_CALLS = 50, 180, 14, 4
_TEN_MINUTES = 14  # rounds of ten clips a side


class Scored(NamedTuple):
    score: float  # of the agent, who is on the left
    phrases: list[list[tuple[Span, float]]]  # by channel


Scorer = Callable[[Recording], Scored]


def evaluate(task: Task) -> Report:
    """With the default variant, both models; with `classic`, the baseline alone."""
    scorers = {"baseline": baseline_scorer(task)}
    if task.variant != "classic":
        task.engines.load()
        scorers = {"model": _model_scorer(task)} | scorers
    report: Report = {}
    if find_corpora(task.paths):
        actors = test_actors(task)
        report |= _calls(task, actors, scorers) | _phrases(task, actors, scorers) | _long_calls(task, actors, scorers)
        report |= _altered(task, actors, scorers)
    if (sources := calm_sources(task.paths)) and task.variant != "classic":
        scores = list(
            each(
                task,
                "Analysing calm calls",
                len(sources),
                lambda index: voice_score(analysed(task, decode(sources[index]))),
            )
        )
        report["real calm calls: model"] = {
            "calls": len(scores),
            "flagged": sum(score >= 0.5 for score in scores),
            "highest_score": max(scores),
        }
    if stereo := [call for call in map(decode, sources) if len(call.channels) == 2]:
        scores = [scorers["baseline"](call).score for call in stereo]
        report["real calm calls, stereo only: baseline"] = {
            "calls": len(scores),
            "flagged": sum(score >= 0.5 for score in scores),
        }
    return report


def baseline_scorer(task: Task) -> Scorer:
    model = classic.Classic(task.engines.trained.folder(classic.NAME))

    def score(recording: Recording) -> Scored:
        sides = classic.sides_of(recording, task.engines)
        return Scored(
            model.score(sides[0]), [list(zip(side.phrases, model.phrase_scores(side), strict=True)) for side in sides]
        )

    return score


def _model_scorer(task: Task) -> Scorer:
    def score(recording: Recording) -> Scored:
        analysis = analysed(task, recording, "left")
        phrases: list[list[tuple[Span, float]]] = [[], []]
        for speaker in analysis.conversation.speakers:
            phrases[speaker.channel] += [(phrase.span, phrase.score) for phrase in speaker.phrases]
        return Scored(voice_score(analysis), phrases)

    return score


def _run(
    task: Task, stage: str, count: int, make: Callable[[int], AssembledCall], scorers: dict[str, Scorer]
) -> tuple[list[AssembledCall], dict[str, list[Scored]]]:
    def one(index: int) -> tuple[AssembledCall, list[Scored]]:
        call = make(index)
        return call, [scorer(call.recording) for scorer in scorers.values()]

    outcomes = list(each(task, stage, count, one))
    return [call for call, _ in outcomes], {
        name: [row[column] for _, row in outcomes] for column, name in enumerate(scorers)
    }


def _calls(task: Task, actors: Sequence[Voice], scorers: dict[str, Scorer]) -> Report:
    count = _RAISED_CALLS + _CALM_CALLS
    calls, scored = _run(
        task,
        "Analysing assembled calls",
        count,
        lambda index: acted_call(actors, index, (1 + index % 3) * (index < _RAISED_CALLS)),
        scorers,
    )
    calm = calls[_RAISED_CALLS:]
    groups = {f"false_alarms_{sex}": [call.voices[0].sex == sex for call in calm] for sex in ("female", "male")}
    groups["false_alarms_with_cheerful_speech"] = [
        any(line.speaker == 0 and line.clip.emotion == "happy" for line in call.lines) for call in calm
    ]
    report: Report = {}
    for name, outcomes in scored.items():
        scores = np.array([outcome.score for outcome in outcomes])
        by_group: Figures = {group: share(scores[_RAISED_CALLS:][members] >= 0.5) for group, members in groups.items()}
        report[f"acted calls: {name}"] = (
            call_figures([index < _RAISED_CALLS for index in range(count)], scores.tolist()) | by_group
        )
    return report


def _phrases(task: Task, actors: Sequence[Voice], scorers: dict[str, Scorer]) -> Report:
    """Every clip once, in calls. Angry is what the actor was asked for, whatever listeners made of it."""
    trained_on = (task.engines.trained.folder("tone") / CORPORA_FILE).read_text(encoding="utf-8").split()
    unseen = [table for table in find_corpora(task.paths) if table.parent.name not in trained_on]
    groups = {"new speakers": [actor for actor in actors if actor.corpus in trained_on]}
    groups["a corpus left out of training"] = (
        load_voices(unseen, {"train", "dev", "test"}, task.engines.pool) if unseen else []
    )
    report: Report = {}
    for group, voices in groups.items():
        random = default_rng(8)
        parts = [
            (voice, [voice.clips[index] for index in part])
            for voice in voices
            for part in np.array_split(random.permutation(len(voice.clips)), 1 + len(voice.clips) // 22)
        ]
        made = [
            assemble([first, second], take_turns([own, other], random), STEREO, random)
            for (first, own), (second, other) in zip(parts[: len(parts) // 2], parts[len(parts) // 2 :], strict=False)
        ]
        calls, scored = _run(task, "Analysing phrases", len(made), made.__getitem__, scorers)
        for name, outcomes in scored.items() if calls else ():
            best: dict[object, float] = {}
            for call, outcome in zip(calls, outcomes, strict=True):
                for side, phrases in enumerate(outcome.phrases):
                    for span, score in phrases:
                        clip = phrase_line(span, [line for line in call.lines if line.speaker == side]).clip
                        best[clip] = max(score, best.get(clip, 0.0))
            clips = [line.clip for call in calls for line in call.lines]
            scores = np.array([best.get(clip, 0.0) for clip in clips])  # a clip that was not heard counts as calm
            report[f"angry phrase against all others, {group}: {name}"] = {
                "clips": len(clips),
                "auc": roc_auc_score([clip.emotion == "anger" for clip in clips], scores),
            }
    return report


def _long_calls(task: Task, actors: Sequence[Voice], scorers: dict[str, Scorer]) -> Report:
    def make(index: int) -> AssembledCall:
        return acted_call(actors, 1000 + index, int(index < _LONG_CALLS), rounds=_TEN_MINUTES)

    return {
        f"ten-minute calls, calm or with one shout: {name}": {
            "of_each": _LONG_CALLS,
            "caught": sum(outcome.score >= 0.5 for outcome in outcomes[:_LONG_CALLS]),
            "false_alarms": sum(outcome.score >= 0.5 for outcome in outcomes[_LONG_CALLS:]),
        }
        for name, outcomes in _run(task, "Analysing long calls", 2 * _LONG_CALLS, make, scorers)[1].items()
    }


def _altered(task: Task, actors: Sequence[Voice], scorers: dict[str, Scorer]) -> Report:
    def changes(index: int) -> list[list[float]]:
        recording = acted_call(actors, 2000 + index, index % 2).recording
        # With its peak 20 dB below full scale, a call can move 20 dB either way.
        sides = [recording.samples(side, recording.span, PHONE_RATE) for side in (0, 1)]
        sides = [0.1 * side / np.abs(side).max() for side in sides]
        versions: list[list[Floats]] = [
            sides,
            [10 * side for side in sides],
            [side / 10 for side in sides],
            [through_codec(5 * side, "gsm") for side in sides],
        ]
        scores = [
            [scorer(Recording.from_floats(*version, rate=PHONE_RATE)).score for version in versions]
            for scorer in scorers.values()
        ]
        return [[abs(score - row[0]) for score in row[1:]] for row in scores]

    moved = np.array(list(each(task, "Analysing altered calls", _ALTERED_CALLS, changes)))
    return {
        f"change of score: {name}": {
            f"{summary}_{alteration}": float(getattr(moved[:, row, column], summary)())
            for column, alteration in enumerate(("20_dB_louder", "20_dB_quieter", "through_GSM"))
            for summary in ("mean", "max")
        }
        for row, name in enumerate(scorers)
    }
