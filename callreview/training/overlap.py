"""Training and measuring the frame head that hears overlap and changes of speaker in a mix."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator, default_rng
from safetensors.numpy import save_file

from callreview.analysis.listening import Condenser
from callreview.audio.decode import decode
from callreview.audio.recording import Floats
from callreview.core.spans import clip, total, touching
from callreview.engines.encoder import Encoding
from callreview.engines.overlap import NETWORK_FILE, OVERLAP_FILE, OverlapHead, overlaps
from callreview.training.hearing import Hearing, each
from callreview.training.overlap_data import Mixture, acted_mixture, shifted_mixture
from callreview.training.task import Figures, Report, Task
from callreview.training.tone_data import calm_sources
from callreview.training.voices import find_corpora, load_voices

_ACTED, _SHIFTED, _DEV, _TEST = 560, 140, 120, 100
_LAYER_WIDTH = 5120  # blocks 4 to 8
_THRESHOLDS = np.linspace(0.3, 0.99, 70)
# Assembled mixtures hold a decoy pair of back-channels in nearly every call, so the shipped threshold allows more.
_FALSE_AN_HOUR, _FALSE_ON_DEV = 1.0, 2.0


class _Heard(NamedTuple):
    mixture: Mixture
    track: Floats


def train(task: Task, folder: Path) -> None:
    from callreview.training.overlap_network import fit_network

    layers = partial(Encoding.highest, width=_LAYER_WIDTH)
    heard = _acted(task, "train", _ACTED, layers) + _shifted(task, True, _SHIFTED, layers)
    narrow = fit_network(heard, folder / NETWORK_FILE, task.progress).astype(np.float16)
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
    probabilities = [head.crossings(track) for _, track in heard]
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
