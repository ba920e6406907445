from dataclasses import replace

import pytest

from callreview.analysis.greeting import find_greeting
from callreview.analysis.judge import judge
from callreview.analysis.roles import other_choice
from callreview.core.conversation import Sound
from callreview.core.spans import Span
from callreview.settings import Conduct, Greeting, Settings, Timing
from tests.builders import GREETING, kinds, make_call, make_turn

OPENING = (make_turn(0, GREETING, 1, 4), make_turn(1, "I need some help.", 5, 7))


def judged(*turns, settings=None, agent=None, **fields):
    return judge(make_call(*OPENING, *turns, **fields), settings or Settings(), agent)


def test_an_interruption_takes_three_seconds_and_belongs_to_who_cut_in():
    turns = (make_turn(0, "a long explanation", 8, 20), make_turn(1, "mm", 9, 11.9), make_turn(1, "but no", 15, 22))
    analysis = judged(*turns)
    assert [(found.role, found.start, found.end) for found in kinds(analysis, "interruption")] == [("customer", 15, 20)]
    assert analysis.metrics.over_talk == pytest.approx(7.9)
    assert len(kinds(judged(*turns, settings=Settings(timing=Timing(interruption=2))), "interruption")) == 2


def test_silences_lie_between_the_first_and_last_word():
    analysis = judged(make_turn(0, "so", 9.9, 11), make_turn(0, "well", 14, 15), make_turn(0, "right", 27, 28))
    assert [(found.start, found.detail) for found in kinds(analysis, "silence")] == [
        (11, "3.0 s"),
        (15, "12.0 s, dead air"),
    ]


def test_an_announced_wait_is_not_dead_air():
    analysis = judged(make_turn(0, "One moment please.", 8, 9), make_turn(0, "Done.", 29, 30))
    assert [found.detail for found in kinds(analysis, "silence")] == ["20.0 s"]


def test_music_is_a_hold_and_keypad_tones_are_no_silence():
    sounds = (Sound("music", Span(8, 140)), Sound("keypad", Span(143, 150)))
    analysis = judged(make_turn(0, "Key it in.", 141, 142), make_turn(0, "Thanks.", 151, 152), sounds=sounds)
    assert [(found.kind, found.detail) for found in analysis.findings] == [("hold", "132.0 s, long")]


def test_metrics():
    metrics = judged(
        make_turn(0, "one two three four five six", 8, 14),
        make_turn(1, "yes", 14.2, 14.8),  # a back-channel does not end the monologue
        make_turn(0, "one two three", 15, 18),
        make_turn(0, "one two three", 21, 24),  # three seconds of pause do
    ).metrics
    assert metrics.agent_longest_monologue == 10
    assert metrics.customer_longest_monologue == 2
    assert metrics.talk_ratio == pytest.approx(15 / 17.6)
    assert metrics.agent_words_per_minute == pytest.approx(60 * 21 / 15)


def test_overlap_that_cannot_be_heard_is_not_reported_as_none():
    assert judged(layout="mono", overlap_known=False).metrics.over_talk is None


def test_only_the_agent_makes_a_call_suspicious():
    rude = make_turn(1, "This is fucking bullshit.", 134, 136)
    calm = judged(rude, raised=[(1, 134, 136, 0.99), (0, 1, 4, 0.02)])
    assert (calm.suspicion.suspicious, calm.suspicion.score) == (False, pytest.approx(0.02))
    assert {(found.kind, found.role) for found in calm.findings} >= {
        ("obscenity", "customer"),
        ("raised_voice", "customer"),
    }

    swapped = judged(rude, raised=[(1, 134, 136, 0.99)], agent="right").suspicion
    assert swapped.suspicious and swapped.score > 0.99
    assert (swapped.reasons[0].text, swapped.reasons[0].start) == ("Agent raised their voice at 2:14", 134)


@pytest.mark.parametrize(
    "text", ["That is a damn good deal.", "Mr Dickson of Scunthorpe, I assess your class.", "Shiitake soup."]
)
def test_near_misses_are_not_obscene(text):
    assert not judged(make_turn(0, text, 8)).suspicion.suspicious


def test_a_team_edits_the_word_list():
    settings = Settings(conduct=Conduct(more_obscenities=("muppet*",), allowed_words=("Bitch",)))
    analysis = judged(make_turn(0, "The bitch had puppies, you Muppets.", 8), settings=settings)
    assert [found.detail for found in kinds(analysis, "obscenity")] == ["“muppets”"]


def test_the_agent_is_found_on_either_channel_and_can_be_overridden():
    call = make_call(make_turn(0, "Hello?", 0), make_turn(1, "Hi, I'm calling from Acme.", 1))
    assert judge(call, Settings()).roles == ("customer", "agent")
    for choice in ("left", "first", other_choice(call, ("customer", "agent"))):
        assert judge(call, Settings(), choice).roles == ("agent", "customer")
    assert judge(replace(call, layout="mono"), Settings(), "left").roles == ("customer", "agent")


def test_a_one_sided_call_is_not_scored_unless_the_agent_swears():
    assert judge(make_call(OPENING[0]), Settings()).suspicion is None
    assert judge(make_call(OPENING[0], make_turn(0, "Oh piss off.", 5)), Settings()).suspicion.suspicious


def test_words_are_not_judged_in_another_language():
    analysis = judge(
        make_call(make_turn(0, "Goddag, det er slut.", 0), make_turn(1, "Hej.", 3), language="da"), Settings()
    )
    assert (analysis.greeting.found, analysis.findings, analysis.suspicion.partial) == (None, (), True)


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
def test_greetings(text, found):
    assert find_greeting([make_turn(0, text)], Greeting()).found is found


def test_the_greeting_must_come_in_the_agents_first_ten_seconds():
    hello = make_turn(0, "Hello.", 30)
    assert find_greeting([hello, make_turn(0, "My name is Sam.", 37)], Greeting()).start == 37
    assert find_greeting([hello, make_turn(0, "My name is Sam.", 41)], Greeting()).found is False


def test_a_teams_name_counts_even_when_misheard():
    turns = [make_turn(0, "Morning, halper vally, what do you need?")]
    assert find_greeting(turns, Greeting()).found is False
    assert find_greeting(turns, Greeting(names=("Harper Valley",))).found is True
