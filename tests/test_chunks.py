import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from callreview.analysis.chunks import LONGEST_CHUNK, plan_chunks
from callreview.analysis.regions import Activity
from callreview.core.conversation import Word
from callreview.core.spans import Span, intersect, merge, total
from callreview.engines.speech import SPEECH_FRAME_RATE

LEVELS = np.random.default_rng(0).uniform(-30, -20, int(700 * SPEECH_FRAME_RATE))
regions = st.lists(st.builds(lambda start, length: Span(start, start + length), st.floats(0, 500), st.floats(0.1, 100)))


@given(regions, regions)
def test_chunks_hold_all_speech_once_and_fit_the_encoder(left, right):
    chunks = plan_chunks([Activity(merge(side), LEVELS, 1.0) for side in (left, right)])
    assert all(chunk.length <= LONGEST_CHUNK + 1e-6 for chunk in chunks)
    assert all(
        sum(len(range(10**6)[part.indices(12.5)]) for part in chunk.parts) == round(chunk.length * 12.5)
        for chunk in chunks
    )
    for channel, side in enumerate((left, right)):
        parts = [part for chunk in chunks if chunk.channel == channel for part in chunk.parts]
        assert total(intersect(parts, side)) == pytest.approx(total(side))
        assert total(parts) == pytest.approx(sum(part.length for part in parts))


def test_endless_speech_is_cut_where_it_is_quietest():
    levels = LEVELS.copy()
    levels[Span(21, 21.3).indices(SPEECH_FRAME_RATE)] = -60
    assert 21 <= plan_chunks([Activity([Span(0, 45)], levels, 1.0)])[0].parts[0].end <= 21.3


def test_a_word_goes_back_to_its_time_in_the_call():
    (chunk,) = plan_chunks([Activity([Span(10, 12), Span(50, 52)], LEVELS, 1.0)])
    second = chunk.joined[1].start + 50 - chunk.parts[1].start
    assert chunk.placed([Word("yes", second + 1, second + 1.5)], 60) == [Word("yes", 51, 51.5)]

    join = chunk.joined[1].start
    _, early = chunk.placed([Word("Done.", join - 0.6, join - 0.3), Word("Is", join - 0.16, join - 0.08)], 60)
    assert early.start == pytest.approx(chunk.parts[1].start)
