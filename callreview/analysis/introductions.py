"""Where someone gives their own name or their company's.

The words around a name decide, not the name, so a misheard one still counts.
"""

from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz

from callreview.core.text import Tokens, ends_sentence, phrases, plain

_ALIKE = 80  # per cent, for a misheard name
_BARE_WITHIN = 7  # tokens: later than this, a name without a lead-in is something being talked about

_NAME_FOLLOWS = phrases(r"my name(?: is|'s)?|(?:the )?name's")
# After these, even a word without a capital is a name, unless it is a common one.
_NAME_EXPECTED = phrases(
    r"you(?:'ve| have) (?:reached|called)|(?:through|connected) to|(?:speaking|talking|chatting) (?:to|with)",
    r"for (?:calling|contacting|choosing|phoning|ringing|reaching out to)|welcome to|on behalf of",
    r"(?:calling|ringing|phoning)(?: you)?(?: back)? from",
)
_NAME_MAY_FOLLOW = phrases(
    r"(?:i'm|i am|calling|touch|shopping|banking|flying|staying) (?:with|from)|(?:offices?|team|desk) of",
    r"(?:advis[eo]r|agent|manager|nurse|engineer|consultant|assistant|receptionist|team)s? (?:at|with|for)",
    r"this is|it's|it is|i'm|i am|we're|we are|myself|this side|you(?:'ve| have) got|you have",
    r"you're (?:on )?with|call me",
    r"from|here at|work(?:ing)? (?:for|at|with)",
    r"back to|for (?:trying|using|visiting|holding for|waiting for|dial+ing)|represent(?:ing)?|you calling",
)
_NAME_PRECEDES = phrases(
    r"speaking(?! to| with| of| about)|here(?! is| are| you| we| it)|calling|from|with|at|again from",
    r"on (?:the line|the phone|reception|the \w+ desk)|is (?:the|my) name|this side|in (?:billing|accounts|sales)",
)
# A name after these is the customer's, or a thing's.
_SOMEONE_ELSE = phrases(
    r"mr|mrs|ms|miss|mister|dr|doctor",
    r"is (?:this|that|it)|(?:am i|who am i|are we) (?:speaking|talking|through) (?:to|with)",
    r"(?:speak|talk) (?:to|with)|(?:looking|asking) for|reach|about|regarding|your(?: new)?|have i (?:got|reached)",
)
_COMPANY_WORD = phrases(
    r"bank|insurance|airlines?|airways|hotels?|motors|services?|support|telecom|energy|clinic|surgery|pharmacy|books",
    r"company|limited|ltd|inc|repairs?|rentals?|travel|mobile|store|centre|center",
)
_FILLERS = frozenset({"the", "uh", "um", "er"})
_NOT_NAMES = frozenset(
    """
    a about account accounts afraid afternoon again all alright am an and any anyone apologies appointments are
    august back be because been before billing bookings but bye call caller calling calls can card cards care cheers
    christmas claims complaints correct could customer day dear december department desk did do doctor does done dr
    english enquiries evening february fine first for friday from front general glad go going good great happy have
    he hello help helpdesk helpline her here hey hi him hiya hold holidays how i i'd i'll i'm i've if in is it it's
    january july just let line looking ma'am madam main march may me merry miss mister monday morning mr mrs ms my
    new no not november now october of office oh ok okay on one only orders our out over please ready really
    reception regarding reservations returning right sales saturday say september service services she sir so
    somebody someone sorry speaking still sunday support sure switchboard team tech technical tell thank thanks that
    the them there this thursday to today tuesday uh um unable us very was we wednesday welcome well what what's
    when where which who why with would yeah year yep yes you your
    """.split()  # noqa: SIM905
)


def introductions(tokens: Tokens) -> Iterator[int]:
    """The first token of each."""
    count = len(tokens.plain)
    others = {last + 1 for _, last in tokens.find(_SOMEONE_ELSE)}
    yield from (first for first, last in tokens.find(_NAME_FOLLOWS) if last + 1 < count)
    for pattern in (_NAME_EXPECTED, _NAME_MAY_FOLLOW):
        for first, last in tokens.find(pattern):
            name = next((index for index in range(last + 1, count) if tokens.plain[index] not in _FILLERS), None)
            if (
                name is None
                or name in others
                or ends_sentence(tokens.written[last])
                or not _could_be_name(tokens, name)
            ):
                continue
            expected = pattern is _NAME_EXPECTED and name == last + 1
            if expected or _is_capitalised(tokens, name) or _names_a_company(tokens, name):
                yield first
    for first, last in _proper_names(tokens):
        if first not in others and _stands_alone(tokens, first, last):
            yield first


def mentions(tokens: Tokens, names: Sequence[str]) -> Iterator[int]:
    """Where one of a team's own phrases is said, more or less."""
    for parts in ([plain(part) for part in name.split()] for name in names):
        for first in range(len(tokens.plain)):
            heard = ("".join(tokens.plain[first : first + size]) for size in range(1, len(parts) + 2))
            if any(fuzz.ratio(text, "".join(parts)) >= _ALIKE for text in heard):
                yield first


def _could_be_name(tokens: Tokens, index: int) -> bool:
    return tokens.plain[index] not in _NOT_NAMES and tokens.plain[index][:1].isalpha()


def _is_capitalised(tokens: Tokens, index: int) -> bool:
    return tokens.written[index][0].isupper()


def _names_a_company(tokens: Tokens, index: int) -> bool:
    """For text without capitals: "this is harper valley bank", "it's dana from"."""
    following = tokens.plain[index + 1 : index + 4]
    linked = following[:1] in (["from"], ["speaking"], ["here"]) and not tokens.plain[index].endswith(("ing", "ed"))
    return linked or any(_COMPANY_WORD.fullmatch(token) for token in following)


def _proper_names(tokens: Tokens) -> Iterator[tuple[int, int]]:
    first = None
    for index, token in enumerate(tokens.written):
        if _is_capitalised(tokens, index) and _could_be_name(tokens, index):
            first = index if first is None else first
            if token[-1].isalnum() and index + 1 < len(tokens.written):
                continue
            yield first, index
        elif first is not None:
            yield first, index - 1
        first = None


def _stands_alone(tokens: Tokens, first: int, last: int) -> bool:
    """As in "Grace speaking", "Ibrahim from Stackhouse" and "Good morning, Maple Lantern Books"."""
    opens_clause = (
        first == 0
        or not tokens.written[first - 1][-1].isalnum()
        or tokens.plain[first - 1] in ("hi", "hello", "morning", "afternoon", "evening")
    )
    if not opens_clause or tokens.written[last].endswith("?"):
        return False
    if tokens.written[last][-1].isalnum() and any(start == last + 1 for start, _ in tokens.find(_NAME_PRECEDES)):
        return True
    company = (
        last + 1 < len(tokens.plain)
        and tokens.written[last][-1].isalnum()
        and _COMPANY_WORD.fullmatch(tokens.plain[last + 1])
    )
    return first < _BARE_WITHIN and (last > first or bool(company))
