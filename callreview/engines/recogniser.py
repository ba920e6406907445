"""Words with times: the Protocol, and Parakeet."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from callreview.audio.recording import Floats
from callreview.core.conversation import Word
from callreview.engines.encoder import ENCODER_FRAME_RATE, Encoding, SpeechEncoder
from callreview.engines.transducer import WORD_START, Token, Transducer
from callreview.engines.vocabulary import favour


class Speech(NamedTuple):
    """Up to 30 s."""

    samples: Floats
    mel: Floats
    lead: float = 0.0  # seconds that are only context; the words are timed from their end


class Hints(NamedTuple):
    vocabulary: tuple[str, ...] = ()
    language: str | None = None
    script: str | None = None  # the call's alphabet, as Unicode names it


class Recognition(NamedTuple):
    words: list[Word]  # seconds from the start of the speech
    encoding: Encoding


class Recogniser(Protocol):
    def language(self, chunks: Iterable[Floats]) -> str | None:
        """The language of a call, from its chunks, longest first. None where only the words can tell."""
        return None

    def recognise(self, speech: Speech, hints: Hints) -> Recognition: ...


class ParakeetRecogniser(Recogniser):
    def __init__(self, folder: Path, encoder: SpeechEncoder) -> None:
        self._encoder, self._decoder = encoder, Transducer(folder)

    def recognise(self, speech: Speech, hints: Hints) -> Recognition:
        encoding = self._encoder.encode(speech.mel)
        # The decoder starts afresh after the lead: having ended one speaker's sentence, it tends to skip the next.
        frames = encoding.final[round(speech.lead * ENCODER_FRAME_RATE) :]
        words = _by_word(self._decoder.decode(frames, hints.script))
        if hints.vocabulary and words:
            words = favour(words, hints.vocabulary, frames, self._decoder)
        return Recognition([_word(tokens) for tokens in words], encoding)


def _by_word(tokens: Sequence[Token]) -> list[list[Token]]:
    words: list[list[Token]] = []
    for token in tokens:
        if token.piece.startswith(WORD_START) or not words:
            words.append([])
        words[-1].append(token)
    # Nobody says a word twice in 80 ms, but on a row of like digits the search can say one ten times.
    spoken: list[list[Token]] = []
    for word in filter(_sounded, words):
        if spoken and word[0].frame - spoken[-1][0].frame <= 1 and _pieces(word) == _pieces(spoken[-1]):
            spoken[-1] += word[len(_sounded(word)) :]
        else:
            spoken.append(word)
    return spoken


def _pieces(word: Sequence[Token]) -> list[int]:
    return [token.number for token in _sounded(word)]


def _sounded(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if any(map(str.isalnum, token.piece))]


def _word(tokens: Sequence[Token]) -> Word:
    """Punctuation is often decided only once the next sentence starts, so it does not time the word."""
    sounded = _sounded(tokens)
    text = "".join("".join(token.piece for token in tokens).replace(WORD_START, "").split())
    start, end = sounded[0].frame, sounded[-1].frame + sounded[-1].frames
    confidence = round(min(token.probability for token in sounded), 2)
    return Word(text, start / ENCODER_FRAME_RATE, end / ENCODER_FRAME_RATE, confidence)
