"""The one encoder pass: every channel's words, and what the voice models keep of its layers."""

from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from callreview.analysis.chunks import Chunk
from callreview.audio.recording import Floats, Recording
from callreview.core.conversation import Word
from callreview.engines.encoder import ENCODER_FRAME_RATE, Encoding
from callreview.engines.mel import MelFrames
from callreview.engines.recogniser import Recogniser

Condenser = Callable[[Encoding], Floats]

_CHUNKS_TO_FIT = 12


@dataclass(frozen=True, slots=True)
class Heard:
    chunk: Chunk
    words: list[Word]  # unmasked, on the call's time
    kept: dict[str, Floats]  # by condenser, a row for each of the chunk's frames


def listen(
    recording: Recording,
    chunks: Sequence[Chunk],
    mel: MelFrames,
    recogniser: Recogniser,
    condensers: Mapping[str, Condenser],
    pool: Executor,
) -> Generator[Heard, None, None]:
    """Each chunk as soon as it and those before it are done. Closing the iterator drops the rest."""

    def fit(channel: int) -> Callable[[Floats], Floats]:
        own = [chunk for chunk in chunks if chunk.channel == channel]
        return mel.fitted_to(chunk.samples(recording) for chunk in own[:: 1 + len(own) // _CHUNKS_TO_FIT])

    channels = sorted({chunk.channel for chunk in chunks})
    frames_of = dict(zip(channels, pool.map(fit, channels), strict=True))

    def hear(chunk: Chunk) -> Heard:
        words, encoding = recogniser.recognise(frames_of[chunk.channel](chunk.samples(recording)))
        placed = chunk.placed(words, recording.duration)
        return Heard(
            chunk, placed, {name: condense(encoding).astype(np.float16) for name, condense in condensers.items()}
        )

    yield from pool.map(hear, chunks)


def channel_words(heard: Sequence[Heard], channel: int) -> list[Word]:
    words = [word for part in heard if part.chunk.channel == channel for word in part.words]
    return sorted(words, key=lambda word: word.start)


def voice_track(heard: Sequence[Heard], channel: int, recording: Recording, condenser: str) -> Floats:
    """What one condenser kept of a channel, on the call's own time, and zero where nobody speaks."""
    width = heard[0].kept[condenser].shape[1]
    track = np.zeros((int((recording.duration + 1) * ENCODER_FRAME_RATE), width), np.float16)
    for part in heard:
        if part.chunk.channel == channel:
            track[part.chunk.frames()] = part.kept[condenser]
    return track
