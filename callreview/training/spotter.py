"""Training the acoustic greeting spotter."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from torch import nn

from callreview.audio.recording import Floats
from callreview.core.spans import Span
from callreview.engines.odds import log_odds
from callreview.engines.spotter import SPOTTER_FILE, IntroductionSpotter
from callreview.training.fitting import descend
from callreview.training.task import Task

_NARROW, _DETECTORS, _RUN = 64, 96, 9
_STEPS, _BATCH = 1500, 48
_FALSE_GREETINGS = 0.02
_UNHEARD_VOICES = 4.5  # log-odds: the further margin that other voices needed, on `openings-dev`

# One hearing of one opening: its windows' frames, and which of them lie on the introduction.
Windows = tuple[Floats, np.ndarray]


def fit_spotter(openings: Sequence[Windows], held_out: Sequence[Windows], folder: Path, task: Task) -> None:
    weights = _fit(openings, task)
    save_file(weights, folder / SPOTTER_FILE)
    spotter, whole = IntroductionSpotter(folder), [Span(0, 0)]
    peaks = [
        max(spotter.spot(window @ weights["narrow"], whole).probabilities[0] for window in windows)
        for windows, inside in held_out
        if not inside.any()
    ]
    shift = max(0.0, float(log_odds(np.quantile(peaks, 1 - _FALSE_GREETINGS)))) if peaks else 0.0
    shift += _UNHEARD_VOICES
    save_file(weights | {"out.bias": weights["out.bias"] - np.float32(shift)}, folder / SPOTTER_FILE)


def _fit(openings: Sequence[Windows], task: Task) -> dict[str, Floats]:
    """At least one window on an introduction should fire, and none elsewhere."""
    scale = np.sqrt(np.mean(np.concatenate([windows[0] for windows, _ in openings]) ** 2, axis=0))
    windows = [torch.from_numpy(frames / scale) for frames, _ in openings]
    torch.manual_seed(0)
    network = nn.ModuleDict(
        {
            "narrow": nn.Linear(len(scale), _NARROW, bias=False),
            "detect": nn.Conv1d(_NARROW, _DETECTORS, _RUN),
            "out": nn.Linear(_DETECTORS, 1),
        }
    )

    def loss(_: int) -> torch.Tensor:
        batch = torch.randint(len(openings), [_BATCH]).tolist()
        frames = torch.cat([windows[index] for index in batch])
        frames = frames * nn.functional.dropout(torch.ones(len(frames), 1, len(scale)), 0.3)
        detected = network["detect"](network["narrow"](frames).transpose(1, 2)).amax(dim=2).relu()
        scores = network["out"](nn.functional.dropout(detected, 0.3))[:, 0].split(
            [len(windows[index]) for index in batch]
        )
        on_it = [torch.from_numpy(openings[index][1]) for index in batch]
        hits = torch.stack(
            [own[inside].logsumexp(0) for own, inside in zip(scores, on_it, strict=True) if inside.any()]
        )
        others = torch.cat(scores)[~torch.cat(on_it)]
        return (nn.functional.softplus(-hits).sum() + nn.functional.softplus(others).sum()) / _BATCH

    weights = descend(network, loss, _STEPS, 2e-3, 0.3, task.progress)
    return {"narrow": np.ascontiguousarray((weights.pop("narrow.weight") / scale).T)} | weights
