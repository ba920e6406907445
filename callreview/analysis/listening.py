"""The one encoder pass: every channel's words, and what the voice models keep of its layers."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Executor

import numpy as np

from callreview.analysis.chunks import Chunk, plan_chunks
from callreview.analysis.regions import Activity
from callreview.audio.recording import Floats, Recording
from callreview.audio.track import Track
from callreview.core.conversation import Word
from callreview.engines.encoder import ENCODER_FRAME_RATE, Encoding
from callreview.engines.mel import MelFrames
from callreview.engines.recogniser import Hints, Recogniser, Speech

Condenser = Callable[[Encoding], Floats]
Listening = Generator[tuple[Chunk, list[Word]], None, None]

_CHUNKS_TO_FIT = 12


class Listener:
    """`words` and `tracks` fill as it listens. The words are unmasked."""

    def __init__(
        self,
        recording: Recording,
        activities: Sequence[Activity],
        mel: MelFrames,
        recogniser: Recogniser,
        pool: Executor,
        vocabulary: tuple[str, ...] = (),
    ) -> None:
        self.recording, self.activities, self.pool, self._recogniser = recording, activities, pool, recogniser
        self.chunks = plan_chunks(activities)
        self.words: list[list[Word]] = [[] for _ in activities]
        self.tracks: list[dict[str, Track]] = [{} for _ in activities]  # by channel, then by condenser

        def fit(channel: int) -> Callable[[Floats], Floats]:
            own = [chunk for chunk in self.chunks if chunk.channel == channel]
            return mel.fitted_to(chunk.samples(recording) for chunk in own[:: 1 + len(own) // _CHUNKS_TO_FIT])

        channels = sorted({chunk.channel for chunk in self.chunks})
        self._frames_of = dict(zip(channels, pool.map(fit, channels), strict=True))
        longest = sorted(self.chunks, key=lambda chunk: -chunk.length)
        self.hints = Hints(vocabulary, recogniser.language(chunk.samples(recording) for chunk in longest))

    def listen(self, condensers: Mapping[str, Condenser]) -> Listening:
        """Starts at once, and gives each chunk when it and those before it are done. Closing that drops the rest."""

        def hear(chunk: Chunk) -> tuple[Chunk, list[Word], dict[str, Floats]]:
            words, encoding = self._recogniser.recognise(self._speech(chunk), self.hints)
            kept = {name: condense(encoding).astype(np.float16) for name, condense in condensers.items()}
            return chunk, chunk.placed(words, self.recording.duration), kept

        return self._collect(self.pool.map(hear, self.chunks))

    def _collect(self, heard: Iterator[tuple[Chunk, list[Word], dict[str, Floats]]]) -> Listening:
        length = int((self.recording.duration + 1) * ENCODER_FRAME_RATE)
        for chunk, words, kept in heard:
            self.words[chunk.channel] += sorted(words, key=lambda word: word.start)
            tracks = self.tracks[chunk.channel]
            for name, frames in kept.items():
                if name not in tracks:
                    tracks[name] = Track(np.float16, frames.shape[1], length=length)
                for part, place in zip(chunk.parts, chunk.joined, strict=True):
                    tracks[name].put(part.indices(ENCODER_FRAME_RATE).start, frames[place.indices(ENCODER_FRAME_RATE)])
            yield chunk, words

    def hear_after(self, lead: Chunk | None, chunk: Chunk, hints: Hints) -> list[Word]:
        """The chunk's words, heard straight after other speech, which tells the recogniser the language."""
        pieces = [self._speech(each) for each in (lead, chunk) if each]
        samples, mel = (np.concatenate([piece[part] for piece in pieces]) for part in (0, 1))
        words, _ = self._recogniser.recognise(Speech(samples, mel, lead.length if lead else 0.0), hints)
        return chunk.placed(words, self.recording.duration)

    def _speech(self, chunk: Chunk) -> Speech:
        samples = chunk.samples(self.recording)
        return Speech(samples, self._frames_of[chunk.channel](samples))
