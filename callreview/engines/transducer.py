"""Parakeet's token-and-duration decoder: the greedy path through a chunk, and the score of any other."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from callreview.audio.recording import Floats
from callreview.core.text import script
from callreview.engines.runtime import open_int8_session

WORD_START = "▁"

_BEAM = 30.0  # log-probability

Prediction = list[Floats]  # what the tokens so far predict, and the state to go on from


class Token(NamedTuple):
    piece: str
    frame: int
    frames: int
    probability: float
    number: int
    before: Prediction


class Transducer:
    def __init__(self, folder: Path) -> None:
        self._predictor = open_int8_session(folder / "predictor.onnx")
        self._joint = open_int8_session(folder / "joint.onnx")
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self._blank: int = config["blank_token_id"]
        self._durations: list[int] = config["durations"]
        self._most_in_a_frame: int = config["max_symbols_per_step"]
        vocabulary = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))["model"]["vocab"]
        self._pieces = {index: piece for piece, index in vocabulary.items() if not piece.startswith("<")}
        self._start = self._predict(self._blank, np.zeros(self._predictor.get_inputs()[1].shape, np.float32))
        self._tokenizer = cache(lambda: Tokenizer.from_file(str(folder / "tokenizer.json")))
        self._foreign_to = cache(
            lambda own: [index for index, piece in self._pieces.items() if script(piece) not in (None, own, "LATIN")]
        )

    def decode(self, encoded: Floats, only_script: str | None = None) -> list[Token]:
        prediction, barred = self._start, self._foreign_to(only_script) if only_script else []
        tokens: list[Token] = []
        frame, in_this_frame = 0, 0
        while frame < len(encoded):
            logits = self._logits(prediction, encoded[frame])
            logits[barred] = -np.inf
            token = int(logits[: self._blank + 1].argmax())
            step = self._durations[logits[self._blank + 1 :].argmax()]
            if token != self._blank:
                if token in self._pieces:
                    probability = 1 / float(np.exp(logits[: self._blank + 1] - logits[token]).sum())
                    tokens.append(Token(self._pieces[token], frame, max(1, step), probability, token, prediction))
                prediction = self._predict(token, prediction[1])
                in_this_frame += 1
            if step or token == self._blank or in_this_frame >= self._most_in_a_frame:
                frame, in_this_frame = frame + max(1, step), 0
        return tokens

    def spell(self, text: str) -> list[int]:
        return self._tokenizer().encode(text, add_special_tokens=False).ids

    def score(self, tokens: Sequence[int], encoded: Floats, before: Prediction) -> float:
        """The log-probability of the best way to emit just these tokens over these frames."""
        predictions = [before]
        for token in tokens:
            predictions.append(self._predict(token, predictions[-1][1]))
        best = np.full((len(encoded) + 1, len(predictions)), -np.inf)
        best[0, 0] = 0
        for frame, emitted in np.ndindex(len(encoded), len(predictions)):
            if (so_far := best[frame, emitted]) > best[frame].max() - _BEAM:
                logits = self._logits(predictions[emitted], encoded[frame])
                which, how_long = map(_log_softmax, np.split(logits, [self._blank + 1]))
                for step, chance in zip(self._durations, so_far + how_long, strict=True):
                    row = best[min(len(encoded), frame + max(1, step))]
                    row[emitted] = max(row[emitted], chance + which[self._blank])
                    if emitted < len(tokens):
                        row = best[min(len(encoded), frame + step)]
                        row[emitted + 1] = max(row[emitted + 1], chance + which[tokens[emitted]])
        return float(best[-1, -1])

    def _predict(self, token: int, state: Floats) -> Prediction:
        return self._predictor.run(None, {"token": np.array([token], np.int64), "state": state})

    def _logits(self, prediction: Prediction, frame: Floats) -> Floats:
        return self._joint.run(None, {"summed": prediction[0] + frame})[0][0]


def _log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max()
    return shifted - np.log(np.exp(shifted).sum())
