"""The words for numbers in each language, from Unicode's spelling rules."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from unicode_rbnf import RbnfEngine

from callreview.core.text import plain

PARAKEET_LANGUAGES = tuple("bg cs da de el es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk".split())  # noqa: SIM905
ZEROS = frozenset({"oh", "o", "nought", "naught", "nil"})
REPEATS = {"double": 2, "triple": 3, "treble": 3}
FOREIGN_REPEATS = {"doppel": 2, "dubbel": 2, "doble": 2, "doppio": 2, "duplo": 2, "tupla": 2, "dobbelt": 2}
SOUNDALIKES = {
    word: str(digit)
    for digit, words in enumerate(
        ["nort north not knot", "won", "to too", "tree free", "for fore", "fine", "sex sick", "", "ate", "nein"]
    )
    for word in words.split()
}

_ROUND = (*range(100, 1000, 100), *range(1000, 10_000, 1000))
_SPOKEN_ONLY = {"zwo": "2", "meia": "6"}  # said on the telephone, and in no spelling rule
_COVERED = 0.8  # of a compound's letters: the rest join its parts, or are changed where they meet
_SHORTEST_COMPOUND = 7  # letters, in an alphabet: shorter ordinary words fall apart into other languages' numbers


class Numerals:
    def __init__(self, words: dict[str, str], compounds: bool = False) -> None:
        self.words = words
        parts = sorted((word for word in words if len(word) > 2 or _runs_together(word)), key=len, reverse=True)
        self._part = re.compile("|".join(map(re.escape, parts))) if compounds else None

    def parts(self, token: str) -> list[str]:
        """The number words that a token is made of, as in "four-four-two" and "viertausendelf"; or none."""
        parts = [part for part in re.split(r"[-,./]+", token) if part]
        if len(parts) > 1 and any(part in self.words for part in parts):
            known = [part for part in parts if part in self.words or part in ZEROS or part in REPEATS]
            return known if len(known) >= len(parts) - (len(parts) > 2) else []
        if self._part and (len(token) >= _SHORTEST_COMPOUND or _runs_together(token)):
            found = self._part.findall(token)
            if sum(map(len, found)) >= _COVERED * len(token) and (len(found) > 1 or _runs_together(token)):
                return found
        return []


@cache
def numerals(language: str | None) -> Numerals:
    """Outside English, every one of Parakeet's languages counts, since it may mix them."""
    english = _spellings(["en"], range(100)) | {"hundred": "100", "thousand": "1000"}
    if language == "en":
        plurals = {f"{word}{end}": digit for word, digit in english.items() if len(digit) == 1 for end in ("s", "es")}
        return Numerals(plurals | english)
    own = [language] if language in RbnfEngine.get_supported_languages() else []
    return Numerals(_SPOKEN_ONLY | _spellings([*PARAKEET_LANGUAGES, *own], (*range(100), *_ROUND)) | english, True)


@cache
def foreign_digits() -> dict[str, str]:
    return _SPOKEN_ONLY | _spellings(PARAKEET_LANGUAGES, range(10))


def figures(token: str) -> str:
    """Its digits, in any writing system."""
    values = (
        unicodedata.numeric(character, 10) for character in token if not character.isascii() or character.isdigit()
    )
    return "".join(str(int(value)) for value in values if value in range(10))


def _runs_together(word: str) -> bool:
    """Scripts from Hebrew on join small words to the next, or write no spaces."""
    return word[:1] >= "\N{HEBREW LETTER ALEF}"


def _spellings(languages: Iterable[str], values: Iterable[int]) -> dict[str, str]:
    """In every gender and case."""
    table: dict[str, str] = {}
    for engine in map(_engine, languages):
        for value in values:
            for spelling in engine.format_number(value).text_by_ruleset.values():
                words = plain(spelling).split()
                if len(words) == 1:
                    table[words[0]] = str(value)
                elif value >= 100:  # "četiri tisuće": the last word is the thousand's plural
                    table.setdefault(words[-1], "1000" if value >= 1000 else "100")
                    table.setdefault(words[0], str(value)[0])
    return table


_engine = cache(RbnfEngine.for_language)
