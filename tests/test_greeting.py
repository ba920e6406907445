from dataclasses import replace

import pytest

from callreview.analysis.judge import judge
from callreview.core.conversation import Moment, Sound
from callreview.core.spans import Span
from callreview.settings import Settings, Words
from tests.builders import make_call, make_turn

CUSTOMER = make_turn(1, "Hello, I need some help.", 100)


def greeting(*turns, settings=None, **fields):
    return judge(make_call(*turns, CUSTOMER, **fields), settings or Settings(), "left").greeting


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Hello, this is Halbur Valley National Bank.", True),
        ("hello this is harper valley national bank", True),
        ("Good morning, Maple Lantern Books.", True),
        ("Grace speaking, how can I help?", True),
        ("hi my name's zxqwa", True),
        ("Hi, it's Dana from the garage.", True),
        ("You're speaking with Omar.", True),
        ("Thanks for calling acme, what can I do?", True),
        ("Hello, how can I help you?", False),
        ("Thank you for calling. Have a great day.", False),
        ("Thank you for calling, how can I help?", False),
        ("Hello Mr Jones, I'm sorry, this is about your bill.", False),
        ("Yes, it's Monday. Who am I speaking to?", False),
        ("What is your name, and which bank is it?", False),
        ("Hello, is this Robert Miller?", False),
        ("Hello. Who is speaking?", False),
    ],
)
def test_wordings(text, found):
    assert greeting(make_turn(0, text, 1)).found is found


def test_it_must_come_in_the_agents_first_ten_seconds_not_counting_a_hold():
    hello, late = make_turn(0, "Hello.", 30), make_turn(0, "My name is Sam.", 61)
    assert greeting(hello, make_turn(0, "My name is Sam.", 37)).start == 37
    assert greeting(hello, late).found is False
    assert greeting(hello, late, sounds=(Sound("music", Span(32, 60)),)).start == 61


def test_a_teams_phrase_counts_even_when_misheard():
    turn = make_turn(0, "Morning, halper vally, what do you need?", 1)
    assert greeting(turn).found is False
    assert greeting(turn, settings=Settings(words=Words(greeting=("Harper Valley",)))).found is True


def test_the_spotter_finds_what_the_transcript_garbled():
    call = make_call(make_turn(0, "Hello, mining is Sam.", 1), CUSTOMER)
    agent = replace(call.speakers[0], opening=(Moment(Span(1, 2.5), 0.9),))
    assert judge(replace(call, speakers=(agent, call.speakers[1])), Settings(), "left").greeting.start == 1


def test_a_recording_that_starts_midway_cannot_tell():
    call = make_call(make_turn(0, "and that comes to forty dollars.", 0), make_turn(1, "Okay, that is fine.", 4))
    analysis = judge(call, Settings(), "left")
    assert (analysis.greeting.found, analysis.findings) == (None, ())
