"""Words grouped into the turns that a transcript shows."""

from bisect import bisect_left
from collections.abc import Sequence

from callreview.core.conversation import Turn, Word

_LONG_PAUSE = 2.0
_SHORT_PAUSE = 0.5
_LONG_TURN, _LONGEST_TURN = 15.0, 30.0


def build_turns(words_by_speaker: Sequence[Sequence[Word]]) -> list[Turn]:
    turns = []
    for speaker, words in enumerate(words_by_speaker):
        others = sorted(word.start for other, said in enumerate(words_by_speaker) if other != speaker for word in said)
        current: list[Word] = []
        for word in words:
            if current and _ends_turn(current, word, others):
                turns.append(Turn.spoken(speaker, tuple(current)))
                current = []
            current.append(word)
        if current:
            turns.append(Turn.spoken(speaker, tuple(current)))
    return sorted(turns, key=lambda turn: turn.words[0].start)


def _ends_turn(turn: Sequence[Word], following: Word, others: Sequence[float]) -> bool:
    last = turn[-1]
    pause, length = following.start - last.end, last.end - turn[0].start
    answered = bisect_left(others, following.start) > bisect_left(others, last.start)
    return (
        pause >= _LONG_PAUSE
        or (answered and (pause >= _SHORT_PAUSE or last.ends_sentence))
        or length >= (_LONG_TURN if last.ends_sentence else _LONGEST_TURN)
    )
