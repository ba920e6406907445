"""The judged result: roles, findings, scores and their evidence."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from callreview.core.conversation import Conversation, Role, Sentiment
from callreview.core.spans import Seconds

Status = Literal["ok", "unusable", "failed"]
FindingKind = Literal[
    "interruption",
    "silence",
    "hold",
    "raised_voice",
    "obscenity",
    "insult",
    "refusal",
    "no_greeting",
    "card_data",
    "rule",
]


@dataclass(frozen=True, slots=True)
class Finding:
    kind: FindingKind
    role: Role | None
    start: Seconds | None
    end: Seconds | None
    detail: str


@dataclass(frozen=True, slots=True)
class Reason:
    text: str
    start: Seconds | None
    end: Seconds | None


@dataclass(frozen=True, slots=True)
class Suspicion:
    score: float
    suspicious: bool
    reasons: tuple[Reason, ...]
    partial: bool = False  # the words could not be checked in this language


@dataclass(frozen=True, slots=True)
class Greeting:
    found: bool | None = None  # None: cannot be told
    start: Seconds | None = None
    end: Seconds | None = None


@dataclass(frozen=True, slots=True)
class Metrics:
    talk_ratio: float | None = None
    over_talk: Seconds | None = None
    silence: Seconds | None = None
    agent_longest_monologue: Seconds | None = None
    customer_longest_monologue: Seconds | None = None
    agent_words_per_minute: float | None = None
    customer_words_per_minute: float | None = None


@dataclass(frozen=True, slots=True)
class Analysis:
    conversation: Conversation
    status: Status
    status_reason: str | None = None
    roles: tuple[Role, ...] = ()  # one for each speaker
    findings: tuple[Finding, ...] = ()
    metrics: Metrics = field(default_factory=Metrics)
    greeting: Greeting = field(default_factory=Greeting)
    suspicion: Suspicion | None = None
    sentiment: dict[Role, Sentiment] = field(default_factory=dict)

    def speaker_name(self, speaker: int) -> str:
        """`agent 1`, `customer 1`, `agent 2`..."""
        role = self.roles[speaker]
        return f"{role} {self.roles[: speaker + 1].count(role)}"


@dataclass(frozen=True, slots=True)
class Result:
    """What came of one input: its analysis, or why it could not be read."""

    path: Path
    identity: str | None = None
    analysis: Analysis | None = None
    error: str | None = None

    @property
    def status(self) -> Status:
        return self.analysis.status if self.analysis else "failed"

    @property
    def status_reason(self) -> str | None:
        return self.analysis.status_reason if self.analysis else self.error
