"""The published LSTM + XGBoost recipe, on classic features alone: the baseline for the shipped model.

An LSTM scores each phrase; a second reads the agent's whole call; XGBoost reads 37 numbers; the last two are combined.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xgboost
from numpy.random import default_rng
from onnxruntime import InferenceSession
from safetensors.numpy import load_file, save_file
from scipy.signal import argrelmax
from sklearn.linear_model import LogisticRegression

from callreview.analysis.phrases import split_phrases
from callreview.analysis.regions import find_speech
from callreview.audio.features import FEATURES, WINDOW_RATE, window_features
from callreview.audio.frames import flags
from callreview.audio.recording import Floats, Recording
from callreview.core.spans import Span
from callreview.engines.loaded import Engines
from callreview.engines.odds import probability
from callreview.engines.runtime import open_session
from callreview.training.assembly import STEREO, assemble, choose_clips, pick_pair, take_turns
from callreview.training.hearing import each
from callreview.training.task import Task
from callreview.training.tone_data import phrase_target
from callreview.training.voices import load_voices

NAME = "tone-classic"

_SIGNALS = [FEATURES.index(name) for name in ("energy", "zero_crossing_rate", "spectral_centroid", "spectral_flux")]
_FIRST, _LAST = 10 * WINDOW_RATE, 3 * WINDOW_RATE
_CALLS_A_VOICE, _DEV_CALLS_A_VOICE = 6, 10
_FALSE_ALARMS = 0.01


class Side(NamedTuple):
    windows: Floats  # of the whole call
    phrases: list[Span]
    overlap: np.ndarray

    def phrase_windows(self) -> list[Floats]:
        return [self.windows[phrase.indices(WINDOW_RATE)] for phrase in self.phrases]


def sides_of(recording: Recording, engines: Engines) -> list[Side]:
    activities = find_speech(recording, engines.detector, engines.pool)
    windows = [
        window_features(recording, channel, recording.span, each.gain) for channel, each in enumerate(activities)
    ]
    overlap = np.all([flags(each.regions, len(windows[0]), WINDOW_RATE) for each in activities], axis=0)
    return [Side(own, split_phrases(each.regions), overlap) for own, each in zip(windows, activities, strict=True)]


class Classic:
    def __init__(self, folder: Path) -> None:
        self._phrase, self._call = (open_session(folder / f"{name}.onnx") for name in ("phrase", "call"))
        self._trees = xgboost.Booster({"nthread": 1}, model_file=bytearray((folder / "xgboost.json").read_bytes()))
        self._blend = load_file(folder / "blend.safetensors")["blend"]

    def phrase_scores(self, side: Side) -> Floats:
        return _phrase_scores(self._phrase, side)

    def opinions(self, side: Side) -> Floats:
        sequence, numbers = _call_inputs(side, self.phrase_scores(side))
        by_trees = self._trees.inplace_predict(numbers[None], predict_type="margin")
        return np.append(self._call.run(["log_odds"], {"windows": sequence})[0], by_trees)

    def score(self, side: Side) -> float:
        return float(probability(self.opinions(side) @ self._blend[:2] + self._blend[2])) if side.phrases else 0.0


def train(task: Task, folder: Path) -> None:
    from callreview.training.lstm import fit_lstm

    sides, dev = _sides(task, "train", _CALLS_A_VOICE), _sides(task, "dev", _DEV_CALLS_A_VOICE)
    phrases = [windows for side, _ in sides for windows in side.phrase_windows()]
    fit_lstm(phrases, [target for _, targets in sides for target in targets], 8, folder / "phrase.onnx", task.progress)
    session = open_session(folder / "phrase.onnx")
    sequences, numbers = zip(*(_call_inputs(side, _phrase_scores(session, side)) for side, _ in sides), strict=True)
    labels = [float(max(targets) > 0.5) for _, targets in sides]
    fit_lstm(sequences, labels, 15, folder / "call.onnx", task.progress)
    trees = xgboost.train(
        {"objective": "binary:logistic", "max_depth": 3, "eta": 0.05}, xgboost.DMatrix(np.stack(numbers), labels), 150
    )
    (folder / "xgboost.json").write_bytes(trees.save_raw("json"))

    save_file({"blend": np.zeros(3)}, folder / "blend.safetensors")
    model = Classic(folder)
    opinions, raised = (
        np.stack([model.opinions(side) for side, _ in dev]),
        np.array([max(targets) > 0.5 for _, targets in dev]),
    )
    weights = LogisticRegression().fit(opinions, raised).coef_[0]
    save_file(
        {"blend": np.append(weights, -np.quantile(opinions[~raised] @ weights, 1 - _FALSE_ALARMS))},
        folder / "blend.safetensors",
    )


def _sides(task: Task, split: str, calls_a_voice: int) -> list[tuple[Side, list[float]]]:
    voices = load_voices(task.paths, {split}, task.engines.pool)
    _ = task.engines.detector

    def one_call(index: int) -> list[tuple[Side, list[float]]]:
        random = default_rng([7, calls_a_voice, index])
        pair = pick_pair(voices, random)
        scripts = [choose_clips(voice, 12, int(random.choice([0, 0, 0, 1, 2, 3])), random) for voice in pair]
        call = assemble(pair, take_turns(scripts, random), STEREO, random, vary_pitch=split == "train")
        return [
            (
                side,
                [
                    phrase_target(phrase, [line for line in call.lines if line.speaker == speaker])
                    for phrase in side.phrases
                ],
            )
            for speaker, side in enumerate(sides_of(call.recording, task.engines))
            if side.phrases
        ]

    return [side for sides in each(task, "Assembling calls", calls_a_voice * len(voices), one_call) for side in sides]


def _phrase_scores(session: InferenceSession, side: Side) -> Floats:
    return probability([session.run(["log_odds"], {"windows": windows})[0].item() for windows in side.phrase_windows()])


def _call_inputs(side: Side, phrase_scores: Sequence[float] | Floats) -> tuple[Floats, Floats]:
    """The windows in which the agent speaks, and the 37 numbers."""
    by_phrase = np.zeros(len(side.windows))
    for phrase, score in zip(side.phrases, phrase_scores, strict=True):
        by_phrase[phrase.indices(WINDOW_RATE)] = score
    signals = np.column_stack([side.windows[:, _SIGNALS], by_phrase, side.overlap])
    numbers = [
        figure
        for part in (signals, signals[:_FIRST], signals[-_LAST:])
        for signal in part.T
        for figure in (signal.mean(), _mean_of_maxima(signal))
    ]
    sequence = np.column_stack([side.windows, by_phrase, side.overlap])[
        flags(side.phrases, len(by_phrase), WINDOW_RATE)
    ]
    return sequence.astype(np.float32), np.array([*numbers, len(signals) / WINDOW_RATE], np.float32)


def _mean_of_maxima(signal: Floats) -> float:
    steps = signal[np.diff(signal, prepend=np.inf) != 0]  # a plateau is one maximum
    peaks = steps[argrelmax(steps)]
    return float(peaks.mean() if len(peaks) else signal.max())
