"""Decoded audio."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import soxr
from numpy.typing import NDArray

from callreview.audio.track import Rows
from callreview.core.spans import Seconds, Span, clip

Floats = NDArray[np.floating]

MODEL_RATE = 16_000
PHONE_RATE = 8_000
FULL_SCALE = 32_768


@dataclass(frozen=True, slots=True, eq=False)
class Recording:
    """One channel (a mix) or two (one a side), as 16-bit samples at 8 or 16 kHz."""

    channels: tuple[Rows, ...]
    rate: int
    damaged: tuple[Span, ...] = ()  # stretches that could not be decoded, and are silent here
    warnings: tuple[str, ...] = ()

    @classmethod
    def from_floats(cls, *channels: Floats, rate: int) -> "Recording":
        return cls(tuple(to_pcm(channel) for channel in channels), rate)

    @property
    def duration(self) -> Seconds:
        return len(self.channels[0]) / self.rate

    @property
    def span(self) -> Span:
        return Span(0.0, self.duration)

    def samples(self, channel: int, span: Span, rate: int = MODEL_RATE) -> Floats:
        samples = self.channels[channel][span.indices(self.rate)].astype(np.float32) / FULL_SCALE
        return samples if rate == self.rate else soxr.resample(samples, self.rate, rate)

    def muted(self, channel: int, block: Span, spans: Sequence[Span]) -> Floats:
        """At the recording's own rate, silent in the sorted, disjoint spans."""
        samples = self.samples(channel, block, self.rate)
        for span in clip(spans, block):
            samples[Span(span.start - block.start, span.end - block.start + 1 / self.rate).indices(self.rate)] = 0
        return samples

    def blocks(self, length: Seconds) -> list[Span]:
        """The recording in pieces, for steps whose memory must not grow with the call."""
        starts = np.arange(0, self.duration, length).tolist()
        return [Span(start, min(start + length, self.duration)) for start in starts]


def to_pcm(samples: Floats) -> NDArray[np.int16]:
    return np.clip(np.rint(samples * FULL_SCALE), -FULL_SCALE, FULL_SCALE - 1).astype(np.int16)
