"""Raised voice: an LSTM over a phrase's windows and XGBoost over its statistics, combined."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from safetensors.numpy import load_file

from callreview.audio.features import FEATURES
from callreview.audio.recording import Floats
from callreview.engines.runtime import open_session

LSTM_FILE, TREES_FILE, TONE_FILE = "lstm.onnx", "xgboost.json", "tone.safetensors"

# These follow the recording's level, so they count only against the speaker's own.
_LEVEL_BOUND = [FEATURES.index(name) for name in ("energy", "mean", "median", "deviation", "mfcc_0")]
USUAL_PHRASES = 20
_SPREAD_COLUMNS = len(FEATURES) + 24


class ToneModel(Protocol):
    def condense(self, early: Floats) -> Floats:
        """What this model wants kept of the encoder's early layers, frame by frame."""
        ...

    def raised(self, phrases: Sequence[Floats]) -> Floats:
        """For all of one speaker's phrases, each as (windows, classic features and what `condense` kept)."""
        ...


class LstmAndTrees:
    def __init__(self, folder: Path) -> None:
        import xgboost

        weights = load_file(folder / TONE_FILE)
        self._projection = weights["projection"].astype(np.float32)
        self._blend = weights["blend"]
        self._lstm = open_session(folder / LSTM_FILE)
        self._trees = xgboost.Booster({"nthread": 1}, model_file=bytearray((folder / TREES_FILE).read_bytes()))

    def condense(self, early: Floats) -> Floats:
        return project(early, self._projection)

    def raised(self, phrases: Sequence[Floats]) -> Floats:
        log_odds = self.opinions(phrases) @ self._blend[:2] + self._blend[2] - length_penalty(len(phrases))
        return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))

    def opinions(self, phrases: Sequence[Floats]) -> Floats:
        """(phrases, 2): the LSTM's and the trees' log-odds."""
        usual = usual_voice(phrases)
        by_lstm = [self._lstm.run(None, {"windows": against(phrase, usual)})[0].item() for phrase in phrases]
        table = np.stack([statistics(phrase, usual) for phrase in phrases])
        return np.column_stack([by_lstm, self._trees.inplace_predict(table, predict_type="margin")])


def project(early: Floats, projection: Floats) -> Floats:
    """The projection reads the last of the early layers; the first ones know little about tone."""
    return early[:, -len(projection) :] @ projection


def length_penalty(phrases: int) -> float:
    """A long call has more chances of an odd phrase but is no likelier to be rude, so each must be clearer."""
    return float(np.log(max(1.0, phrases / USUAL_PHRASES)))


def usual_voice(phrases: Sequence[Floats]) -> Floats:
    return np.median([phrase.mean(axis=0) for phrase in phrases], axis=0)


def against(phrase: Floats, usual: Floats) -> Floats:
    """Each window as it is, for one who shouts throughout, and beside the speaker's usual voice."""
    return np.hstack([np.delete(phrase, _LEVEL_BOUND, axis=1), phrase - usual])


def statistics(phrase: Floats, usual: Floats) -> Floats:
    leading = (phrase - usual)[:, :_SPREAD_COLUMNS]
    return np.concatenate([against(phrase, usual).mean(axis=0), leading.std(axis=0), leading.max(axis=0)])
