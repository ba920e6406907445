"""Which language a text is in."""

from functools import cache
from typing import Any

from callreview.core.text import plain

# Common in English and rare in its neighbours, so "a", "in", "is", "no" and "we" are left out.
_ENGLISH = frozenset(
    """the and you your yes yeah this that that's what with have has it it's i'm my are can can't could would will not
    don't how help please thank thanks hello there they about from just know need like right sorry when which""".split()  # noqa: SIM905
)
_ENGLISH_SHARE = 0.15
_SURE = 0.9


def looks_english(text: str) -> bool:
    tokens = text.split()
    return sum(plain(token) in _ENGLISH for token in tokens) >= _ENGLISH_SHARE * len(tokens)


def identify_language(text: str) -> str | None:
    """An ISO 639-1 code; None for a text without letters."""
    if not any(character.isalpha() for character in text):
        return None
    if looks_english(text):  # most calls stop here, which saves loading the identifier
        return "en"
    language, probability = _identifier().classify(text[:4000])
    return "en" if probability < _SURE and text.isascii() else language


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
