"""What the worker tells whoever waits for it."""

from dataclasses import dataclass

from callreview.core.conversation import Turn
from callreview.core.source import Source


@dataclass(frozen=True, slots=True)
class Progressed:
    source: Source
    stage: str
    done: float


@dataclass(frozen=True, slots=True)
class Transcribed:
    """More provisional turns, with numbers held back."""

    source: Source
    turns: list[Turn]


@dataclass(frozen=True, slots=True)
class Finished:
    """The library has the outcome, unless the work was cancelled."""

    source: Source


@dataclass(frozen=True, slots=True)
class Stalled:
    """Nothing can be analysed, as when a model is missing. The queue has been emptied."""

    reason: str


Event = Progressed | Transcribed | Finished | Stalled
