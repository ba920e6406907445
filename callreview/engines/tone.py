"""Raised voice: an LSTM over a phrase's windows and XGBoost over its statistics, combined."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from safetensors.numpy import load_file

from callreview.audio.features import FEATURES
from callreview.audio.recording import Floats
from callreview.audio.track import Spool
from callreview.engines.encoder import Encoding
from callreview.engines.odds import Scores, length_penalty, probability
from callreview.engines.runtime import open_session

LSTM_FILE, TREES_FILE, TONE_FILE = "lstm.onnx", "xgboost.json", "tone.safetensors"

# These follow the recording's level, so they count only against the speaker's own.
_LEVEL_BOUND = [FEATURES.index(name) for name in ("energy", "mean", "median", "deviation", "mfcc_0")]
# The blend is fitted on phrases like those it trained on. On whole dev calls, and other corpora, it is twice too sure.
_CAUTION = 0.5
_SPREAD_COLUMNS = len(FEATURES) + 24


Phrases = Sequence[Floats] | Spool


class ToneModel(Protocol):
    def condense(self, encoding: Encoding) -> Floats:
        """What this model wants kept of the encoder's early layers, frame by frame."""
        ...

    def raised(self, phrases: Phrases) -> Scores:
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

    def condense(self, encoding: Encoding) -> Floats:
        return project(encoding, self._projection)

    def raised(self, phrases: Phrases) -> Scores:
        opinions, states = self.opinions(phrases)
        log_odds = opinions @ self._blend[:2] + self._blend[2] - length_penalty(len(phrases))
        return Scores(probability(_CAUTION * log_odds), states)

    def opinions(self, phrases: Phrases) -> tuple[Floats, Floats]:
        """(phrases, 2) of the LSTM's and the trees' log-odds, and the LSTM's summary of each phrase."""
        usual = usual_voice(phrases)
        outputs = [self._lstm.run(["log_odds", "state"], {"windows": against(phrase, usual)}) for phrase in phrases]
        by_lstm, states = (np.concatenate(output) for output in zip(*outputs, strict=True))
        table = np.stack([statistics(phrase, usual) for phrase in phrases])
        return np.column_stack([by_lstm, self._trees.inplace_predict(table, predict_type="margin")]), states


def project(encoding: Encoding, projection: Floats) -> Floats:
    return encoding.highest(len(projection)) @ projection


def usual_voice(phrases: Phrases) -> Floats:
    return np.median([phrase.mean(axis=0) for phrase in phrases], axis=0)


def against(phrase: Floats, usual: Floats) -> Floats:
    """Each window as it is, for one who shouts throughout, and beside the speaker's usual voice."""
    return np.hstack([np.delete(phrase, _LEVEL_BOUND, axis=1), phrase - usual])


def statistics(phrase: Floats, usual: Floats) -> Floats:
    leading = (phrase - usual)[:, :_SPREAD_COLUMNS]
    return np.concatenate([against(phrase, usual).mean(axis=0), leading.std(axis=0), leading.max(axis=0)])
