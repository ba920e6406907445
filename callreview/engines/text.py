"""The text encoder that every text model shares, and the small heads on top of it."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Protocol

import numpy as np
from tokenizers import Tokenizer

from callreview.audio.recording import Floats
from callreview.engines.runtime import open_int8_session

_PREFIX = "query: "  # E5 was trained with it before every text
_LONGEST_TEXT = 128
_PACK_TOKENS = 160


class TextEncoder(Protocol):
    def embed(self, texts: Sequence[str]) -> Floats:
        """One vector a text."""
        ...


class OnnxTextEncoder:
    def __init__(self, folder: Path, pool: Executor) -> None:
        self._pool = pool
        self._session = open_int8_session(folder / "encoder.onnx")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_LONGEST_TEXT)

    def embed(self, texts: Sequence[str]) -> Floats:
        encoded = (self._tokenizer.encode(_PREFIX + text).ids for text in texts)
        return np.concatenate(list(self._pool.map(self._embed_pack, _packs(encoded))))

    def _embed_pack(self, texts: list[list[int]]) -> Floats:
        lengths = np.array([len(text) for text in texts])
        owner = np.repeat(np.arange(len(texts)), lengths)
        feed = {
            "ids": np.concatenate(texts, dtype=np.int64),
            "positions": np.concatenate([np.arange(length) for length in lengths], dtype=np.int64),
            "apart": np.where(owner[:, None] == owner, np.float32(0), np.float32(-1e4)),
        }
        (hidden,) = self._session.run(None, feed)
        return np.add.reduceat(hidden, np.cumsum(lengths) - lengths) / lengths[:, None].astype(np.float32)


def _packs(texts: Iterator[list[int]]) -> Iterator[list[list[int]]]:
    """Texts run together without padding; one at a time, reading the weights would cost more than the sums."""
    pack: list[list[int]] = []
    for text in texts:
        if pack and sum(map(len, pack)) + len(text) > _PACK_TOKENS:
            yield pack
            pack = []
        pack.append(text)
    yield pack
