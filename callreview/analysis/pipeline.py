"""The one pipeline: a recording or a chat goes in, and what the models observed comes out, masked."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace

from callreview.analysis.chats import Chat
from callreview.analysis.chunks import plan_chunks
from callreview.analysis.listening import Heard, channel_words, listen, voice_track
from callreview.analysis.masking import hold_back
from callreview.analysis.phrases import phrase_windows, split_phrases
from callreview.analysis.reading import read
from callreview.analysis.regions import Activity, find_speech
from callreview.analysis.sides import Side, above_noise, split_mix, whole_channel, without_background
from callreview.analysis.sounds import find_sounds
from callreview.analysis.turns import build_turns
from callreview.audio.recording import Floats, Recording
from callreview.core.conversation import Conversation, Phrase, Speaker, Turn
from callreview.core.progress import Progress, quiet
from callreview.core.spans import touching
from callreview.engines.language import looks_english
from callreview.engines.loaded import Engines

# Given more provisional turns, numbers held back. Their speaker is only the channel.
Partial = Callable[[list[Turn]], None]

_TONE, _SPEAKERS = 0, 1


def observe_recording(
    recording: Recording, engines: Engines, progress: Progress = quiet, partial: Partial | None = None
) -> Conversation:
    mono = len(recording.channels) == 1
    progress("Finding speech", 0.0)
    activities = find_speech(recording, engines.detector, engines.pool)
    heard = _transcribe(recording, activities, engines, progress, partial)

    progress("Scoring", 0.95)
    said = [without_background(channel_words(heard, channel), activity) for channel, activity in enumerate(activities)]
    if mono:
        voice = voice_track(heard, 0, _SPEAKERS, recording) if said[0] else None
        floors = [] if voice is None else engines.diarizer.diarize(recording, voice, said[0])
        sides = split_mix(said[0], activities[0], floors)
    else:
        sides = [whole_channel(channel, said[channel], activities[channel]) for channel in (0, 1)]
    speakers = tuple(_speaker(side, recording, activities[side.channel], heard, engines) for side in sides)
    conversation = Conversation(
        layout="mono" if mono else "stereo",
        duration=recording.duration,
        speakers=speakers,
        sounds=find_sounds(recording, activities, [span for side in sides for span in side.speech]),
        overlap_known=not mono or engines.diarizer.hears_overlap,
    )
    progress("Scoring", 0.97)
    return read(conversation, _with_tone(build_turns([side.words for side in sides]), speakers), engines)


def observe_chat(chat: Chat, engines: Engines) -> Conversation:
    return read(chat.outline, chat.turns, engines)


def _transcribe(
    recording: Recording, activities: list[Activity], engines: Engines, progress: Progress, partial: Partial | None
) -> list[Heard]:
    chunks = plan_chunks(activities)
    condensers = [engines.tone.condense, *([engines.diarizer.condense] if len(activities) == 1 else [])]
    heard = []
    parts = listen(recording, chunks, engines.mel, engines.recogniser, condensers, engines.pool)
    with closing(parts):
        for part in parts:
            heard.append(part)
            progress("Transcribing", 0.05 + 0.9 * len(heard) / len(chunks))
            if partial:
                words = hold_back(part.words, looks_english(" ".join(word.text for word in part.words)))
                partial([replace(turn, speaker=part.chunk.channel) for turn in build_turns([words])])
    return heard


def _speaker(side: Side, recording: Recording, activity: Activity, heard: Sequence[Heard], engines: Engines) -> Speaker:
    speaker = Speaker(speech=tuple(side.speech), above_noise=above_noise(side, activity))
    if not (spans := split_phrases(side.speech)):
        return speaker
    voice = voice_track(heard, side.channel, _TONE, recording)
    windows: list[Floats] = [phrase_windows(recording, side.channel, activity.gain, voice, span) for span in spans]
    tones = engines.tone.raised(windows).round(4).tolist()
    return replace(speaker, phrases=tuple(Phrase(span, tone) for span, tone in zip(spans, tones, strict=True)))


def _with_tone(turns: list[Turn], speakers: Sequence[Speaker]) -> list[Turn]:
    tones = [{phrase.span: phrase.tone for phrase in speaker.phrases} for speaker in speakers]
    spans = [list(by_span) for by_span in tones]

    def tone(turn: Turn) -> float:
        """0 for a turn too short to hold a phrase: nothing raised was heard in it."""
        assert turn.span
        return max((tones[turn.speaker][span] for span in touching(spans[turn.speaker], turn.span)), default=0.0)

    return [replace(turn, tone=tone(turn)) for turn in turns]
