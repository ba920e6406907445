"""What card data looks like, as digits."""

import re

from callreview.analysis.masking.numbers import passes_luhn

CARD_LENGTH, WHOLE_CARD = 12, 14  # cards have 13 to 19 digits, and the recogniser drops one now and then
CODE_LENGTH = 4
EXPIRY_AND_CODE = re.compile(r"(?:0?[1-9]|1[0-2])(?:20)?[2-4]\d(?:\d{3,4})?|\d{3,4}(?:0[1-9]|1[0-2])(?:20)?[2-4]\d")


def is_valid_card(digits: str) -> bool:
    return len(digits) in range(13, 20) and digits[0] in "23456" and passes_luhn(digits)


def could_be_card(digits: str) -> bool:
    """Misheard, or with an "oh" before it or its expiry date after."""
    by_length = len(digits) in range(WHOLE_CARD, 20) and bool(set(digits[:2]) & set("23456"))
    return by_length or any(is_valid_card(digits[start:][:size]) for start in (0, 1) for size in (13, 15, 16))
