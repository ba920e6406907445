"""Words with times, from Parakeet's encoder and a greedy token-and-duration decoder."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from callreview.audio.recording import Floats
from callreview.core.conversation import Word
from callreview.engines.encoder import ENCODER_FRAME_RATE, Encoding, SpeechEncoder
from callreview.engines.runtime import open_int8_session

_WORD_START = "▁"


class Recognition(NamedTuple):
    words: list[Word]  # seconds from the start of the frames
    encoding: Encoding


class Recogniser(Protocol):
    def recognise(self, mel: Floats) -> Recognition:
        """Transcribe up to 30 s of speech."""
        ...


class _Token(NamedTuple):
    piece: str
    frame: int
    frames: int
    probability: float


class ParakeetRecogniser:
    def __init__(self, folder: Path, encoder: SpeechEncoder) -> None:
        self._encoder = encoder
        self._predictor = open_int8_session(folder / "predictor.onnx")
        self._joint = open_int8_session(folder / "joint.onnx")
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self._blank: int = config["blank_token_id"]
        self._durations: list[int] = config["durations"]
        self._most_in_a_frame: int = config["max_symbols_per_step"]
        vocabulary = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))["model"]["vocab"]
        self._pieces = {index: piece for piece, index in vocabulary.items() if not piece.startswith("<")}
        state = np.zeros(self._predictor.get_inputs()[1].shape, np.float32)
        self._start = self._predict(self._blank, state)

    def recognise(self, mel: Floats) -> Recognition:
        encoding = self._encoder.encode(mel)
        return Recognition(_words(self._decode(encoding.final)), encoding)

    def _predict(self, token: int, state: Floats) -> list[Floats]:
        return self._predictor.run(None, {"token": np.array([token], np.int64), "state": state})

    def _decode(self, encoded: Floats) -> list[_Token]:
        prediction, state = self._start
        tokens = []
        frame, in_this_frame = 0, 0
        while frame < len(encoded):
            logits = self._joint.run(None, {"summed": prediction + encoded[frame]})[0][0]
            token = int(logits[: self._blank + 1].argmax())
            step = self._durations[logits[self._blank + 1 :].argmax()]
            if token != self._blank:
                if token in self._pieces:
                    probability = 1 / float(np.exp(logits[: self._blank + 1] - logits[token]).sum())
                    tokens.append(_Token(self._pieces[token], frame, max(1, step), probability))
                prediction, state = self._predict(token, state)
                in_this_frame += 1
            if step or token == self._blank or in_this_frame >= self._most_in_a_frame:
                frame, in_this_frame = frame + max(1, step), 0
        return tokens


def _words(tokens: Sequence[_Token]) -> list[Word]:
    groups: list[list[_Token]] = []
    for token in tokens:
        if token.piece.startswith(_WORD_START) or not groups:
            groups.append([])
        groups[-1].append(token)
    words = []
    for group in groups:
        # Punctuation is often decided only once the next sentence starts, so it does not time the word.
        if sounded := [token for token in group if any(character.isalnum() for character in token.piece)]:
            text = "".join("".join(token.piece for token in group).replace(_WORD_START, "").split())
            end = sounded[-1].frame + sounded[-1].frames
            confidence = round(min(token.probability for token in sounded), 2)
            words.append(Word(text, sounded[0].frame / ENCODER_FRAME_RATE, end / ENCODER_FRAME_RATE, confidence))
    return words
