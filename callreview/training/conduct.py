"""Training the sentence classifier for rude words."""

import random
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

import msgspec
import numpy as np
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression

from callreview.analysis.sentences import sentences_in_context
from callreview.core.conversation import RUDE, Turn
from callreview.core.errors import CallReviewError
from callreview.engines.conduct import CLASSES, SentenceConduct
from callreview.engines.head import HEAD_FILE
from callreview.training.heads import Example, as_heard, embed_all, fit_head
from callreview.training.tables import Message, read_rows, training_files
from callreview.training.task import Task

_CLEAN = CLASSES.index("clean")
_TURNS_A_CORPUS, _FROM_THE_WEB, _LONGEST_POST = 3200, 800, 30
_VERSIONS = 3  # of each service example: as written, and in other surroundings
_SERVICE_WEIGHT, _WEB_WEIGHT = 2.5, 0.5
_EMPHASIS, _SMOOTHING = (0.7, 1.0, 0.25), 0.03
_HELD_OUT, _ADAPTER_STEPS = 0.15, 2600
# Each false flag accuses someone, and an agent says some twenty sentences in a short call.
_ROUTINE_ALARMS, _NEAR_MISS_ALARMS = 0.001, 0.01
_MARGIN = 1.0  # log-odds: those shares are for one sentence, and a call can hold several near misses


class Row(msgspec.Struct):
    """A service example, a post from an abuse corpus, or a whole service dialogue in which nobody is rude."""

    text: str = ""
    label: str = ""
    before: str | None = None
    after: str = ""
    introduction: str | None = None
    kinds: list[str] = []
    turns: list[Message] = []

    @property
    def texts(self) -> tuple[str, str, str]:
        return self.text, f"{self.text} {self.after}".strip(), self.before or ""


def train(task: Task, folder: Path) -> None:
    from callreview.training.adapter import fit_adapter

    chance = random.Random(0)
    written: list[Row] = []
    written_dev: list[Row] = []
    posts: list[Row] = []
    unused: list[Row] = []
    routine: list[tuple[str, str, str]] = []
    routine_dev: list[tuple[str, str, str]] = []
    for file in training_files(task.paths):
        rows = read_rows(file, Row)
        (written_dev if ".dev." in file.name else written).extend(row for row in rows if row.before is not None)
        short = [row for row in rows if row.before is None and 0 < len(row.text.split()) <= _LONGEST_POST]
        posts += _some([row for row in short if row.label], _FROM_THE_WEB, chance)
        # Unlabelled lines are polite openings, whose odd company names could pass for name-calling.
        openings = (each.texts for row in short if not row.label for each in sentences_in_context([Turn(0, row.text)]))
        routine += [*openings, *(Row(f"Hello, {row.introduction}.").texts for row in short if row.introduction)]
        dialogues = chance.sample(talks := [row for row in rows if row.turns], len(talks))
        count = bisect_left(list(accumulate(len(row.turns) for row in dialogues)), _TURNS_A_CORPUS)
        unused += dialogues[count : 2 * count]
        for dialogue in dialogues[:count]:
            if chance.random() < _HELD_OUT:
                routine_dev += dialogue_sentences(dialogue, "agent")
            else:
                routine += dialogue_sentences(dialogue, None)
    if not (written and written_dev) or {row.label for row in (*written, *written_dev)} - set(CLASSES):
        raise CallReviewError(
            f"training needs service examples in a .train. and a .dev. file, labelled {', '.join(CLASSES)}"
        )

    around = [texts for texts in routine or [row.texts for row in written] if len(texts[0].split()) < 15]
    examples = [Example(texts, _CLEAN) for texts in routine]
    examples += [example for row in written for example in _versions(row, written, around, chance)]
    for post in posts:
        text = as_heard(post.text)
        kind = "clean" if post.label == "clean" else "obscenity" if post.kinds == ["obscene"] else "insult"
        examples.append(Example((text, text, chance.choice(written).texts[2]), CLASSES.index(kind), _WEB_WEIGHT))
    adapter = fit_adapter(examples, len(CLASSES), task, _ADAPTER_STEPS)
    # The head also gets polite talk that the adapter never saw, and so learns where the adapter errs.
    for index, dialogue in enumerate(unused):
        if index % 2:
            examples += [Example(texts, _CLEAN) for texts in dialogue_sentences(dialogue, None)]
        else:
            routine_dev += dialogue_sentences(dialogue, "agent")
    weights = fit_head(examples, len(CLASSES), task, adapter, _EMPHASIS, _SMOOTHING) | adapter._asdict()
    save_file(weights, folder / HEAD_FILE)
    save_file(
        weights
        | {"calibration": _calibration(task, SentenceConduct(folder, task.engines.text), written_dev, routine_dev)},
        folder / HEAD_FILE,
    )


def dialogue_sentences(dialogue: Row, role: str | None) -> list[tuple[str, str, str]]:
    turns = [Turn(int(turn.role == "agent"), as_heard(turn.text)) for turn in dialogue.turns]
    return [each.texts for each in sentences_in_context(turns) if role in (None, dialogue.turns[each.turn].role)]


def _some(rows: list[Row], most: int, chance: random.Random) -> list[Row]:
    return chance.sample(rows, min(most, len(rows)))


def _versions(
    row: Row, written: Sequence[Row], around: Sequence[tuple[str, str, str]], chance: random.Random
) -> Iterator[Example]:
    """A longer sentence means the same whatever came before it, and whatever routine words stand beside it."""
    label = CLASSES.index(row.label)
    text, turn, before = row.texts
    yield Example(row.texts, label, _SERVICE_WEIGHT)
    for version in range(1, _VERSIONS):
        other = (
            before
            if len(text.split()) <= 4
            else chance.choice(written).texts[2]
            if version % 2
            else chance.choice(around)[2]
        )
        beside = chance.choice(around)[0]
        # The recogniser sometimes writes neither capitals nor stops.
        heard = text if version % 2 else text.replace(",", "").rstrip(".?")
        yield Example((heard, f"{beside} {turn}" if version % 2 else turn, other), label, _SERVICE_WEIGHT)


def _calibration(
    task: Task, model: SentenceConduct, written: Sequence[Row], routine: Sequence[tuple[str, str, str]]
) -> np.ndarray:
    rows = [*(row.texts for row in written), *routine]
    scores = model.judge([texts[0] for texts in rows], embed_all([texts[1:] for texts in rows], task)).log_odds
    rude = np.array([row.label in RUDE for row in written])
    own, usual = scores[: len(written)], scores[len(written) :]
    threshold = max(
        np.quantile(own[~rude], 1 - _NEAR_MISS_ALARMS), np.quantile(usual, 1 - _ROUTINE_ALARMS) if routine else -np.inf
    )
    slope = LogisticRegression().fit(own[:, None], rude).coef_[0, 0]
    return np.array([slope, -slope * threshold - _MARGIN])
