"""That the transcript is complete and true, with the real recognisers."""

import json

import numpy as np
import pytest
import soundfile
from msgspec.structs import replace

from callreview.analysis.judge import judge
from callreview.analysis.masking.muting import muted_spans
from callreview.analysis.pipeline import observe_recording
from callreview.audio.decode import decode
from callreview.audio.keypad import find_keys
from callreview.audio.recording import Recording
from callreview.core.errors import ModelError
from callreview.core.source import Source
from callreview.core.spans import Span, clip, merge, total
from callreview.core.text import script
from callreview.engines.loaded import Engines
from callreview.export.audio import write_audio
from callreview.settings import Engines as Chosen
from callreview.settings import Settings, Words
from callreview.training.telephone import through_codec
from callreview.weights.download import download_named
from tests.builders import kinds, make_recording, sine
from tests.reference import HARPER, harper_calls, word_error_rate


def load(path):
    return decode(Source((path,)))


def said(conversation, channel=None):
    own = (turn for turn in conversation.turns if channel in (None, conversation.speakers[turn.speaker].channel))
    return " ".join(turn.text for turn in own)


def keyed(keys, length=0.05, gap=0.05):
    pairs = {
        key: ([697, 770, 852, 941][index // 3], [1209, 1336, 1477][index % 3])
        for index, key in enumerate("123456789*0#")
    }
    return np.concatenate(
        [part for key in keys for part in (sine(pairs[key], length), np.zeros(round(8000 * gap), "f"))]
    )


def test_speech_that_the_first_pass_drops_is_heard_again(data, engines):
    call = load(data / "calls" / "aws-live" / "Auto_Repairs_49.flac")
    assert "how can I help you" in observe_recording(call, engines).turns[0].text


def test_unbroken_speech_loses_and_doubles_no_word(data, engines):
    call, reference = load(HARPER / "0091a706.wav"), harper_calls()[1][2][0]
    greeting = call.samples(0, Span(reference["start"], reference["end"]), 8000)
    heard = said(observe_recording(make_recording(np.tile(greeting, 26)), engines))
    assert word_error_rate([" ".join([reference["text"]] * 26)], [heard]) < 0.03


def test_a_lone_short_answer_stays_in_the_calls_language(data, engines):
    answers = []
    for stereo, _, turns in harper_calls():
        call = load(stereo)
        short = [turn for turn in turns if turn["role"] == "customer" and len(turn["text"].split()) <= 2]
        for turn in short[:2]:
            customer = np.zeros(15 * 8000, "f")
            word = call.samples(1, Span(turn["start"], turn["end"]).padded(0.1), 8000)[:16000]
            customer[13 * 8000 :][: len(word)] = word
            conversation = observe_recording(make_recording(call.samples(0, Span(0, 15), 8000), customer), engines)
            assert conversation.language == "en"
            answers += said(conversation, 1).split()
    assert len(answers) >= 4 and all(word.isascii() and script(word) in ("LATIN", None) for word in answers)


def test_a_teams_vocabulary_is_favoured_and_changes_nothing_else(data, engines, monkeypatch):
    calls = [load(HARPER / f"{name}.wav") for name in ("00d676d7", "010eaccb")]
    plain = [said(observe_recording(call, engines)) for call in calls]
    words = Words(vocabulary=("Harper Valley", "Helpmate", "Thankster", "Jennifer Hale", "Elsie"))
    monkeypatch.setattr(engines, "settings", replace(engines.settings, words=words))
    for call, before in zip(calls, plain, strict=True):
        after = said(observe_recording(call, engines))
        assert "Harper Valley National" in after
        assert after.partition("Valley")[2] == before.partition("Valley")[2]


@pytest.mark.parametrize("codec", ["none", "gsm", "mp3"])
def test_short_key_presses_are_read(codec):
    samples = through_codec(np.pad(keyed("4000056655665556#", 0.07, 0.06), 4000), codec)
    assert "".join(key.text for key in find_keys(make_recording(samples), 0)) == "4000056655665556#"


@pytest.mark.parametrize("mono", [False, True])
def test_a_keyed_card_is_a_finding_and_is_muted_in_exported_audio(data, engines, tmp_path, mono):
    call = load(data / "awkward" / "scripted" / "02-card-dtmf.opus")
    if mono:
        call = Recording((call.channels[0][:] // 2 + call.channels[1][:] // 2,), call.rate)
    analysis = judge(observe_recording(call, engines), engines.settings)
    assert [finding.detail for finding in kinds(analysis, "card_data")] == ["keyed, muted"]
    write_audio(call, analysis.conversation, tmp_path / "out.flac")
    exported = load(tmp_path / "out.flac")
    assert sum(len(find_keys(call, side)) for side in range(len(call.channels))) >= 16
    assert not any(find_keys(exported, side) for side in range(len(exported.channels)))
    assert soundfile.info(tmp_path / "out.flac").duration == pytest.approx(call.duration)
    assert "order" in said(observe_recording(exported, engines))


def test_every_spoken_card_digit_is_muted(data, engines):
    path = data / "awkward" / "scripted" / "01-card-spoken.opus"
    muted = muted_spans(observe_recording(load(path), engines))
    turns = json.loads(path.with_suffix(".json").read_text())["turns"]
    for turn in (turns[index] for index in (4, 5, 6, 10, 12)):
        span = Span(turn["start"], turn["end"])
        assert clip(muted, span) == [span]
    assert total(clip(merge(muted), Span(turns[14]["start"], turns[14]["end"]))) == 0


def test_whisper_is_selectable_and_what_the_text_models_lack_is_not_guessed(data, engines, tmp_path):
    try:
        download_named("openai/whisper-tiny", tmp_path / "whisper")
    except ModelError as error:
        pytest.skip(str(error))
    whisper = Engines(Settings(engines=Chosen("whisper", str(tmp_path / "whisper"))), tmp_path)
    english = judge(observe_recording(load(HARPER / "0091a706.wav"), whisper), whisper.settings)
    assert (english.conversation.language, english.greeting.found) == ("en", True)
    assert "checking account" in said(english.conversation, 1)
    assert english.conversation.turns[0].start == pytest.approx(4.5, abs=0.5)

    sides = [load(data / "voices" / "emodb" / f"{name}.opus").samples(0, Span(0, 12)) for name in ("03", "08")]
    call = Recording.from_floats(np.pad(sides[0], (0, len(sides[1]))), np.pad(sides[1], (len(sides[0]), 0)), rate=16000)
    german = judge(observe_recording(call, whisper), whisper.settings)
    assert (german.conversation.language, german.suspicion.partial, german.greeting.found) == ("de", True, None)
    assert {turn.sentiment for turn in german.conversation.turns} == {None}
