"""Card numbers, security codes and expiry dates, replaced before any text leaves the pipeline.

A number is judged by its length and by what was last asked for, because a misheard card fails its check digit and
a security code is just three digits. In doubt it is masked.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import groupby

from callreview.analysis.numbers import Number, find_numbers, is_numeric, passes_luhn
from callreview.core.conversation import MASK, Turn, Word
from callreview.core.text import Tokens, phrases, plain

HELD_BACK = "•"


class _Topic(Enum):
    NONE = auto()
    CARD_MENTIONED = auto()
    CARD_ASKED = auto()
    OTHER_NUMBER = auto()


_CUES = {
    _Topic.CARD_MENTIONED: phrases(r"cards?|visa|master ?card|amex|american express|maestro|discover"),
    _Topic.CARD_ASKED: phrases(
        r"card(?:'s)? (?:numbers?|no|details|information|info|is|digits|code)|long (?:card )?number|cc",
        r"(?:numbers?|digits|code|date) (?:on|of|from|off|across|for) (?:\S+ ){0,5}?(?:card|visa|front|back)",
        r"(?:sixteen|16|fifteen|15|three|3|four|4)[ -]digits?",
        r"(?:last|first|next|final) (?:four|4)|end(?:ing|s) (?:in|with)",
        r"security (?:code|number|digits)|verification (?:code|value|number)|c\W? ?[vsb]\W? ?[vcb]2?|cv2|cid|pin",
        r"(?:on|from) the (?:back|reverse)|signature (?:strip|panel)",
        r"expir\w*|exp|valid (?:until|till|to|thru|through|from)|good (?:thru|through|until)|end date|runs? out",
    ),
    _Topic.OTHER_NUMBER: phrases(
        r"(?:order|reference|tracking|confirmation|booking|invoice|ticket|case|claim|policy|account|customer|member"
        r"|membership|serial|phone|telephone|mobile|cell|contact|callback|best|house|flight)"
        r" (?:number|no|id|code|reference)",
        r"(?:zip|post|postal|sort|area) ?code|date of birth|(?:street|billing|delivery|shipping|your|my) address",
        r"(?:call|reach|ring|text) (?:me|you|us)(?: back)? (?:on|at)",
    ),
}
_LABELS = phrases(r"order|reference|invoice|ticket|claim|policy|extension|phone|mobile|zip|room|flight|balance|total")
_UNITS = phrases(
    r"dollars?|bucks|cents?|pounds?|pence|euros?|percent|days?|weeks?|months?|years?|hours?|minutes?|seconds?",
    r"[ap]\.?m|o'clock|digits?|business|working|times|items?|points|miles",
)
_QUANTITY = re.compile(r"[$€£%]|^\d{1,2}:\d\d\b|^\d{1,2}(?:[ap]\.?m|st|nd|rd|th|-digit)\b", re.IGNORECASE)
_MONTHS = phrases(
    "january|february|march|april|may|june|july|august|september|october|november|december",
    "jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec",
)

_TOPIC_LASTS = 45  # tokens
_OWN_GAP, _OTHERS_GAP = 4, 5  # tokens that may part the groups of one number: "no, sorry", "okay, go on"
_CARD_LENGTH = 12  # cards have 13 to 19 digits, and the recogniser drops one now and then
_LONGEST_QUANTITY = 7
_READ_BACK = 6
_FEWEST_DIGITS = {_Topic.CARD_ASKED: 2, _Topic.CARD_MENTIONED: 3}


@dataclass(slots=True)
class _Reading:
    """One speaker's digits, perhaps in groups and over several turns."""

    groups: list[Number] = field(default_factory=list)

    @property
    def digits(self) -> str:
        return "".join(group.digits for group in self.groups)


def mask_turns(turns: Sequence[Turn], english: bool) -> list[Turn]:
    talk = _Talk(turns, english)
    secret = talk.secret_tokens()
    return [_masked(turn, [index in secret for index in own]) for turn, own in zip(turns, talk.ranges, strict=True)]


def hold_back(words: Sequence[Word], english: bool) -> list[Word]:
    """For a transcript that is still arriving: no number shows until the whole call says what it is."""
    return [
        replace(word, text=HELD_BACK) if is_numeric(word.text, english) or _is_month(word.text) else word
        for word in words
    ]


def _is_month(token: str) -> bool:
    return _MONTHS.fullmatch(plain(token)) is not None and token != "may"


class _Talk:
    """All turns as one row of tokens."""

    def __init__(self, turns: Sequence[Turn], english: bool) -> None:
        self._english = english
        self.ranges: list[range] = []
        written: list[str] = []
        self._speakers: list[int] = []
        self._turn_of: list[range] = []
        for turn in turns:
            tokens = turn.text.split()
            self.ranges.append(range(len(written), len(written) + len(tokens)))
            written += tokens
            self._speakers += [turn.speaker] * len(tokens)
            self._turn_of += [self.ranges[-1]] * len(tokens)
        self._tokens = Tokens(written)
        cues = ((last, topic) for topic, pattern in _CUES.items() for _, last in self._tokens.find(pattern))
        self._cues = sorted(cues, key=lambda cue: (cue[0], cue[1].value))
        self._numbers = [
            Number(own.start + number.first, own.start + number.last, number.digits)
            for own in self.ranges
            for number in find_numbers(self._tokens.plain[own.start : own.stop], english)
        ]
        self._numeric = {index for number in self._numbers for index in range(number.first, number.last + 1)}

    def secret_tokens(self) -> set[int]:
        secret: list[_Reading] = []
        others: list[_Reading] = []
        last_secret = -_TOPIC_LASTS - 1
        for reading in self._readings():
            if self._is_secret(reading, last_secret):
                secret.append(reading)
                last_secret = max(last_secret, reading.groups[-1].last)
            else:
                others.append(reading)
        known = {
            piece for reading in secret for size in range(4, _READ_BACK + 1) for piece in _pieces(reading.digits, size)
        }
        secret += [
            reading for reading in others if known.intersection([reading.digits, *_pieces(reading.digits, _READ_BACK)])
        ]
        return {index for reading in secret for index in self._covered(reading)}

    def _is_secret(self, reading: _Reading, last_secret: int) -> bool:
        digits, first = reading.digits, reading.groups[0].first
        topic = self._topic(reading, last_secret)
        if len(digits) >= _CARD_LENGTH:
            return topic is not _Topic.OTHER_NUMBER or _could_be_card(digits)
        if not self._english:  # the cues are English, so nothing can be ruled out
            return len(digits) >= 3
        if topic is _Topic.CARD_ASKED and self._month_before(first) is not None:
            return True
        return len(digits) >= _FEWEST_DIGITS.get(topic, _CARD_LENGTH)

    def _topic(self, reading: _Reading, last_secret: int) -> _Topic:
        first, last = reading.groups[0].first, reading.groups[-1].last
        if self._labelled(first):
            return _Topic.OTHER_NUMBER
        end = bisect_right(self._cues, first, key=lambda cue: cue[0])
        recent = [cue for cue in self._cues[max(0, end - _TOPIC_LASTS) : end] if first - cue[0] <= _TOPIC_LASTS]
        if first - last_secret <= _TOPIC_LASTS:  # the rest of the card usually follows
            recent = sorted([*recent, (last_secret, _Topic.CARD_ASKED)], key=lambda cue: cue[0])
        # "8 1 7 is the security code"
        after = [cue for cue in self._cues[end : end + 3] if cue[0] - last <= 4 and cue[0] in self._turn_of[last]]
        if self._tokens.plain[last + 1 : last + 2] in (["is"], ["that's"], ["for"]):
            recent += after
        topic = _Topic.NONE
        for _, cue in recent:
            if cue is not _Topic.CARD_MENTIONED or topic is not _Topic.CARD_ASKED:
                topic = cue
        return topic

    def _labelled(self, first: int) -> bool:
        """As in "order 738291", but not "the card for my order is 4000"."""
        before = [self._tokens.plain[index] for index in range(first - 2, first) if index in self._turn_of[first]]
        if before and _LABELS.fullmatch(before[-1]) and self._tokens.written[first - 1][-1] not in ".?!,":
            return True
        return len(before) == 2 and before[0] in ("phone", "mobile", "zip", "balance", "total") and before[1] == "is"

    def _readings(self) -> list[_Reading]:
        readings: list[_Reading] = []
        latest: dict[int, _Reading] = {}
        for number in self._numbers:
            if self._is_quantity(number):
                continue
            speaker = self._speakers[number.first]
            if speaker not in latest or not self._continues(latest[speaker].groups[-1], number):
                latest[speaker] = _Reading()
                readings.append(latest[speaker])
            latest[speaker].groups.append(number)
        return readings

    def _is_quantity(self, number: Number) -> bool:
        """An amount, a time or a count."""
        if len(number.digits) > _LONGEST_QUANTITY:
            return False
        following, last = number.last + 1, self._tokens.written[number.last]
        unit = following in self._turn_of[number.last] and _UNITS.fullmatch(self._tokens.plain[following])
        written = self._tokens.written[number.first : following]
        return bool(unit and last[-1] not in ".,?!") or all(_QUANTITY.search(token) for token in written)

    def _continues(self, before: Number, after: Number) -> bool:
        if after.first - before.last > _TOPIC_LASTS:
            return False
        end = bisect_right(self._cues, after.first, key=lambda cue: cue[0])
        if (end and self._cues[end - 1][0] > before.last) or self._labelled(after.first):
            return False
        between = [index for index in range(before.last + 1, after.first) if index not in self._numeric]
        own = sum(self._speakers[index] == self._speakers[after.first] for index in between)
        return own <= _OWN_GAP and len(between) - own <= _OTHERS_GAP

    def _month_before(self, first: int) -> int | None:
        near = (index for index in (first - 1, first - 2) if index in self._turn_of[first])
        return next((index for index in near if _MONTHS.fullmatch(self._tokens.plain[index])), None)

    def _covered(self, reading: _Reading) -> Iterator[int]:
        """Also the words between groups in one turn, which may be misheard digits: "for", "to", "ate"."""
        for _, in_turn in groupby(reading.groups, key=lambda group: self._turn_of[group.first]):
            groups = list(in_turn)
            month = self._month_before(groups[0].first)
            yield from range(groups[0].first if month is None else month, groups[-1].last + 1)


def _pieces(digits: str, size: int) -> Iterator[str]:
    return (digits[start : start + size] for start in range(len(digits) - size + 1))


def _could_be_card(digits: str) -> bool:
    return digits[0] in "23456" and (len(digits) in (15, 16) or passes_luhn(digits))


def _masked(turn: Turn, secret: Sequence[bool]) -> Turn:
    if not any(secret):
        return turn
    items = turn.words or tuple(Word(token, 0, 0) for token in turn.text.split())
    kept: list[Word] = []
    for hidden, pairs in groupby(zip(items, secret, strict=True), key=lambda pair: pair[1]):
        words = [word for word, _ in pairs]
        kept += [Word(MASK, words[0].start, words[-1].end)] if hidden else words
    return replace(turn, text=" ".join(word.text for word in kept), words=tuple(kept) if turn.words else ())
