"""The sentiment of each turn, from its words alone."""

from pathlib import Path
from typing import Protocol

from callreview.audio.recording import Floats
from callreview.core.conversation import Polarity, Sentiment
from callreview.engines.head import Head

POLARITIES: tuple[Polarity, ...] = ("negative", "neutral", "positive")


class SentimentModel(Protocol):
    def classify(self, turns: Floats) -> list[Sentiment]:
        """From the text encoder's vector for each turn, in order."""
        ...


class TurnSentiment:
    """Reads each turn by itself."""

    def __init__(self, folder: Path) -> None:
        self._head = Head(folder)

    def classify(self, turns: Floats) -> list[Sentiment]:
        rows = self._head.probabilities(turns)
        return [Sentiment(POLARITIES[row.argmax()], round(float(row[2] - row[0]), 3)) for row in rows]
