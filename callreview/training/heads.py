"""Fitting a classifier head on the text encoder's vectors."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import save_file

from callreview.audio.recording import Floats
from callreview.core.errors import CallReviewError
from callreview.core.progress import Progress
from callreview.engines.head import HEAD_FILE
from callreview.engines.text import TextEncoder

_HIDDEN, _EPOCHS, _BATCH = 192, 12, 128
_FEWEST_STEPS = 400


class Example(NamedTuple):
    text: str
    label: int
    weight: float = 1.0


def as_heard(text: str) -> str:
    """Written text without what a recogniser never writes, so that no model leans on it."""
    text = re.sub(r"\[(?!card\])\w+\]|@user|[:;]-?[()DP](?!\w)|[^\w\s.,?!'’$%\[\]-]", " ", text)
    return " ".join(re.sub(r"[.!]{2,}|!", ".", text).split())


def embed_all(texts: Sequence[str], encoder: TextEncoder, progress: Progress) -> Floats:
    batches = []
    for start in range(0, len(texts), 512):
        progress("Encoding text", start / len(texts))
        batches.append(encoder.embed(texts[start : start + 512]))
    return np.concatenate(batches)


def fit_head(examples: Sequence[Example], classes: int, encoder: TextEncoder, folder: Path, progress: Progress) -> None:
    import torch
    from torch import nn

    if len({example.label for example in examples}) < classes:
        raise CallReviewError(f"training needs examples of all {classes} classes")
    vectors = torch.from_numpy(embed_all([example.text for example in examples], encoder, progress))
    labels = torch.tensor([example.label for example in examples])
    weights = torch.tensor([example.weight for example in examples])
    mean, deviation = vectors.mean(dim=0), vectors.std(dim=0) + 1e-3
    vectors = (vectors - mean) / deviation

    torch.manual_seed(0)
    hidden, out = nn.Linear(vectors.shape[1], _HIDDEN), nn.Linear(_HIDDEN, classes)
    network = nn.Sequential(nn.Dropout(0.25), hidden, nn.ReLU(), nn.Dropout(0.4), out)
    steps = max(_FEWEST_STEPS, _EPOCHS * len(examples) // _BATCH)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-3, total_steps=steps)
    for step, batch in enumerate(torch.multinomial(weights, steps * _BATCH, replacement=True).view(steps, _BATCH)):
        progress("Training", step / steps)
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(vectors[batch]), labels[batch]).backward()
        optimiser.step()
        schedule.step()

    folded = hidden.weight / deviation
    tensors = {
        "hidden.weight": folded,
        "hidden.bias": hidden.bias - folded @ mean,
        "out.weight": out.weight,
        "out.bias": out.bias,
    }
    save_file({name: tensor.detach().numpy() for name, tensor in tensors.items()}, folder / HEAD_FILE)
