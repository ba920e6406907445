"""Speech that came back empty, far too thin or in another language is heard again, with other boundaries."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import mean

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
_TOO_LITTLE_CONTEXT = 4.0  # seconds of speech on a channel
_SURE = 0.7
_LEAD_WORDS, _LONGEST_LEAD = 7, 3.5


def hear_again(listener: Listener) -> None:
    scripts = Counter(own for words in listener.words for word in words if (own := script(word.text)))
    usual = scripts.most_common(1)[0][0] if scripts else None
    lead = _lead(listener, usual)
    retries: list[tuple[Chunk, list[Span], list[Span]]] = []
    for channel, (activity, words) in enumerate(zip(listener.activities, listener.words, strict=True)):
        misheard = list(_misheard(activity, words, usual)) if lead and not listener.hints.language else []
        unheard = list(_unheard(activity, words))
        retries += [(chunk, unheard, misheard) for chunk in small_chunks(channel, activity, [*unheard, *misheard])]
    hints = listener.hints._replace(script=usual)
    answers = listener.pool.map(lambda retry: listener.hear_after(lead, retry[0], hints), retries)
    for (chunk, unheard, misheard), words in zip(retries, answers, strict=True):
        kept = listener.words[chunk.channel]
        for span in (span for span in misheard if touching(chunk.parts, span)):
            anew, before = (_within(each, span.padded(_REACH / 2)) for each in (words, kept))
            sure = [word for word in before if word.confidence >= _SURE and script(word.text) in (None, usual)]
            kept = [word for word in kept if word not in before] + (anew or sure)
        for span in (span for span in unheard if not touching(misheard, span)):
            # Asked twice, the recogniser will put a word to a cough.
            if (anew := _within(words, span.padded(_REACH / 2))) and mean(word.confidence for word in anew) >= _SURE:
                kept = kept + anew
        listener.words[chunk.channel] = sorted(set(kept), key=lambda word: word.span)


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


def _within(words: Sequence[Word], span: Span) -> list[Word]:
    return [word for word in words if span.start <= word.span.middle < span.end]
