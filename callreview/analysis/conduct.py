"""Raised voices and rude words, and the suspicion that the agent's add up to."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from operator import attrgetter
from statistics import mean
from typing import NamedTuple

from callreview.analysis.roles import Cast
from callreview.core.analysis import Finding, FindingKind, Reason, Suspicion
from callreview.core.conversation import RUDE, Conversation, Remark, RudeKind, Turn
from callreview.core.spans import Seconds, Span, clip, clock, merge, total, touching
from callreview.core.text import Tokens, phrases, plain
from callreview.settings import RESOURCES, Settings, Words, read_list, word_list

UNCERTAIN = "speaker uncertain"

_LISTED_WEIGHT = 0.9  # short of certain: the recogniser mishears
_DOUBT_POWER = 3
# A sentence about rude words, or about someone else's, is a near miss, unless the classifier is sure.
_IF_REPORTED, _PLAINLY_OWN = 0.45, 0.9
_REPORTED = phrases(
    r"(?:the|that|a) word|words like|(?:the|that|such|bad) language",
    r"(?:i|to) quote|(?:your|his|her|their) (?:exact )?words",
    r"(?:you|he|she|they|colleague|driver|someone|somebody)"
    r"(?:'ve| have| had| just| really)* (?:said|wrote|written|described)",
    r"(?:he|she|they|colleague|driver|someone|somebody)(?: \w+)? (?:called|told) you",
    r"(?:call|calling|called) me (?:an?|that|names)",
    r"(?:note|notes|message|email|review|complaint) (?:here )?(?:says?|reads?|said)",
    r"(?:nobody|no one) (?:thinks|is calling)",
)
_CALLS_THEM = re.compile(r"(?<!said)(?<!wrote)(?<!quote), you(?: (?!are|were|said|called)\w+)?$")  # "…, you idiot"
_ONE_OUTBURST = 1.0
_DOUBTFUL_SHARE = 0.3
_DID = {
    "raised_voice": "raised their voice",
    "obscenity": "swore",
    "insult": "insulted the customer",
    "refusal": "refused to help",
}


class Candidate(NamedTuple):
    """Something that a speaker may have done. Those under their threshold are no findings, but they set the score."""

    finding: Finding
    weight: float
    flagged: bool


def find_conduct(conversation: Conversation, cast: Cast, settings: Settings) -> list[Candidate]:
    def candidate(speaker: int, kind: FindingKind, start: Seconds | None, end: Seconds | None, detail: str) -> Finding:
        """Nobody is blamed where it is not sure who spoke."""
        span = Span(start or 0.0, end or 0.0)
        if cast.in_doubt or total(clip(conversation.doubtful, span)) > _DOUBTFUL_SHARE * span.length:
            return Finding(kind, None, start, end, f"{detail}, {UNCERTAIN}")
        return Finding(kind, cast.roles[speaker], start, end, detail)

    found = []
    for speaker, span, score in _voices(conversation, settings.conduct.raised_voice):
        if speaker not in cast.recorded:
            finding = candidate(speaker, "raised_voice", *span, f"score {score:.2f}")
            found.append(Candidate(finding, score, score >= settings.conduct.raised_voice))
    for remark in conversation.remarks:
        turn = conversation.turns[remark.turn]
        if turn.speaker not in cast.recorded:
            for kind, first, last, score in _rude_words(turn, remark, settings):
                said = " ".join(turn.text.split()[first : last + 1]).strip(".,")
                finding = candidate(turn.speaker, kind, *turn.times(first, last), f"“{said}”")
                finding = replace(finding, message=conversation.message(remark.turn))
                found.append(Candidate(finding, score, score >= settings.conduct.rude_words))
    return found


def suspicion(candidates: Sequence[Candidate], partial: bool) -> Suspicion:
    """Only the agent's conduct counts: the strongest sign in the voice, and the strongest in the words."""
    against = [each for each in candidates if each.finding.role == "agent" and each.finding.verdict != "dismissed"]
    against.sort(key=lambda each: -each.weight)
    strongest = {each.finding.kind == "raised_voice": each.weight for each in reversed(against)}
    reasons = tuple(_reason(each.finding) for each in against if each.flagged)
    # Two near misses do not make an accusation.
    score = (
        1 - math.prod(1 - weight for weight in strongest.values()) if reasons else max(strongest.values(), default=0.0)
    )
    return Suspicion(score, bool(reasons), reasons, partial)


def _reason(finding: Finding) -> Reason:
    when = "" if finding.start is None else f" at {clock(finding.start)}"
    said = "" if finding.kind == "raised_voice" and finding.verdict != "missed" else f": {finding.detail}"
    return Reason(f"Agent {_DID[finding.kind]}{when}{said}", finding.start, finding.end, finding.message)


def _voices(conversation: Conversation, threshold: float) -> Iterator[tuple[int, Span, float]]:
    """Every phrase, with raised ones that follow each other joined."""
    for index, speaker in enumerate(conversation.speakers):
        raised = [phrase for phrase in speaker.phrases if phrase.score >= threshold]
        for outburst in merge((phrase.span for phrase in raised), _ONE_OUTBURST):
            yield index, outburst, max(phrase.score for phrase in touching(raised, outburst, key=attrgetter("span")))
        yield from ((index, phrase.span, phrase.score) for phrase in speaker.phrases if phrase.score < threshold)


def _rude_words(turn: Turn, remark: Remark, settings: Settings) -> Iterator[tuple[RudeKind, int, int, float]]:
    """What the lists find in a sentence, unless it is only mentioned, and what the classifier adds."""
    tokens = Tokens(turn.text.split()[remark.first : remark.last + 1])
    allowed = {
        index for first, last in tokens.find(_pattern(settings.words.allowed)) for index in range(first, last + 1)
    }
    # Only what follows the cue is reported: "I don't give a shit what you said" is the speaker's own.
    cue = min((first for first, _ in tokens.find(_REPORTED)), default=None)
    hits = [first for pattern in _lists(settings.words).values() for first, _ in tokens.find(pattern)]
    if any(_CALLS_THEM.search(" ".join(tokens.written[:first])) for first in hits):
        remark = replace(remark, mention=0.0)
    elif cue is not None and remark.score < _PLAINLY_OWN and all(first >= cue for first in hits):
        remark = replace(remark, score=remark.score * _IF_REPORTED, mention=max(remark.mention, 1 - _IF_REPORTED))
    listed: dict[RudeKind, float] = {}
    for kind, pattern in _lists(settings.words).items():
        for first, last in tokens.find(pattern):
            if not allowed.issuperset(range(first, last + 1)):
                heard = [word.confidence for word in turn.words[remark.first + first : remark.first + last + 1]]
                # "Booked" can be heard as a swear word, so one that the recogniser doubts is left to a reviewer.
                weight = max(remark.score, _LISTED_WEIGHT * (1 - remark.mention)) * mean(heard or [1.0]) ** _DOUBT_POWER
                listed[kind] = max(weight, listed.get(kind, 0.0))
                yield kind, remark.first + first, remark.first + last, weight
    if remark.kind == "obscenity":
        covered = bool(listed or allowed)
    else:
        covered = listed.get(remark.kind, 0.0) >= settings.conduct.rude_words or (
            bool(allowed) and remark.kind == "insult"
        )
    if not covered:
        yield remark.kind, remark.first, remark.last, remark.score


@cache
def _lists(words: Words) -> dict[RudeKind, re.Pattern[str]]:
    return {kind: _pattern((*read_list(word_list(RESOURCES, kind)), *getattr(words, kind))) for kind in RUDE}


@cache
def _pattern(entries: tuple[str, ...]) -> re.Pattern[str]:
    """The longest entries come first, so that they win."""
    spelled = (
        " ".join(r"\w*".join(re.escape(plain(part)) for part in word.split("*")) for word in entry.split())
        for entry in entries
    )
    return phrases(*sorted(spelled, key=len, reverse=True), "(?!)")
