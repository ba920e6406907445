"""Fitting a classifier head on the text encoder's vectors."""

import re
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from callreview.audio.recording import Floats
from callreview.core.errors import CallReviewError
from callreview.engines.text import Adapter, embed_rows
from callreview.training.task import Task

_HIDDEN, _EPOCHS, _BATCH = 192, 12, 128
_FEWEST_STEPS = 400


class Example(NamedTuple):
    texts: tuple[str, ...]
    label: int
    weight: float = 1.0


def as_heard(text: str) -> str:
    """Written text without what a recogniser never writes, so that no model leans on it."""
    text = re.sub(r"\[(?!card\])\w+\]|@user|[:;]-?[()DP](?!\w)|[^\w\s.,?!'’$%\[\]-]", " ", text)
    return " ".join(re.sub(r"[.!]{2,}|!", ".", text).split())


def embed_all(rows: Sequence[Sequence[str]], task: Task, adapter: Adapter | None = None) -> Floats:
    batches = []
    for start in range(0, len(rows), 1024):
        task.progress("Encoding text", start / len(rows))
        batches.append(embed_rows(rows[start : start + 1024], task.engines.text, adapter))
    return np.concatenate(batches)


def fit_head(
    examples: Sequence[Example],
    classes: int,
    task: Task,
    adapter: Adapter | None = None,
    emphasis: Sequence[float] = (1.0,),
    smoothing: float = 0.0,
) -> dict[str, Floats]:
    """A Head's weights. The adapter is for each example's first text. A text of less emphasis counts for less."""
    import torch
    from torch import nn

    from callreview.training.fitting import descend

    if len({example.label for example in examples}) < classes:
        raise CallReviewError(f"training needs examples of all {classes} classes")
    vectors = embed_all([example.texts[:1] for example in examples], task, adapter)
    if len(emphasis) > 1:
        vectors = np.hstack([vectors, embed_all([example.texts[1:] for example in examples], task)])
    mean = vectors.mean(axis=0)
    scale = np.repeat(emphasis, len(mean) // len(emphasis)).astype(np.float32) / (vectors.std(axis=0) + 1e-3)
    inputs, labels = torch.from_numpy((vectors - mean) * scale), torch.tensor([example.label for example in examples])

    torch.manual_seed(0)
    layers = {"a": nn.Dropout(0.25), "hidden": nn.Linear(len(mean), _HIDDEN), "b": nn.ReLU(), "c": nn.Dropout(0.4)}
    network = nn.Sequential(OrderedDict(layers | {"out": nn.Linear(_HIDDEN, classes)}))
    steps = max(_FEWEST_STEPS, _EPOCHS * len(examples) // _BATCH)
    batches = torch.multinomial(torch.tensor([each.weight for each in examples]), steps * _BATCH, True).view(
        steps, _BATCH
    )

    def loss(step: int) -> torch.Tensor:
        return nn.functional.cross_entropy(
            network(inputs[batches[step]]), labels[batches[step]], label_smoothing=smoothing
        )

    weights = descend(network, loss, steps, 1e-3, 0.3, task.progress)
    folded = weights["hidden.weight"] * scale
    return weights | {"hidden.weight": folded, "hidden.bias": weights["hidden.bias"] - folded @ mean}
