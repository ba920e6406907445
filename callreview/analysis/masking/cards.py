"""Which numbers are card numbers, security codes and expiry dates.

A number is judged by its length and by what was last asked for, because a misheard card fails its check digit and
a security code is just three digits. In doubt it is masked.
"""

import re
from bisect import insort
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from callreview.analysis.masking.cues import LASTS, Cues, Topic
from callreview.analysis.masking.numbers import passes_luhn
from callreview.analysis.masking.numerals import PARAKEET_LANGUAGES
from callreview.analysis.masking.talk import Reading, Talk

_CARD_LENGTH, _WHOLE_CARD = 12, 14  # cards have 13 to 19 digits, and the recogniser drops one now and then
_WHOLE_PAYMENT = 21  # digits: a card, an expiry date and a code
_CODE_LENGTH, _READ_BACK = 4, 6
_PAYMENT_LASTS = 2 * LASTS  # tokens after the last card digit
_IN_ONE_BREATH = 3  # tokens between two groups
_JUST_BEFORE = 20  # tokens
_MOST_OTHERS = 3
_MOST_GROUPS = 40  # more are no answer to one question
_EXPIRY_AND_CODE = re.compile(r"(?:0?[1-9]|1[0-2])(?:20)?[2-4]\d(?:\d{3,4})?|\d{3,4}(?:0[1-9]|1[0-2])(?:20)?[2-4]\d")
_EXPIRY_OR_CODE = re.compile(rf"(?:[2-4]\d)?\d{{3,4}}|{_EXPIRY_AND_CODE.pattern}")
_ZIP_OR_PHONE = (5, 10)


def card_tokens(talk: Talk) -> set[int]:
    asked = dict(_with_topics(talk))
    in_pieces = set(_broken_off([reading for reading, topic in asked.items() if topic is not Topic.OTHER_NUMBER]))
    secret: list[Reading] = []
    for reading, topic in asked.items():
        paying = [each for each in secret[-12:] if reading.first - each.last <= _PAYMENT_LASTS]
        if reading in in_pieces or _is_secret(talk, reading, topic, paying):
            secret.append(reading)
    if secret and all(len(each.digits) < _WHOLE_CARD for each in secret) and talk.language == "en":
        # An expiry date or a code without a card: so the number just before them was one, misheard.
        before = [
            each for each in asked if 0 < secret[0].first - each.last <= LASTS and len(each.digits) > _CODE_LENGTH
        ]
        secret += [each for each in before[-1:] if asked[each] is not Topic.OTHER_NUMBER]
    # A code that is given before the card.
    given_by = {
        (each.speaker, each.first - back)
        for each in secret
        if len(each.digits) >= _CARD_LENGTH
        for back in range(_JUST_BEFORE)
    }
    secret += [
        each
        for each in asked
        if len(each.digits) == 3 and asked[each] is not Topic.OTHER_NUMBER and (each.speaker, each.last) in given_by
    ]
    known = {piece for each in secret for size in range(4, _READ_BACK + 1) for piece in _pieces(each.digits, size)}
    cards = [each.digits for each in secret if len(each.digits) >= _CARD_LENGTH]
    starts, groups = {card[:4] for card in cards}, {piece for card in cards for piece in _pieces(card, 4)}
    for reading in asked:  # read back, or a false start
        if reading.digits[:4] in starts or known.intersection([reading.digits, *_pieces(reading.digits, _READ_BACK)]):
            secret.append(reading)
    # The recogniser may write a group as an amount or a time.
    edges = {
        (each.speaker, index)
        for each in secret
        if _CODE_LENGTH < len(each.digits) < _WHOLE_CARD
        for edge in (each.first, each.last)
        for index in range(edge - _IN_ONE_BREATH, edge + _IN_ONE_BREATH + 1)
    }
    for number in talk.numbers:
        beside = (talk.speakers[number.first], number.last) in edges and len(number.digits) == _CODE_LENGTH
        secret += [Reading(0, [number])] * (beside or number.digits in groups)
    return {index for reading in secret for index in talk.covered(reading)}


def _with_topics(talk: Talk) -> Iterator[tuple[Reading, Topic]]:
    cues, answered, has_card = Cues(talk), -1, False
    waiting = talk.readings(cues.part)[::-1]
    while waiting:
        reading = waiting.pop()
        topic = cues.topic(reading, answered)
        if (end := _end_of_answer(talk, reading, topic, has_card)) < len(reading.groups):
            insort(waiting, Reading(reading.speaker, reading.groups[end:]), key=lambda each: -each.first)
            reading = Reading(reading.speaker, reading.groups[:end])
        answered = reading.first if len(reading.digits) >= 3 else answered
        has_card |= len(reading.digits) >= _WHOLE_CARD
        yield reading, topic


def _end_of_answer(talk: Talk, reading: Reading, topic: Topic, has_card: bool) -> int:
    """How many groups answer the question. A card must not hide behind an order number's label, nor swallow it."""
    groups = reading.groups
    if len(groups) > _MOST_GROUPS or _is_valid_card(reading.digits):
        return len(groups)
    labelled = topic in (Topic.OTHER_NUMBER, Topic.SOME_NUMBER)
    for index, (before, after) in enumerate(pairwise(groups), 1):
        head, rest = (
            "".join(each.digits for each in groups[:index]),
            list(accumulate(each.digits for each in groups[index:])),
        )
        apart = after.first - before.last > _IN_ONE_BREATH
        new_turn = talk.turn_of[after.first] != talk.turn_of[before.last]
        card_follows = any(_is_valid_card(each) or len(each) in range(_WHOLE_CARD, 17) for each in rest)
        if labelled and (apart or card_follows):
            return index
        if (
            new_turn
            and card_follows
            and topic is Topic.NONE
            and 3 <= len(head) < _CARD_LENGTH
            and (apart or len(head) > _CODE_LENGTH)
        ):
            return index
        paid = len(head) > _WHOLE_CARD + _CODE_LENGTH or _is_valid_card(head) or (has_card and len(head) < _CARD_LENGTH)
        if _CODE_LENGTH < len(after.digits) < _CARD_LENGTH and (
            (new_turn and paid)
            or (
                len(after.digits) in _ZIP_OR_PHONE
                and (has_card or topic is Topic.SEVERAL)
                and _EXPIRY_OR_CODE.fullmatch(head)
            )
        ):
            return index
    return len(groups)


def _is_secret(talk: Talk, reading: Reading, topic: Topic, paying: Sequence[Reading]) -> bool:
    """`paying` holds the card data that came shortly before."""
    digits = reading.digits
    if len(digits) >= _CARD_LENGTH:
        return topic is not Topic.OTHER_NUMBER or _could_be_card(digits)
    if talk.language != "en":
        # Only the word for a card is known here, and in Whisper's languages not even that.
        asked = topic in (Topic.CARD_ASKED, Topic.CARD_ANSWERED) or bool(paying)
        unknown = talk.language not in PARAKEET_LANGUAGES or len(digits) <= _CODE_LENGTH
        return len(digits) >= (2 if asked else 3 if unknown else _CARD_LENGTH)
    given = sum(len(each.digits) for each in paying if each.speaker == paying[0].speaker)
    if topic is Topic.OTHER_NUMBER:  # unless it just completes a card: "sorry, my phone is ringing"
        return 0 < given < _CARD_LENGTH and reading.speaker == paying[0].speaker and given + len(digits) in (15, 16)
    unasked = topic not in (Topic.CARD_ASKED, Topic.SEVERAL) and len(digits) != _CODE_LENGTH
    if given >= _WHOLE_PAYMENT and reading.speaker != paying[0].speaker and unasked:  # a total, or a receipt's number
        return any(
            piece in each.digits
            for each in paying
            for piece in _pieces(digits, min(len(digits), 3 + (len(digits) > 5)))
        )
    if topic is Topic.SOME_NUMBER:
        return bool(paying) and 3 <= len(digits) <= _CODE_LENGTH
    expected = bool(paying) or topic in (Topic.CARD_ASKED, Topic.CARD_ANSWERED, Topic.SEVERAL)
    if expected and talk.month_before(reading.first) is not None:
        return True
    if len(digits) <= _CODE_LENGTH:
        return len(digits) >= 2 if expected else len(digits) >= 3 and topic is Topic.CARD_MENTIONED
    if topic in (Topic.CARD_ASKED, Topic.CARD_MENTIONED, Topic.SEVERAL) or (
        expected and _EXPIRY_AND_CODE.fullmatch(digits)
    ):
        return True
    if any(len(each.digits) >= _WHOLE_CARD for each in paying):  # so this is another number, or a part said again
        return any(digits[:4] in each.digits or digits[-4:] in each.digits for each in paying)
    return expected


def _broken_off(readings: Sequence[Reading]) -> Iterator[Reading]:
    """Parts of a card that nobody asked for, with other talk between them."""
    paid_until = -1
    for index, first in enumerate(readings):
        paid_until = first.last + LASTS if len(first.digits) >= _WHOLE_CARD else paid_until
        if (
            (first.first > paid_until or len(first.digits) % 4 == 0)
            and _CODE_LENGTH <= len(first.digits) < _CARD_LENGTH
            and first.digits[0] in "23456"
        ):
            parts = [first]
            for later in readings[index + 1 : index + 8]:
                if later.first - parts[-1].last > LASTS:
                    break
                if len(later.digits) >= _WHOLE_CARD - 1:  # that is the card, so these were other numbers
                    parts = [] if len(parts) <= _MOST_OTHERS else parts
                    break
                parts += [later] * (later.speaker == first.speaker and len(later.digits) > 1)
            if sum(len(part.digits) for part in parts) >= _WHOLE_CARD:
                yield from parts


def _pieces(digits: str, size: int) -> Iterator[str]:
    return (digits[start : start + size] for start in range(len(digits) - size + 1))


def _is_valid_card(digits: str) -> bool:
    return len(digits) in range(13, 20) and digits[0] in "23456" and passes_luhn(digits)


def _could_be_card(digits: str) -> bool:
    """Misheard, or with an "oh" before it or its expiry date after."""
    by_length = len(digits) in range(_WHOLE_CARD, 20) and bool(set(digits[:2]) & set("23456"))
    return by_length or any(_is_valid_card(digits[start:][:size]) for start in (0, 1) for size in (13, 15, 16))
