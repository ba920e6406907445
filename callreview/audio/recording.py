"""Decoded audio in memory."""

from dataclasses import dataclass

import numpy as np
import soxr
from numpy.typing import NDArray

from callreview.core.spans import Seconds, Span

Floats = NDArray[np.floating]

MODEL_RATE = 16_000
PHONE_RATE = 8_000
FULL_SCALE = 32_768


@dataclass(frozen=True, slots=True, eq=False)
class Recording:
    """One channel (a mix) or two (one a side), as 16-bit samples at 8 or 16 kHz."""

    channels: tuple[NDArray[np.int16], ...]
    rate: int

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

    def blocks(self, length: Seconds) -> list[Span]:
        """The recording in pieces, for steps whose memory must not grow with the call."""
        starts = np.arange(0, self.duration, length).tolist()
        return [Span(start, min(start + length, self.duration)) for start in starts]


def to_pcm(samples: Floats) -> NDArray[np.int16]:
    return np.clip(np.rint(samples * FULL_SCALE), -FULL_SCALE, FULL_SCALE - 1).astype(np.int16)
