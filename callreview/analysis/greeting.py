"""Whether a speaker opens by introducing themself or their company.

The words around a name decide, not the name, so a misheard one still counts.
"""

from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz

from callreview.core.analysis import Greeting
from callreview.core.conversation import Turn
from callreview.core.text import Tokens, phrases, plain
from callreview.settings import Greeting as GreetingSettings

_CHAT_MESSAGES = 3
_ALIKE = 80  # per cent, for a misheard name

# Whatever follows these is a name.
_NAME_FOLLOWS = phrases(
    r"my name(?: is|'s)?|(?:the )?name's|you(?:'ve| have) (?:reached|called)|you(?:'re| are) through to"
)
# What follows these is a name only if it looks like one.
_NAME_MAY_FOLLOW = phrases(
    r"this is|it's|it is|i'm|i am|you(?:'re| are) (?:speaking|talking|chatting) (?:to|with)",
    r"(?:thanks?|thank you)(?: \S+){0,2} for (?:calling|contacting|choosing|phoning|ringing|reaching out to)",
    r"welcome to|(?:calling|ringing|phoning)(?: you)?(?: back)? (?:from|on behalf of|with)|(?:i'm|i am) (?:with|from)",
)
_NAME_PRECEDES = phrases(r"speaking(?! to| with| of| about)|here(?! is| are| you| we| it)|calling from")
_COMPANY_WORD = phrases(
    r"bank|insurance|airlines?|airways|hotels?|motors|services?|support|telecom|energy|clinic|surgery|pharmacy|books",
    r"company|limited|ltd|inc|help ?desk|department|repairs?|rentals?|travel|mobile|store|centre|center|office",
)
_LINKS = frozenset({"from", "with", "at", "speaking", "here", "calling", "how", "and", "what"})
_FILLERS = frozenset({"the", "uh", "um", "er", "your"})
_NOT_NAMES = frozenset(
    """a an about afraid again all and back because but calling can correct done fine for from glad going good great
    happy have he hello here hey hi how i i'll i'm i've if in is it just looking me mister miss mr mrs ms ma'am madam
    my no not now oh ok okay on one only over please really regarding right ready she sir so sorry still sure thank
    that the there this to today unable us very we well what who why with yeah yes you your morning afternoon evening
    am are be been was monday tuesday wednesday thursday friday saturday sunday""".split()  # noqa: SIM905
)


def find_greeting(turns: Sequence[Turn], settings: GreetingSettings) -> Greeting:
    """`turns` are one speaker's, in English."""
    if not turns:
        return Greeting()
    said = list(_opening(turns, settings.within))
    tokens = Tokens([turn.text.split()[index] for turn, index in said])
    first = min(_introductions(tokens, settings.names), default=None)
    if first is None:
        return Greeting(found=False)
    turn, _ = said[first]
    within = [index for owner, index in said if owner is turn]
    return Greeting(True, *turn.times(within[0], within[-1]))


def _opening(turns: Sequence[Turn], within: float) -> Iterator[tuple[Turn, int]]:
    if not turns[0].words:
        yield from (
            (turn, index) for turn in turns[:_CHAT_MESSAGES] for index in range(min(80, len(turn.text.split())))
        )
        return
    deadline = turns[0].words[0].start + within
    for turn in turns:
        yield from ((turn, index) for index, word in enumerate(turn.words) if word.start < deadline)


def _introductions(tokens: Tokens, names: Sequence[str]) -> Iterator[int]:
    count = len(tokens.plain)
    yield from (first for first, last in tokens.find(_NAME_FOLLOWS) if last + 1 < count)
    for first, last in tokens.find(_NAME_MAY_FOLLOW):
        name = next((index for index in range(last + 1, count) if tokens.plain[index] not in _FILLERS), None)
        if name is not None and tokens.written[last][-1] not in ".?!" and _is_name(tokens, name, last - first > 1):
            yield first
    for first, _ in tokens.find(_NAME_PRECEDES):
        if first and _could_be_name(tokens, first - 1) and _is_capitalised(tokens, first - 1):
            yield first - 1
    for first, _ in tokens.find(_COMPANY_WORD):
        # "Good morning, Maple Bank": before anything has been asked, so it is not the customer's own bank.
        opening = 0 < first <= 6 and _could_be_name(tokens, first - 1)
        if opening and _is_capitalised(tokens, first - 1) and (first > 1 or _is_capitalised(tokens, first)):
            yield first - 1
    for known in names:
        yield from _mentions(tokens, known)


def _could_be_name(tokens: Tokens, index: int) -> bool:
    return tokens.plain[index] not in _NOT_NAMES and tokens.plain[index][:1].isalpha()


def _is_capitalised(tokens: Tokens, index: int) -> bool:
    """Also where the text has no capitals to go by."""
    return tokens.written[index][0].isupper() or not any(token[0].isupper() for token in tokens.written)


def _is_name(tokens: Tokens, index: int, expected: bool) -> bool:
    if not _could_be_name(tokens, index):
        return False
    following = tokens.plain[index + 1 : index + 5]
    company = any(_COMPANY_WORD.fullmatch(token) for token in [tokens.plain[index], *following])
    linked = bool(following) and following[0] in _LINKS and not tokens.plain[index].endswith(("ing", "ed"))
    return expected or tokens.written[index][0].isupper() or company or (linked and _is_capitalised(tokens, index))


def _mentions(tokens: Tokens, name: str) -> Iterator[int]:
    parts = [plain(part) for part in name.split()]
    for first in range(len(tokens.plain)):
        heard = ("".join(tokens.plain[first : first + size]) for size in range(1, len(parts) + 2))
        if parts and any(fuzz.ratio(text, "".join(parts)) >= _ALIKE for text in heard):
            yield first
