"""Numbers in what was said or typed: figures, number words, "double four", "oh"."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from callreview.core.text import plain

# Those of the recogniser's languages that num2words can spell.
_LANGUAGES = (
    "cs",
    "da",
    "de",
    "es",
    "fi",
    "fr",
    "hu",
    "it",
    "lt",
    "lv",
    "nl",
    "pl",
    "pt",
    "ro",
    "ru",
    "sk",
    "sl",
    "sv",
    "uk",
)
_ZEROS = {"oh", "o", "nought", "naught", "nil"}
_REPEATS = {"double": 2, "triple": 3, "treble": 3}
_PARTS = re.compile(r"[\W_]+")


class Number(NamedTuple):
    """Neighbouring tokens that spell digits."""

    first: int
    last: int
    digits: str


@cache
def number_words(english: bool) -> dict[str, str]:
    """Each word's digits. Outside English, every language's words count: the recogniser may mix them."""
    from num2words import num2words

    table = {}
    for language in ("en",) if english else (*_LANGUAGES, "en"):
        for value in (*range(100), *range(100, 1001, 100)):
            table[plain(num2words(value, lang=language))] = str(value)
    words = {word: digits for word, digits in table.items() if " " not in word}
    words |= {
        f"{word}{ending}": digits
        for word, digits in words.items()
        if len(digits) == 1
        for ending in ("s", "es")
        if english
    }
    return words | {"hundred": "00", "thousand": "000"}


def is_numeric(token: str, english: bool) -> bool:
    token = plain(token)
    return _digits(token, number_words(english)) is not None or token in _REPEATS or token in _ZEROS


def find_numbers(tokens: Sequence[str], english: bool) -> Iterator[Number]:
    """`tokens` are plain."""
    index = 0
    while index < len(tokens):
        end = index
        while end < len(tokens) and (is_numeric(tokens[end], english) or _joins_hundreds(tokens, end, english)):
            end += 1
        group = tokens[index:end]
        # "Oh" and "double" are numbers only beside other numbers.
        if len(group) > 2 or any(_digits(token, number_words(english)) for token in group):
            yield Number(index, end - 1, _spell(group, number_words(english)))
        index = max(end, index + 1)


def passes_luhn(digits: str) -> bool:
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(value - 9 if value > 9 else value for value in doubled) % 10 == 0


def _joins_hundreds(tokens: Sequence[str], index: int, english: bool) -> bool:
    inside = 0 < index < len(tokens) - 1 and tokens[index] == "and"
    return inside and tokens[index - 1] in ("hundred", "thousand") and is_numeric(tokens[index + 1], english)


def _digits(token: str, words: dict[str, str]) -> str | None:
    if figures := "".join(str(int(character)) for character in token if character.isdecimal()):
        return figures
    if token in words:
        return words[token]
    parts = _PARTS.split(token)  # "four-four-two"
    if len(parts) > 1 and any(part in words for part in parts):
        return (
            _spell(parts, words) if all(part in words or part in _ZEROS or part in _REPEATS for part in parts) else None
        )
    return None


def _spell(tokens: Sequence[str], words: dict[str, str]) -> str:
    spelled, times, room = "", 1, 0
    for token in tokens:
        if token in _REPEATS:
            times = _REPEATS[token]
        elif digits := "0" if token in _ZEROS else _digits(token, words):
            # "Twenty nine" and "a hundred and five" fill the zeros that the word before left.
            if token in words and len(digits) <= room and digits[0] != "0" and times == 1:
                spelled = spelled[: -len(digits)]
            spelled += digits * times
            room = len(digits) - len(digits.rstrip("0")) if token in words and len(digits) > 1 and digits != "10" else 0
            times = 1
    return spelled
