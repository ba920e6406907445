from dataclasses import replace

import pytest

from callreview.analysis.judge import judge
from callreview.analysis.roles import Cast
from callreview.core.analysis import Verdict
from callreview.core.conversation import Remark, Sound
from callreview.core.spans import Span
from callreview.settings import Conduct, Settings, Timing, Words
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
    settings = Settings(words=Words(obscenity=("plonk*",), allowed=("Bitch",)))
    analysis = judged(make_turn(0, "The bitch had puppies, you Plonkers.", 8), settings=settings)
    assert [found.detail for found in kinds(analysis, "obscenity")] == ["“Plonkers”"]


def test_the_agent_is_found_on_either_channel_and_can_be_overridden():
    call = make_call(make_turn(0, "Hello?", 0), make_turn(1, "Hi, I'm calling from Acme.", 1))
    assert judge(call, Settings()).roles == ("customer", "agent")
    for choice in ("left", "first", Cast(call).swapped()):
        assert judge(call, Settings(), choice).roles == ("agent", "customer")
    assert judge(replace(call, layout="mono"), Settings(), "left").roles == ("customer", "agent")


def test_a_one_sided_call_is_not_scored_unless_the_agent_swears():
    assert judge(make_call(OPENING[0]), Settings()).suspicion is None
    assert judge(make_call(OPENING[0], make_turn(0, "Oh piss off.", 5)), Settings()).suspicion.suspicious


def test_words_are_not_judged_in_another_language():
    analysis = judge(
        make_call(make_turn(0, "Goddag, det er slut.", 0), make_turn(1, "Hej.", 3), language="da", remarks=()),
        Settings(),
    )
    assert (analysis.greeting.found, analysis.findings, analysis.suspicion.partial) == (None, (), True)


def test_voice_scoring_can_be_turned_off():
    analysis = judged(raised=[(0, 1, 4, 0.99)], settings=Settings(conduct=Conduct(score_voice=False)))
    assert (analysis.suspicion.score, analysis.findings, analysis.tone(OPENING[0])) == (0, (), None)


def test_reasons_are_ranked_and_near_misses_do_not_add_up():
    turn = make_turn(0, "Read the manual, genius.", 20)
    analysis = judged(turn, raised=[(0, 1, 4, 0.6)], remarks=(Remark(2, 0, 3, 0.8, "insult"),))
    assert [reason.text for reason in analysis.suspicion.reasons] == [
        "Agent insulted the customer at 0:20: “Read the manual, genius”",
        "Agent raised their voice at 0:01",
    ]
    near = judged(turn, raised=[(0, 1, 4, 0.45)], remarks=(Remark(2, 0, 3, 0.45),))
    assert (near.suspicion.suspicious, near.suspicion.score, near.doubt) == (False, 0.45, pytest.approx(0.9))


def test_a_quoted_word_is_not_held_against_the_agent():
    assert not judged(
        make_turn(0, "You wrote shit here.", 20), remarks=(Remark(2, 0, 3, 0.0, mention=0.9),)
    ).suspicion.suspicious


def test_reported_words_are_a_near_miss():
    assert not judged(make_turn(0, "You said the router is shit, is that right?", 20)).suspicion.suspicious
    for own in ("I said you are an idiot.", "I don't give a fuck what you said.", "Your quote is bullshit."):
        assert judged(make_turn(0, own, 20)).suspicion.suspicious


def test_rude_words_from_a_doubtful_speaker_are_shown_and_not_scored():
    analysis = judged(make_turn(0, "Oh piss off.", 20), layout="mono", channels=(0, 0), doubtful=(Span(19, 22),))
    assert [(found.role, found.detail) for found in kinds(analysis, "obscenity")] == [
        (None, "“piss off”, speaker uncertain")
    ]
    assert analysis.suspicion.score == 0


def test_nobody_is_blamed_until_it_is_clear_who_the_agent_is():
    call = make_call(make_turn(0, "Hello, piss off.", 1), make_turn(1, "Hello there you.", 4))
    assert not judge(call, Settings()).suspicion.suspicious
    assert judge(call, Settings(), "left").suspicion.suspicious


def test_menus_and_queue_messages_are_nobodys_and_supply_no_greeting():
    call = make_call(
        make_turn(0, "Thank you for calling Acme Bank. For sales, press one. Your call is important to us.", 1, 8),
        make_turn(1, "Hello, thanks for holding, what do you need?", 30),
        make_turn(2, "I need some help.", 35),
        channels=(0, 0, 1),
        sounds=(Sound("music", Span(9, 29)),),
    )
    analysis = judge(call, Settings())
    assert (analysis.roles, analysis.greeting.found) == (("other", "agent", "customer"), False)
    assert [(found.start, found.end) for found in kinds(analysis, "hold")] == [(1, 29)]


def test_after_a_transfer_both_voices_are_agents():
    analysis = judged(make_turn(2, "Billing, go on.", 20), channels=(0, 1, 0))
    assert [analysis.speaker_name(index) for index in range(3)] == ["agent 1", "customer 1", "agent 2"]


@pytest.mark.parametrize(
    ("other_side", "duration", "reason"),
    [
        ("Sorry, I can't take your call. Please leave a message after the tone.", 30, "voicemail"),
        ("Oh.", 9, "hung up at once"),
        (None, 60, "the customer never spoke"),
    ],
)
def test_unusable_calls_say_why(other_side, duration, reason):
    turns = [OPENING[0], *([make_turn(1, other_side, 5)] if other_side else [])]
    analysis = judge(make_call(*turns, duration=duration), Settings())
    assert (analysis.status, analysis.suspicion) == ("unusable", None)
    assert reason in analysis.status_reason


def test_verdicts_decide_over_the_machine():
    call = make_call(*OPENING, make_turn(0, "Oh piss off.", 20))
    dismissed = judge(call, Settings(), verdicts=[Verdict("obscenity", "agent", Span(20, 21), "dismissed")])
    assert (dismissed.suspicion.score, kinds(dismissed, "obscenity")[0].verdict) == (0, "dismissed")
    missed = judge(
        make_call(*OPENING, raised=[(0, 1, 4, 0.1)]),
        Settings(),
        verdicts=[Verdict("raised_voice", "agent", Span(1, 4), "missed")],
    )
    assert (missed.suspicion.score, [found.verdict for found in missed.findings]) == (1, ["missed"])
