"""Whether a speaker opens by introducing themself or their company."""

from collections.abc import Iterator, Sequence

from callreview.analysis.introductions import introductions, mentions
from callreview.core.analysis import Greeting
from callreview.core.conversation import Conversation, Role, Turn
from callreview.core.spans import Span
from callreview.core.text import Tokens, phrases
from callreview.engines.odds import log_odds, probability
from callreview.settings import Settings

# The vote, in log-odds, from a logistic regression on `openings-dev`.
_FOR_A_PATTERN, _FOR_THE_READER, _FOR_THE_SPOTTER = 1.5, 0.68, 0.18
_SPOTTER_EVEN = -7.5  # its own threshold, from which it decides alone, is far stricter
_CHAT_MESSAGES = 3
_CUT_IN = 0.3
_SALUTATION = phrases(
    r"hello|hi|hiya|hey|morning|afternoon|evening|welcome|for (?:calling|holding|waiting)",
    r"is (?:this|that)|speak\w* (?:to|with)",
    r"(?:how|what) (?:can|may) (?:i|we)|(?:can|may) i help|i'm calling|i am calling",
)
_ASKS_WHAT_FOR = phrases(
    r"what do you (?:want|need)|what(?:'s| is) (?:it|the problem)|i(?:'d| would) like|i (?:want|need)|who(?:'s| is)"
)


def find_greeting(
    conversation: Conversation, roles: Sequence[Role], holds: Sequence[Span], settings: Settings
) -> tuple[Greeting, float]:
    """The first agent's greeting, and how likely it is that there is one. Patterns, the reader and the spotter vote."""
    turns = [turn for turn in conversation.turns if roles[turn.speaker] == "agent"]
    if not turns:
        return Greeting(), 0.0
    said = list(_opening(turns, holds, settings.greeting.within))
    tokens = Tokens([turn.text.split()[index] for turn, index in said])
    taught = min(mentions(tokens, settings.words.greeting), default=None)
    if taught is not None:
        return _found_at(said, taught), 1.0
    if not conversation.english:
        return Greeting(), 0.0
    matched = min(introductions(tokens), default=None)
    starts = {(id(turn), index): place for place, (turn, index) in enumerate(said)}
    readings = [
        (remark.introduces, place)
        for remark in conversation.remarks
        if remark.introduces is not None
        and (place := starts.get((id(conversation.turns[remark.turn]), remark.first))) is not None
    ]
    read, sentence = max(readings, default=(0.5, None))
    spotted = max(conversation.speakers[turns[0].speaker].opening, key=lambda window: window.score, default=None)
    vote = _FOR_A_PATTERN * (matched is not None) + _FOR_THE_READER * log_odds(read)
    vote += _FOR_THE_SPOTTER * (log_odds(spotted.score) - _SPOTTER_EVEN) if spotted else 0.0
    score = float(probability(vote)) if readings or spotted else float(matched is not None)
    first = matched if matched is not None else sentence if read > 0.5 or not spotted else None
    if score > 0.5 and first is not None:
        return _found_at(said, first), score
    if spotted and (score > 0.5 or spotted.score >= settings.greeting.spotter):
        return Greeting(True, *spotted.span), max(score, spotted.score)
    return Greeting(None if _starts_midway(conversation, roles) else False), score


def _found_at(said: Sequence[tuple[Turn, int]], first: int) -> Greeting:
    turn, _ = said[first]
    within = [index for owner, index in said if owner is turn]
    return Greeting(True, *turn.times(within[0], within[-1]))


def _opening(turns: Sequence[Turn], holds: Sequence[Span], within: float) -> Iterator[tuple[Turn, int]]:
    if not turns[0].words:
        yield from (
            (turn, index) for turn in turns[:_CHAT_MESSAGES] for index in range(min(80, len(turn.text.split())))
        )
        return
    deadline = turns[0].words[0].start + within
    for hold in holds:  # "Please hold" does not use up the agent's time
        if turns[0].words[0].start < hold.start < deadline:
            deadline += hold.length
    for turn in turns:
        yield from ((turn, index) for index, word in enumerate(turn.words) if word.start < deadline)


def _starts_midway(conversation: Conversation, roles: Sequence[Role]) -> bool:
    """Nobody says hello, and the recording cuts in on someone or begins with an answer."""
    first = conversation.turns[0]
    if not first.words or roles[first.speaker] == "other":
        return False
    tokens = Tokens(" ".join(turn.text for turn in conversation.turns[:2]).split()[:40])
    return not tokens.has(_SALUTATION) and (first.words[0].start < _CUT_IN or not tokens.has(_ASKS_WHAT_FOR))
