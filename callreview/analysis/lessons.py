"""What a team's reviewers have taught: a linear correction to a model's log-odds, on the features that it kept."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeVar, get_args

import msgspec
import numpy as np

from callreview.analysis.kept import unpack
from callreview.core.conversation import Conversation, Moment, Remark
from callreview.core.errors import ModelError
from callreview.engines.odds import log_odds, probability
from callreview.weights.trained import TrainedModels, lesson_name

Subject = Literal["tone", "conduct", "greeting"]
SUBJECTS: tuple[Subject, ...] = get_args(Subject)
LESSON_FILE = "lesson.json"

Item = TypeVar("Item", Moment, Remark)


class Lesson(msgspec.Struct, frozen=True):
    base: str  # the fingerprint of the model whose features it reads
    weights: tuple[float, ...]
    bias: float
    calls: tuple[str, ...]  # whose verdicts it learnt from

    def shifts(self, features: Sequence[bytes]) -> np.ndarray:
        return unpack(features) @ np.array(self.weights) + self.bias


Lessons = Mapping[Subject, Lesson]


def load_lessons(library: Path) -> dict[Subject, Lesson]:
    trained, lessons = TrainedModels(library), {}
    for subject in SUBJECTS:
        if trained.versions(name := lesson_name(subject)):
            try:
                lessons[subject] = msgspec.json.decode((trained.folder(name) / LESSON_FILE).read_bytes(), type=Lesson)
            except (OSError, msgspec.MsgspecError) as error:
                raise ModelError(
                    f"{trained.folder(name)} is damaged: `callreview models rollback {subject}`"
                ) from error
    return lessons


def apply_lessons(conversation: Conversation, lessons: Lessons) -> Conversation:
    fitting = {
        subject: lesson for subject, lesson in lessons.items() if conversation.versions.get(subject) == lesson.base
    }
    if not fitting:
        return conversation
    speakers = tuple(
        replace(
            speaker,
            phrases=_corrected(speaker.phrases, fitting.get("tone")),
            opening=_corrected(speaker.opening, fitting.get("greeting")),
        )
        for speaker in conversation.speakers
    )
    return replace(conversation, speakers=speakers, remarks=_corrected(conversation.remarks, fitting.get("conduct")))


def _corrected(items: tuple[Item, ...], lesson: Lesson | None) -> tuple[Item, ...]:
    kept = [item.features for item in items if item.features]
    if lesson is None or not kept:
        return items
    shifts = iter(lesson.shifts(kept).tolist())
    return tuple(_shifted(item, next(shifts)) if item.features else item for item in items)


def _shifted(item: Item, shift: float) -> Item:
    score = float(probability(log_odds(item.score) + shift))
    if isinstance(item, Remark):  # so that dismissing a listed word teaches too
        return replace(item, score=score, mention=float(probability(log_odds(item.mention) - shift)))
    return replace(item, score=score)
