"""What the models observed in a call or chat, before any rule or threshold judges it."""

from dataclasses import dataclass, field
from typing import Literal

from callreview.core.spans import Seconds, Span

Role = Literal["agent", "customer", "other"]
Polarity = Literal["negative", "neutral", "positive"]
Layout = Literal["stereo", "mono", "chat"]
AgentChoice = Literal["left", "right", "first", "second"]

MASK = "[card]"


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    start: Seconds
    end: Seconds
    confidence: float = 1.0  # the recogniser's, 0 to 1

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def ends_sentence(self) -> bool:
        return self.text.endswith((".", "?", "!"))


@dataclass(frozen=True, slots=True)
class Sentiment:
    label: Polarity
    score: float  # -1 to 1


@dataclass(frozen=True, slots=True)
class Turn:
    """One speaker's stretch of talk. A chat message has no words, and may have no times."""

    speaker: int  # index into Conversation.speakers
    text: str
    start: Seconds | None = None
    end: Seconds | None = None
    words: tuple[Word, ...] = ()  # one for each item of text.split()
    tone: float | None = None  # of its most raised phrase
    sentiment: Sentiment | None = None

    @classmethod
    def spoken(cls, speaker: int, words: tuple[Word, ...]) -> "Turn":
        return cls(speaker, " ".join(word.text for word in words), words[0].start, words[-1].end, words)

    @property
    def span(self) -> Span | None:
        return None if self.start is None or self.end is None else Span(self.start, self.end)

    def times(self, first: int, last: int) -> tuple[Seconds | None, Seconds | None]:
        """When items `first` to `last` of text.split() were said, as closely as is known."""
        return (self.words[first].start, self.words[last].end) if self.words else (self.start, self.end)


@dataclass(frozen=True, slots=True)
class Phrase:
    """A few seconds of one voice, and the probability that it was raised."""

    span: Span
    tone: float


@dataclass(frozen=True, slots=True)
class Speaker:
    speech: tuple[Span, ...] = ()
    phrases: tuple[Phrase, ...] = ()
    agent_evidence: float = 0.0  # log-odds, from their words, that this is the agent
    above_noise: float | None = None  # dB by which their speech stands out from the line
    stated_role: Role | None = None  # a chat says who is who


@dataclass(frozen=True, slots=True)
class Sound:
    """Something audible that is not speech."""

    kind: Literal["music", "keypad"]
    span: Span


@dataclass(frozen=True, slots=True)
class Metadata:
    agent: str | None = None
    customer: str | None = None
    direction: str | None = None
    started: str | None = None
    call_id: str | None = None


@dataclass(frozen=True, slots=True)
class Conversation:
    """Card data is already masked. In stereo, speaker 0 is the left channel; otherwise whoever spoke first."""

    layout: Layout
    duration: Seconds | None
    speakers: tuple[Speaker, ...] = ()
    turns: tuple[Turn, ...] = ()
    sounds: tuple[Sound, ...] = ()
    language: str | None = None
    overlap_known: bool = False  # the built-in diarizer hears one voice at a time
    metadata: Metadata = Metadata()
    versions: dict[str, str] = field(default_factory=dict)  # step -> what made its result

    @property
    def english(self) -> bool:
        """The text models and word lists cover English only."""
        return self.language == "en"
