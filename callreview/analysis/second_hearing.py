"""Speech that came back empty, far too thin or in another language is heard again, with other boundaries."""

from bisect import insort
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

import numpy as np

from callreview.analysis.chunks import Chunk, small_chunks
from callreview.analysis.listening import Listener
from callreview.analysis.regions import Activity
from callreview.core.conversation import Word
from callreview.core.spans import Span, clip, gaps, merge, total, touching
from callreview.core.text import script

_REACH = 0.35  # of a word's time
_EMPTY_REGION, _WORDLESS = 0.3, 1.2  # the shortest whole region, and stretch within one, that should hold a word
_FAINT_DB = 10.0
_TOO_LITTLE_CONTEXT = 2.0  # seconds of speech on a channel
_SURE = 0.7
_LEAD_WORDS, _LONGEST_LEAD = 7, 3.5


def hear_again(listener: Listener) -> None:
    said = [word for words in listener.words for word in words]
    scripts = Counter(filter(None, (script(word.text) for word in said)))
    usual = scripts.most_common(1)[0][0] if scripts else None
    # A call whose sure words have no accents, as in English, has none in a lone unsure one either.
    accents = any(not word.text.isascii() for word in said if word.confidence >= _SURE)

    def is_foreign(word: Word) -> bool:
        return script(word.text) not in (None, usual, "LATIN") or not (accents or word.text.isascii())

    sides = list(zip(listener.activities, listener.words, strict=True))
    if not listener.hints.language and (lead := _lead(listener, usual)):
        for channel, span, anew in _retry(listener, [list(_misheard(*side, usual)) for side in sides], lead, usual):
            before = _within(listener.words[channel], span)
            if any(map(is_foreign, before)) or _sureness(anew) > _sureness(before):
                _replace(listener.words[channel], before if anew else filter(is_foreign, before), anew)
    for channel, _, anew in _retry(listener, [list(_unheard(*side)) for side in sides], None, usual):
        # Asked twice, the recogniser will put a word to a cough.
        if anew and _sureness(anew) >= _SURE * len(anew) and not (said and any(map(is_foreign, anew))):
            _replace(listener.words[channel], (), anew)


def _retry(
    listener: Listener, spans: Sequence[Sequence[Span]], lead: Chunk | None, usual: str | None
) -> list[tuple[int, Span, list[Word]]]:
    """What is heard now in each of each channel's spans."""
    chunks = [
        each for channel, own in enumerate(spans) for each in small_chunks(channel, listener.activities[channel], own)
    ]
    hints = listener.hints._replace(script=usual)
    heard: list[list[Word]] = [[] for _ in spans]
    for chunk, words in zip(
        chunks, listener.pool.map(lambda each: listener.hear_after(lead, each, hints), chunks), strict=True
    ):
        heard[chunk.channel] += words
    widened = (
        (channel, span) for channel, own in enumerate(spans) for span in merge(each.padded(_REACH / 2) for each in own)
    )
    return [(channel, span, _within(heard[channel], span)) for channel, span in widened]


def _replace(words: list[Word], old: Iterable[Word], new: Sequence[Word]) -> None:
    for word in list(old):
        words.remove(word)
    for word in new:
        insort(words, word, key=attrgetter("start"))


def _unheard(activity: Activity, words: Sequence[Word]) -> Iterator[Span]:
    if not activity.regions:
        return
    said = merge(word.span.padded(_REACH) for word in words)
    usual = np.percentile(activity.levels_in(activity.regions), 90)
    for region in activity.regions:
        near = touching(said, region)
        empty = total(clip(near, region)) < _REACH
        for gap in gaps(near, region):
            if gap.length >= (_EMPTY_REGION if empty else _WORDLESS) and (
                activity.levels_in([gap]).max() > usual - _FAINT_DB
            ):
                yield gap


def _misheard(activity: Activity, words: Sequence[Word], usual: str | None) -> Iterator[Span]:
    """Parakeet is not told the language, and guesses it anew where it has little to go on."""
    if total(activity.regions) < _TOO_LITTLE_CONTEXT:
        yield from activity.regions
    else:
        # Brand names keep their Latin letters in any language.
        foreign = merge(word.span for word in words if script(word.text) not in (None, usual, "LATIN"))
        yield from (region for region in activity.regions if touching(foreign, region))


def _lead(listener: Listener, usual: str | None) -> Chunk | None:
    """The end of a sentence that was heard clearly."""
    clearest, best = None, 0.0
    for channel, words in enumerate(listener.words):
        for last in (index for index, word in enumerate(words) if word.ends_sentence and index >= _LEAD_WORDS - 1):
            run = words[last + 1 - _LEAD_WORDS : last + 1]
            span, sureness = Span(run[0].start, run[-1].end), sum(word.confidence for word in run)
            if sureness > best and span.length <= _LONGEST_LEAD and all(script(word.text) == usual for word in run):
                clearest, best = (channel, span), sureness
    return small_chunks(clearest[0], listener.activities[clearest[0]], clearest[1:])[0] if clearest else None


def _sureness(words: Sequence[Word]) -> float:
    return sum(word.confidence for word in words)


def _within(words: Sequence[Word], span: Span) -> list[Word]:
    return [word for word in words if span.start <= word.span.middle < span.end]
