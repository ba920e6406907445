"""Training and measuring the head that tells an agent's words from a customer's."""

import random
from pathlib import Path

import msgspec
import numpy as np
from safetensors.numpy import save_file

from callreview.engines.head import HEAD_FILE
from callreview.training.heads import Example, as_heard, embed_all, fit_head
from callreview.training.tables import Message, corpus_name, read_rows, test_files, training_files
from callreview.training.task import Report, Task

_TURNS_A_CORPUS = 7000


class _Dialogue(msgspec.Struct):
    turns: list[Message]


def train(task: Task, folder: Path) -> None:
    examples = [example for file in training_files(task.paths) for example in _examples(file)]
    counts = np.bincount([example.label for example in examples])
    balanced = [example._replace(weight=1 / counts[example.label]) for example in examples]
    save_file(fit_head(balanced, 2, task), folder / HEAD_FILE)


def evaluate(task: Task) -> Report:
    report: Report = {}
    for file in test_files(task.paths):
        examples = _examples(file)
        vectors = embed_all([example.texts for example in examples], task)
        right = task.engines.roles.probabilities(vectors).argmax(axis=1) == [example.label for example in examples]
        report[corpus_name(file)] = {"turns": len(examples), "accuracy": float(right.mean())}
    return report


def _examples(file: Path) -> list[Example]:
    turns = [turn for dialogue in read_rows(file, _Dialogue) for turn in dialogue.turns]
    chosen = random.Random(0).sample(turns, min(len(turns), _TURNS_A_CORPUS))
    return [Example((_as_written_out(as_heard(turn.text)),), int(turn.role == "agent")) for turn in chosen]


def _as_written_out(text: str) -> str:
    """Typing customers drop the full stop and agents do not; a recogniser treats both alike."""
    return text if text.endswith((".", "?")) else f"{text}."
