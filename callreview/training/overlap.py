"""Training and measuring the frame head that hears overlap and changes of speaker in a mix."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator, default_rng
from safetensors.numpy import save_file

from callreview.analysis.listening import Condenser
from callreview.audio.decode import decode
from callreview.audio.frames import flags
from callreview.audio.recording import Floats
from callreview.core.spans import Span, clip, total, touching
from callreview.engines.encoder import ENCODER_FRAME_RATE
from callreview.engines.overlap import NETWORK_FILE, OVERLAP_FILE, OverlapHead, overlaps
from callreview.training.hearing import Hearing, each
from callreview.training.overlap_data import Mixture, acted_mixture, shifted_mixture
from callreview.training.task import Figures, Report, Task
from callreview.training.tone_data import calm_sources
from callreview.training.voices import find_corpora, load_voices
from callreview.weights.graph import Graph

_ACTED, _SHIFTED, _DEV, _TEST = 560, 140, 120, 100
_NARROW, _WIDTH, _DILATIONS = 96, 96, (1, 2, 4, 8)
_STEPS, _BATCH, _CROP = 1800, 24, 100
_THRESHOLDS = np.linspace(0.8, 0.995, 40)
# Assembled mixtures hold a decoy pair of back-channels in nearly every call, so the shipped threshold allows more.
_FALSE_AN_HOUR, _FALSE_ON_DEV = 1.0, 2.0


class _Heard(NamedTuple):
    mixture: Mixture
    track: Floats


def train(task: Task, folder: Path) -> None:
    heard = _acted(task, "train", _ACTED, lambda encoding: encoding.early)
    heard += _shifted(task, True, _SHIFTED, lambda encoding: encoding.early)
    narrow = _fit(heard, folder / NETWORK_FILE, task).astype(np.float16)
    save_file({"narrow": narrow, "threshold": np.array([0.5])}, folder / OVERLAP_FILE)
    head = OverlapHead(folder)
    threshold, _ = _best(_sweep(task, head, _acted(task, "dev", _DEV, head.condense)), _FALSE_ON_DEV)
    save_file({"narrow": narrow, "threshold": np.array([threshold])}, folder / OVERLAP_FILE)


def evaluate(task: Task) -> Report:
    head, report = task.engines.overlap, {}
    acted = _acted(task, "test", _TEST, head.condense) if find_corpora(task.paths) else []
    for name, heard in (
        ("assembled", acted),
        ("real, shifted and mixed down", _shifted(task, False, _TEST, head.condense)),
    ):
        if heard:
            best = _best(_sweep(task, head, heard))[1]["found"]
            report[name] = _sweep(task, head, heard, [head.threshold])[head.threshold] | {
                "found_at_one_false_an_hour": best
            }
    return report


def _acted(task: Task, split: str, count: int, condense: Condenser) -> list[_Heard]:
    voices = load_voices(task.paths, {split}, task.engines.pool)
    return _hear(task, count, lambda random: acted_mixture(task, voices, random, split == "train"), condense)


def _shifted(task: Task, training: bool, count: int, condense: Condenser) -> list[_Heard]:
    calls = [call for call in map(decode, calm_sources(task.paths)) if len(call.channels) == 2]
    return _hear(
        task,
        count * bool(calls),
        lambda random: shifted_mixture(task, calls[random.integers(len(calls))], random, training),
        condense,
    )


def _hear(task: Task, count: int, make: Callable[[Generator], Mixture], condense: Condenser) -> list[_Heard]:
    hearing = Hearing(task)

    def one(index: int) -> list[_Heard]:
        mixture = make(default_rng([5, count, index]))
        return [_Heard(mixture, track) for _, track in hearing.tracks(mixture.recording, condense)]

    return [heard for found in each(task, "Encoding mixtures", count, one) for heard in found]


def _sweep(
    task: Task, head: OverlapHead, heard: Sequence[_Heard], thresholds: Sequence[float] = tuple(_THRESHOLDS)
) -> dict[float, Figures]:
    """An overlap is found if one as long is reported there. A report is false if under half of it is overlap."""
    long = task.engines.settings.timing.interruption
    probabilities = [head.crossings(track).overlap for _, track in heard]
    hours = sum(mixture.recording.duration for mixture, _ in heard) / 3600
    figures: dict[float, Figures] = {}
    for threshold in thresholds:
        found, false = [], 0
        for (mixture, _), probability in zip(heard, probabilities, strict=True):
            truth = mixture.overlaps
            reported = [span for span in overlaps(probability, threshold) if span.length >= long]
            found += [bool(touching(reported, span)) for span in truth if span.length >= long]
            false += sum(total(clip(truth, span)) < span.length / 2 for span in reported)
        share = float(np.mean(found)) if found else 0.0
        figures[threshold] = {"hours": hours, "overlaps": len(found), "found": share, "false_an_hour": false / hours}
    return figures


def _best(sweep: dict[float, Figures], limit: float = _FALSE_AN_HOUR) -> tuple[float, Figures]:
    """The lowest threshold from which on false reports stay within the limit."""
    too_low = [threshold for threshold, figures in sweep.items() if (figures["false_an_hour"] or 0) > limit]
    threshold = min((each for each in sweep if each > max(too_low, default=0)), default=max(sweep))
    return threshold, sweep[threshold]


def _targets(mixture: Mixture, frames: int) -> Floats:
    changes = (Span(time - 0.12, time + 0.2) for time in mixture.changes)
    return np.stack([flags(spans, frames, ENCODER_FRAME_RATE) for spans in (mixture.overlaps, changes)]).astype(
        np.float32
    )


def _fit(heard: Sequence[_Heard], path: Path, task: Task) -> Floats:
    """Saves the layers over time, and gives the first layer, which reads one frame at a time."""
    import torch
    from torch import nn

    from callreview.training.fitting import descend

    sample = np.concatenate([track[::20] for _, track in heard]).astype(np.float32)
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
    network = nn.ModuleDict(layers | {"out": nn.Conv1d(_WIDTH, 2, 1)})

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

    weights = descend(network, loss, _STEPS, 2e-3, 0.2, task.progress)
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
