"""The one pipeline: a recording or a chat goes in, and what the models observed comes out, masked."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

from callreview.analysis.chats import Chat
from callreview.analysis.chunks import plan_chunks
from callreview.analysis.kept import pack
from callreview.analysis.listening import Condenser, Heard, channel_words, listen, voice_track
from callreview.analysis.masking import hold_back
from callreview.analysis.phrases import phrase_windows, split_phrases
from callreview.analysis.reading import read
from callreview.analysis.regions import Activity, find_speech
from callreview.analysis.sides import Side, above_noise, split_channel, without_background
from callreview.analysis.sounds import find_sounds
from callreview.analysis.turns import build_turns
from callreview.audio.recording import Floats, Recording
from callreview.core.conversation import Conversation, Moment, Speaker, Turn
from callreview.core.progress import Progress, quiet
from callreview.core.spans import Span, merge, touching
from callreview.engines.diarizer import OneSideDiarizer
from callreview.engines.language import looks_english
from callreview.engines.loaded import Engines
from callreview.engines.memory import release_freed_memory
from callreview.engines.odds import Scores
from callreview.engines.spotter import opening_windows

# Given more provisional turns, numbers held back. Their speaker is only the channel.
Provisional = Callable[[list[Turn]], None]

_CHUNKS_A_RELEASE = 20


def observe_recording(
    recording: Recording, engines: Engines, progress: Progress = quiet, provisional: Provisional | None = None
) -> Conversation:
    mono = len(recording.channels) == 1
    diarizer = engines.diarizer if mono else OneSideDiarizer(engines.voices)
    condensers: dict[str, Condenser] = {"voices": diarizer.condense, "opening": engines.spotter.condense}
    if engines.settings.conduct.score_voice:
        condensers["tone"] = engines.tone.condense

    progress("Finding speech", 0.0)
    activities = find_speech(recording, engines.detector, engines.pool)
    heard = _transcribe(recording, activities, condensers, engines, progress, provisional)

    progress("Scoring", 0.95)
    sides: list[Side] = []
    speakers: list[Speaker] = []
    doubtful: list[Span] = []
    for channel, activity in enumerate(activities):
        release_freed_memory()
        track = partial(voice_track, heard, channel, recording)
        words = without_background(channel_words(heard, channel), activity)
        found = diarizer.diarize(recording, track("voices"), words) if words else None
        doubtful += found.doubtful if found else []
        for side in split_channel(channel, words, activity, found.floors if found else []):
            sides.append(side)
            speakers.append(_speaker(side, recording, activity, track, engines))
    conversation = Conversation(
        layout="mono" if mono else "stereo",
        duration=recording.duration,
        speakers=tuple(speakers),
        doubtful=tuple(merge(doubtful)),
        sounds=find_sounds(recording, activities, [span for side in sides for span in side.speech]),
    )
    progress("Scoring", 0.97)
    del heard, track  # the text models need the room on a long call
    return read(conversation, build_turns([side.words for side in sides]), engines)


def observe_chat(chat: Chat, engines: Engines) -> Conversation:
    return read(chat.outline, chat.turns, engines)


def _transcribe(
    recording: Recording,
    activities: list[Activity],
    condensers: dict[str, Condenser],
    engines: Engines,
    progress: Progress,
    provisional: Provisional | None,
) -> list[Heard]:
    chunks = plan_chunks(activities)
    heard = []
    with closing(listen(recording, chunks, engines.mel, engines.recogniser, condensers, engines.pool)) as parts:
        for part in parts:
            heard.append(part)
            if len(heard) % _CHUNKS_A_RELEASE == 0:
                release_freed_memory()
            progress("Transcribing", 0.05 + 0.9 * len(heard) / len(chunks))
            if provisional:
                words = hold_back(part.words, looks_english(" ".join(word.text for word in part.words)))
                provisional([replace(turn, speaker=part.chunk.channel) for turn in build_turns([words])])
    return heard


def _speaker(
    side: Side, recording: Recording, activity: Activity, track: Callable[[str], Floats], engines: Engines
) -> Speaker:
    speaker = Speaker(tuple(side.speech), side.channel, above_noise=above_noise(side, activity))
    if not side.words:
        return speaker
    opening = opening_windows(side.words[0].start, engines.settings.greeting.within)
    if opening := [window for window in opening if touching(side.speech, window)]:
        own = side.only_own(track("opening"))
        speaker = replace(speaker, opening=_moments(opening, engines.spotter.spot(own, opening)))
    if engines.settings.conduct.score_voice and (spans := split_phrases(side.speech)):
        voice = track("tone")
        windows = [phrase_windows(recording, side.channel, activity.gain, voice, span) for span in spans]
        speaker = replace(speaker, phrases=_moments(spans, engines.tone.raised(windows)))
    return speaker


def _moments(spans: Sequence[Span], scores: Scores) -> tuple[Moment, ...]:
    rows = zip(spans, scores.probabilities.tolist(), scores.features, strict=True)
    return tuple(Moment(span, score, pack(features)) for span, score, features in rows)
