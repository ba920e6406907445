"""A team's vocabulary, favoured in decoding.

Where the words heard resemble a term, both are scored against the same frames, and the term gets a head start.
Boosting its tokens in the greedy search instead would commit to the term on its first syllable.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz import fuzz, process

from callreview.audio.recording import Floats
from callreview.engines.transducer import WORD_START, Token, Transducer

_ALIKE = 62  # per cent of the letters
_MOST_WORDS, _MOST_TRIES = 6, 12
_HEAD_START, _MOST_HEAD_START = 0.6, 8.0  # log-probability: for each letter, and in all


def favour(words: list[list[Token]], terms: Sequence[str], encoded: Floats, decoder: Transducer) -> list[list[Token]]:
    """`words` holds each word's tokens."""
    chosen: dict[int, tuple[int, str]] = {}
    taken: set[int] = set()
    scored = [
        (_lead(words[first:end], term, encoded, decoder), first, end, term) for first, end, term in _alike(words, terms)
    ]
    for lead, first, end, term in sorted(scored, reverse=True):
        if lead > 0 and taken.isdisjoint(range(first, end)):
            taken.update(range(first, end))
            chosen[first] = end, term
    favoured: list[list[Token]] = []
    for index, word in enumerate(words):
        if index in chosen:
            favoured += _respelled(words[index : chosen[index][0]], chosen[index][1])
        elif index not in taken:
            favoured.append(word)
    return favoured


def _alike(words: Sequence[list[Token]], terms: Sequence[str]) -> list[tuple[int, int, str]]:
    heard = [_letters("".join(token.piece for token in word)) for word in words]
    runs = [(first, end) for first in range(len(words)) for end in range(first + 1, len(words) + 1)[:_MOST_WORDS]]
    spelled = list(map(_letters, terms))
    likeness = process.cdist(
        ["".join(heard[first:end]) for first, end in runs], spelled, scorer=fuzz.ratio, score_cutoff=_ALIKE
    )
    found: list[tuple[int, int, str]] = []
    for run, term in sorted(np.argwhere(likeness).tolist(), key=lambda pair: -likeness[*pair]):
        first, end = runs[run]
        # Of the runs around one place, only the likest; and "Harper Valley's" is not misheard.
        rival = any(other == terms[term] and first < until and start < end for start, until, other in found)
        if not rival:
            found.append((first, end, terms[term]))
    whole = [(first, end, term) for first, end, term in found if "".join(heard[first:end]) != f"{_letters(term)}s"]
    return whole[:_MOST_TRIES]


def _lead(words: Sequence[list[Token]], term: str, encoded: Floats, decoder: Transducer) -> float:
    """By how much the term beats what was heard."""
    heard = _sounded(words)
    frames = encoded[heard[0].frame : heard[-1].frame + heard[-1].frames]
    spellings = {term, term.title(), term.lower()}
    as_term = max(decoder.score(decoder.spell(spelling), frames, heard[0].before) for spelling in spellings)
    as_heard = decoder.score([token.number for token in heard], frames, heard[0].before)
    return as_term - as_heard + min(_MOST_HEAD_START, _HEAD_START * len(_letters(term)))


def _respelled(words: Sequence[list[Token]], term: str) -> Iterator[list[Token]]:
    """The term's words share the time evenly, and the last keeps the punctuation."""
    heard, parts = _sounded(words), term.split()
    edges = np.linspace(heard[0].frame, heard[-1].frame + heard[-1].frames, len(parts) + 1).astype(int).tolist()
    ending = [token for word in words for token in word][len(heard) :]
    for index, part in enumerate(parts):
        token = heard[0]._replace(piece=WORD_START + part, frame=edges[index], frames=edges[index + 1] - edges[index])
        yield [token, *(ending if index == len(parts) - 1 else ())]


def _sounded(words: Sequence[list[Token]]) -> list[Token]:
    """Without the punctuation at the end."""
    tokens = [token for word in words for token in word]
    return tokens[: 1 + max(index for index, token in enumerate(tokens) if _letters(token.piece))]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()
