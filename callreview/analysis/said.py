"""Each side's words as one searchable text, and where a query's terms stand in them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

from callreview.core.conversation import Conversation, Role
from callreview.core.query import Query, Term, searchable
from callreview.core.spans import Seconds, Span

ROLES: tuple[Role, ...] = ("agent", "customer", "other")

_AROUND = 5  # tokens shown either side of a hit


class Hit(NamedTuple):
    role: Role
    start: Seconds | None
    end: Seconds | None
    message: int | None
    anchor: Span
    text: str  # with the words around it


class Said:
    """One side's. `text` is UTF-8, in which SQL finds an offset at once, with a space either side of each word."""

    def __init__(self, conversation: Conversation, roles: Sequence[Role], role: Role) -> None:
        self._conversation, self._role = conversation, role
        self._offsets: list[int] = []  # of the space before each token
        self._tokens: list[tuple[int, int]] = []  # its turn, and its place there
        self._times: list[Seconds] = []
        pieces, length, time = [], 0, 0.0
        for number, turn in enumerate(conversation.turns):
            for index, token in enumerate(turn.text.split()) if roles[turn.speaker] == role else ():
                if piece := (token.lower() if token.isascii() and token.isalnum() else searchable(token)).encode():
                    time = max(time, turn.times(index, index)[0] or 0.0)
                    self._offsets.append(length)
                    self._tokens.append((number, index))
                    self._times.append(time)
                    pieces.append(piece)
                    length += len(piece) + 1
        self.text = b" %s " % b" ".join(pieces)

    def offset_at(self, second: int) -> int:
        """Where the words begin that start at that second or later."""
        index = bisect_left(self._times, second)
        return self._offsets[index] if index < len(self._offsets) else len(self.text) - 1

    def hits(self, phrase: bytes, query: Query) -> Iterator[Hit]:
        """A conversation without times is all within any window."""
        end = call_seconds(self._conversation)
        until = self.offset_at(query.first) if query.first and end else len(self.text)
        at = (self.offset_at(end - query.last) if query.last and end else 0) - 1
        while 0 <= (at := self.text.find(b" %s " % phrase, at + 1)) < until:
            first, last = (self._tokens[bisect_right(self._offsets, each) - 1] for each in (at, at + len(phrase)))
            yield self._hit(first, last)

    def _hit(self, first: tuple[int, int], last: tuple[int, int]) -> Hit:
        conversation = self._conversation
        turn, (number, index) = conversation.turns[first[0]], first
        anchor = Span(conversation.anchors(number)[index].start, conversation.anchors(last[0])[last[1]].end)
        tokens = turn.text.split()
        shown = tokens[max(0, index - _AROUND) : (last[1] if last[0] == number else len(tokens)) + 1 + _AROUND]
        return Hit(self._role, *conversation.place(anchor), anchor, " ".join(shown))


def call_seconds(conversation: Conversation) -> int:
    return ceil(conversation.duration or 0)


class Searcher:
    def __init__(self, conversation: Conversation, roles: Sequence[Role]) -> None:
        self.sides = {role: Said(conversation, roles, role) for role in ROLES}

    def find(self, query: Query) -> list[Hit] | None:
        """In the order said. None if the terms do not hold; no hits if they hold by what was never said."""
        found: list[Hit] = []
        for term in query.terms:
            hits = list(self._hits(term, query))
            if bool(hits) == term.never:
                return None
            found += hits
        return sorted(set(found), key=lambda hit: hit.anchor)

    def _hits(self, term: Term, query: Query) -> Iterator[Hit]:
        for role in [term.role] if term.role else ROLES:
            for phrase in term.phrases:
                yield from self.sides[role].hits(phrase.encode(), query)
