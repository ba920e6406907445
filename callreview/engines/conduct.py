"""Whether a sentence insults, refuses or swears, read with the rest of its turn and the turn before."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from callreview.audio.recording import Floats
from callreview.core.conversation import RUDE, RudeKind
from callreview.engines.head import Head
from callreview.engines.odds import log_odds
from callreview.engines.text import Adapter, TextEncoder, embed_rows

CLASSES = (*RUDE, "mention", "clean")


class Rudeness(NamedTuple):
    """A row a sentence."""

    log_odds: Floats  # 0 is the threshold
    kinds: list[RudeKind]
    mention: Floats
    features: Floats


class ConductModel(Protocol):
    def judge(self, sentences: Sequence[str], context: Floats) -> Rudeness:
        """`context` has the text encoder's vectors for each sentence's turn and the turn before, side by side."""
        ...


class SentenceConduct:
    """The sentence goes through an adapter of its own; its context is read as the other text models read it."""

    def __init__(self, folder: Path, encoder: TextEncoder) -> None:
        self._head, self._encoder = Head(folder), encoder
        self._adapter = Adapter(self._head.weights["down"], self._head.weights["up"])

    def judge(self, sentences: Sequence[str], context: Floats) -> Rudeness:
        vectors = np.hstack([embed_rows([[sentence] for sentence in sentences], self._encoder, self._adapter), context])
        hidden = self._head.hidden(vectors)
        classes = self._head.classify(hidden)
        rude = classes[:, : len(RUDE)]
        slope, shift = self._head.weights.get("calibration", (1.0, 0.0))
        return Rudeness(
            slope * log_odds(rude.sum(axis=1)) + shift,
            [RUDE[index] for index in np.argmax(rude, axis=1)],
            classes[:, CLASSES.index("mention")],
            hidden,
        )
