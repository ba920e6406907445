"""Test calls from speakers unseen in training, and the figures that say how well a model tells them apart."""

from collections.abc import Sequence

import numpy as np
from numpy.random import default_rng
from sklearn.metrics import brier_score_loss, roc_auc_score, roc_curve

from callreview.analysis.judge import judge
from callreview.analysis.lessons import load_lessons
from callreview.analysis.pipeline import observe_recording
from callreview.audio.recording import Recording
from callreview.core.analysis import Analysis
from callreview.core.conversation import AgentChoice
from callreview.training.assembly import STEREO, AssembledCall, assemble, choose_clips, pick_pair, take_turns
from callreview.training.task import Figures, Task
from callreview.training.voices import Voice, load_voices


def test_actors(task: Task) -> list[Voice]:
    """Only those who can act anger take part, or a reader's voice would give a calm call away."""
    voices = load_voices(task.paths, {"test"}, task.engines.pool)
    return [voice for voice in voices if any(clip.raised for clip in voice.clips)]


def acted_call(
    actors: Sequence[Voice],
    index: int,
    raised: int,
    rounds: int = 1,
    customer: int | None = None,
    channels: Sequence[int] = STEREO,
) -> AssembledCall:
    """The agent is speaker 0 and has `raised` angry clips; the customer is angry in a third of all calls."""
    random = default_rng([4, index])
    pair = pick_pair(actors, random)
    angry = (raised, int(random.choice([0, 0, 3])) if customer is None else customer)
    scripts = [
        [clip for round_ in range(rounds) for clip in choose_clips(voice, 10, count * (round_ == rounds // 2), random)]
        for voice, count in zip(pair, angry, strict=True)
    ]
    return assemble(pair, take_turns(scripts, random), channels, random)


def analysed(task: Task, recording: Recording, agent: AgentChoice | None = None) -> Analysis:
    engines = task.engines
    return judge(observe_recording(recording, engines), engines.settings, agent, lessons=load_lessons(engines.library))


def voice_score(analysis: Analysis) -> float:
    speakers = zip(analysis.conversation.speakers, analysis.roles, strict=True)
    return max(
        (phrase.score for speaker, role in speakers if role == "agent" for phrase in speaker.phrases), default=0.0
    )


def call_figures(suspicious: Sequence[bool], scores: Sequence[float], threshold: float = 0.5) -> Figures:
    truth, flagged = np.array(suspicious), np.array(scores) >= threshold
    figures: Figures = {"suspicious": int(truth.sum()), "neutral": int((~truth).sum())}
    if truth.any() and not truth.all():
        alarms, caught, _ = roc_curve(truth, scores, drop_intermediate=False)
        figures |= {
            "auc": roc_auc_score(truth, scores),
            "caught_at_4%_false_alarms": float(caught[alarms <= 0.04].max()),
        }
    return figures | {
        "caught_at_the_threshold": share(flagged[truth]),
        "false_alarms_at_the_threshold": share(flagged[~truth]),
        "brier_score": brier_score_loss(truth, scores),
    }


def share(flags: Sequence[bool] | np.ndarray) -> float | None:
    return float(np.mean(flags)) if len(flags) else None
