"""Which of a payment call's numbers are left in its transcript."""

from typing import NamedTuple

from callreview.analysis.masking.numbers import find_numbers
from callreview.core.text import Tokens


class Survival(NamedTuple):
    leaked: list[str]  # runs of four card digits, and whole security codes
    kept: list[bool]


def surviving(turns, secret, keep):
    digits = "".join(each.digits for turn in turns for each in find_numbers(Tokens(turn.text.split()).plain, "en"))
    kept = [number in digits for number in keep]
    for number in keep:  # an order number may share digits with the card
        digits = digits.replace(number, " ")
    runs = {number[start : start + 4] for number in secret for start in range(max(1, len(number) - 3))}
    return Survival(sorted(run for run in runs if run in digits), kept)
