"""Raised voices and obscenities, and the suspicion that the agent's add up to."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache

from callreview.core.analysis import Finding, Reason, Suspicion
from callreview.core.conversation import Conversation, Role
from callreview.core.spans import clock, merge, touching
from callreview.core.text import Tokens, phrases, plain
from callreview.settings import RESOURCES, Conduct

_OBSCENITY_WEIGHT = 0.9  # short of certain: the recogniser mishears
_ONE_OUTBURST = 1.0


def find_conduct(conversation: Conversation, roles: Sequence[Role], settings: Conduct) -> list[tuple[Finding, float]]:
    """Everyone's findings, each with how sure it is."""
    return [*_raised_voices(conversation, roles, settings), *_obscenities(conversation, roles, settings)]


def suspicion(conversation: Conversation, roles: Sequence[Role], found: Sequence[tuple[Finding, float]]) -> Suspicion:
    """Only the agent's conduct counts."""
    agents = [speaker for speaker, role in zip(conversation.speakers, roles, strict=True) if role == "agent"]
    against = sorted((item for item in found if item[0].role == "agent"), key=lambda item: -item[1])
    by_voice = max((phrase.tone for speaker in agents for phrase in speaker.phrases), default=0.0)
    by_words = [weight for finding, weight in against if finding.kind != "raised_voice"]
    score = 1 - math.prod(1 - weight for weight in [by_voice, *by_words])
    reasons = tuple(_reason(finding) for finding, _ in against)
    return Suspicion(score, bool(reasons), reasons, partial=not conversation.english)


def _reason(finding: Finding) -> Reason:
    what = "raised their voice" if finding.kind == "raised_voice" else f"swore ({finding.detail})"
    when = "" if finding.start is None else f" at {clock(finding.start)}"
    return Reason(f"Agent {what}{when}", finding.start, finding.end)


def _raised_voices(
    conversation: Conversation, roles: Sequence[Role], settings: Conduct
) -> Iterator[tuple[Finding, float]]:
    for speaker, role in zip(conversation.speakers, roles, strict=True):
        raised = {phrase.span: phrase.tone for phrase in speaker.phrases if phrase.tone >= settings.raised_voice}
        spans = list(raised)
        for outburst in merge(spans, _ONE_OUTBURST):
            tone = max(raised[span] for span in touching(spans, outburst))
            yield Finding("raised_voice", role, *outburst, f"score {tone:.2f}"), tone


def _obscenities(
    conversation: Conversation, roles: Sequence[Role], settings: Conduct
) -> Iterator[tuple[Finding, float]]:
    if not conversation.english:
        return
    pattern, allowed = _word_list(settings.more_obscenities), {word.casefold() for word in settings.allowed_words}
    for turn in conversation.turns:
        tokens = Tokens(turn.text.split())
        for first, last in tokens.find(pattern):
            if (said := " ".join(tokens.plain[first : last + 1])) not in allowed:
                yield (
                    Finding("obscenity", roles[turn.speaker], *turn.times(first, last), f"“{said}”"),
                    _OBSCENITY_WEIGHT,
                )


@cache
def _word_list(more: tuple[str, ...]) -> re.Pattern[str]:
    lines = (RESOURCES / "words" / "obscenity.txt").read_text(encoding="utf-8").splitlines()
    entries = [line.strip().casefold() for line in [*lines, *more] if plain(line) and not line.startswith("#")]
    return phrases(*(re.escape(entry).replace(r"\*", r"\w*") for entry in entries))
