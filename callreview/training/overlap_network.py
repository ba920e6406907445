"""The overlap head's network: trained with torch, saved for ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import default_rng
from torch import nn

from callreview.audio.frames import flags
from callreview.audio.recording import Floats
from callreview.core.progress import Progress
from callreview.core.spans import Span
from callreview.engines.encoder import ENCODER_FRAME_RATE
from callreview.engines.overlap import LONG, Crossings
from callreview.training.fitting import descend
from callreview.training.overlap_data import Mixture
from callreview.weights.graph import Graph

_NARROW, _WIDTH, _DILATIONS = 96, 96, (1, 2, 4, 8, 16)
_STEPS, _BATCH, _CROP = 2400, 20, 150


def _targets(mixture: Mixture, frames: int) -> Floats:
    changes = (Span(time - 0.12, time + 0.2) for time in mixture.changes)
    long = (span for span in mixture.overlaps if span.length >= LONG)
    return np.array([flags(spans, frames, ENCODER_FRAME_RATE) for spans in (mixture.overlaps, changes, long)], "f")


def fit_network(heard: Sequence[tuple[Mixture, Floats]], path: Path, progress: Progress) -> Floats:
    """Saves the layers over time, and gives the first layer, which reads one frame at a time."""
    sample = np.concatenate([track[::40] for _, track in heard]).astype(np.float32)
    scale = torch.from_numpy(np.sqrt(np.mean(sample**2, axis=0)) + 1e-3)
    usable = [
        (torch.from_numpy(track), torch.from_numpy(_targets(mixture, len(track))))
        for mixture, track in heard
        if len(track) > _CROP
    ]
    torch.manual_seed(0)
    random = default_rng(0)
    # No bias in the first layer: frames without speech are zeros, and must stay so.
    layers = {"narrow": nn.Linear(len(scale), _NARROW, bias=False), "first": nn.Conv1d(_NARROW, _WIDTH, 3, padding=1)}
    layers |= {f"wide{step}": nn.Conv1d(_WIDTH, _WIDTH, 3, padding=step, dilation=step) for step in _DILATIONS}
    network = nn.ModuleDict(layers | {"out": nn.Conv1d(_WIDTH, len(Crossings._fields), 1)})

    def loss(_: int) -> torch.Tensor:
        picked = [usable[index] for index in random.integers(len(usable), size=_BATCH)]
        crops = [slice(start := int(random.integers(len(track) - _CROP)), start + _CROP) for track, _ in picked]
        frames = torch.stack([track[crop] for (track, _), crop in zip(picked, crops, strict=True)])
        frames = frames * (nn.functional.dropout(torch.ones(_BATCH, 1, len(scale)), 0.3) / scale)
        x = torch.relu(network["first"](network["narrow"](frames).transpose(1, 2)))
        for step in _DILATIONS:
            x = x + torch.relu(network[f"wide{step}"](nn.functional.dropout(x, 0.1)))
        targets = torch.stack([target[:, crop] for (_, target), crop in zip(picked, crops, strict=True)])
        return nn.functional.binary_cross_entropy_with_logits(network["out"](x), targets)

    weights = descend(network, loss, _STEPS, 2e-3, 0.2, progress)
    graph = Graph()

    def convolve(x: str, name: str, step: int) -> str:
        margin = step * (weights[f"{name}.weight"].shape[2] // 2)
        return graph.op(
            "Conv", x, weights[f"{name}.weight"], weights[f"{name}.bias"], pads=[margin, margin], dilations=[step]
        )

    x = graph.op("Relu", convolve(graph.input("frames", [1, _NARROW, "time"]), "first", 1))
    for step in _DILATIONS:
        x = graph.op("Add", x, graph.op("Relu", convolve(x, f"wide{step}", step)))
    graph.save(path, log_odds=convolve(x, "out", 1))
    return np.ascontiguousarray((weights["narrow.weight"] / scale.numpy()).T)
