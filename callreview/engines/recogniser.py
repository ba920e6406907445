"""Words with times, from Parakeet's encoder and a greedy token-and-duration decoder."""

import json
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from callreview.audio.recording import Floats
from callreview.core.conversation import Word
from callreview.core.spans import Span
from callreview.core.text import plain
from callreview.engines.encoder import ENCODER_FRAME_RATE, SpeechEncoder
from callreview.engines.runtime import open_int8_session

_WORD_START = "▁"
_EDGE = 0.08


class Recognition(NamedTuple):
    words: list[Word]  # seconds from the start of the frames
    early: Floats  # the encoder's early layers, at ENCODER_FRAME_RATE


class Recogniser(Protocol):
    def recognise(self, mel: Floats, regions: Sequence[Span]) -> Recognition:
        """Transcribe the mel frames of the given speech regions, joined end to end."""
        ...


class _Token(NamedTuple):
    piece: str
    frame: int
    frames: int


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

    def recognise(self, mel: Floats, regions: Sequence[Span]) -> Recognition:
        final, early = self._encoder.encode(mel)
        words = _words(self._decode(final, slice(0, len(final))))
        # The decoder can skip a short turn between longer ones. Started afresh there, it needs no second encoding.
        for region in regions:
            if not any(region.start <= word.span.middle < region.end for word in words):
                found = _words(self._decode(final, region.padded(-_EDGE).indices(ENCODER_FRAME_RATE)))
                at = bisect_left(words, region.middle, key=lambda word: word.span.middle)
                # Frames near a join know the neighbouring words too, and may only repeat them.
                if _plain(found) not in (_plain(words[at : at + len(found)]), _plain(words[:at][-len(found) :])):
                    words[at:at] = found
        return Recognition(words, early)

    def _predict(self, token: int, state: Floats) -> list[Floats]:
        return self._predictor.run(None, {"token": np.array([token], np.int64), "state": state})

    def _decode(self, encoded: Floats, frames: slice) -> list[_Token]:
        prediction, state = self._start
        tokens = []
        frame, in_this_frame = frames.start, 0
        while frame < min(frames.stop, len(encoded)):
            logits = self._joint.run(None, {"summed": prediction + encoded[frame]})[0][0]
            token = int(logits[: self._blank + 1].argmax())
            step = self._durations[logits[self._blank + 1 :].argmax()]
            if token != self._blank:
                if token in self._pieces:
                    tokens.append(_Token(self._pieces[token], frame, max(1, step)))
                prediction, state = self._predict(token, state)
                in_this_frame += 1
            if step or token == self._blank or in_this_frame >= self._most_in_a_frame:
                frame, in_this_frame = frame + max(1, step), 0
        return tokens


def _plain(words: Sequence[Word]) -> list[str]:
    return [plain(word.text) for word in words]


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
            words.append(Word(text, sounded[0].frame / ENCODER_FRAME_RATE, end / ENCODER_FRAME_RATE))
    return words
