"""How a review is put in words, for the terminal and the window alike."""

from callreview.core.analysis import Analysis, Finding, FindingKind
from callreview.core.conversation import Role
from callreview.core.spans import clock

FINDING_NAMES: dict[FindingKind, str] = {
    "interruption": "Interruption",
    "silence": "Silence",
    "hold": "Hold",
    "raised_voice": "Raised voice",
    "obscenity": "Obscenity",
    "insult": "Insult",
    "refusal": "Refusal",
    "no_greeting": "No greeting",
    "card_data": "Card data",
    "rule": "Rule",
}
_NONE = "n/a"
_SIDES: tuple[Role, Role] = ("agent", "customer")


def describe(finding: Finding) -> str:
    who = f" ({finding.role})" if finding.role else ""
    return f"{FINDING_NAMES[finding.kind]}{who}: {finding.detail}"


def verdict(analysis: Analysis) -> str:
    if analysis.suspicion is None:
        return f"Not scored: {analysis.status_reason}"
    partial = " (voice only: words are checked in English)" if analysis.suspicion.partial else ""
    return ("Suspicious" if analysis.suspicion.suspicious else "Nothing flagged") + partial


def facts(analysis: Analysis) -> list[tuple[str, str]]:
    """The greeting, the metrics and the sentiment, as label and value."""
    metrics, greeting = analysis.metrics, analysis.greeting
    at = "" if greeting.start is None else f" at {clock(greeting.start)}"
    mono = analysis.conversation.layout == "mono"
    moods = [analysis.sentiment[role].label if role in analysis.sentiment else _NONE for role in _SIDES]
    return [
        ("Greeting", {True: f"found{at}", False: "missing", None: "cannot tell"}[greeting.found]),
        ("Agent's talk ratio", _figure(metrics.talk_ratio, "{:.0%}")),
        ("Over-talk", "not measured in mono" if mono and metrics.over_talk is None else _figure(metrics.over_talk)),
        ("Silence", _figure(metrics.silence)),
        (
            "Longest monologue",
            _by_side(_figure(metrics.agent_longest_monologue), _figure(metrics.customer_longest_monologue)),
        ),
        (
            "Words per minute",
            _by_side(
                _figure(metrics.agent_words_per_minute, "{:.0f}"), _figure(metrics.customer_words_per_minute, "{:.0f}")
            ),
        ),
        ("Sentiment", _by_side(*moods)),
    ]


def _figure(value: float | None, form: str = "{:.1f} s") -> str:
    return _NONE if value is None else form.format(value)


def _by_side(agent: str, customer: str) -> str:
    return _NONE if agent == customer == _NONE else f"agent {agent}, customer {customer}"
