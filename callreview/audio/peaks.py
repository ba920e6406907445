"""A waveform's outline at any zoom, from a pyramid of peaks."""

import numpy as np

from callreview.audio.recording import Floats, Recording
from callreview.core.spans import Span

_STEP = 64
_QUIETEST_SCALE = 300  # so that line noise alone is not drawn as if it were speech


class Peaks:
    def __init__(self, recording: Recording, channel: int) -> None:
        self._rate = recording.rate
        samples = recording.channels[channel]
        self._levels = [(samples, samples)]
        while len(self._levels[-1][0]) > 4096:
            low, high = self._levels[-1]
            starts = np.arange(0, len(low), _STEP)
            self._levels.append((np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)))
        low, high = self._levels[-1]
        self._scale = max(_QUIETEST_SCALE, -int(low.min(initial=0)), int(high.max(initial=0)))

    def outline(self, span: Span, columns: int) -> tuple[Floats, Floats]:
        """Each column's lowest and highest sample, -1 to 1, so that a short shout shows across an hour."""
        per_column = max(1.0, span.length * self._rate / columns)
        level = min(len(self._levels) - 1, int(np.log(per_column) / np.log(_STEP)))
        low, high = self._levels[level]
        edges = np.floor(np.linspace(span.start, span.end, columns + 1) * self._rate / _STEP**level).astype(int)
        inside = (edges[:-1] >= 0) & (edges[:-1] < len(low))
        outline = np.zeros((2, columns), np.float32)
        if inside.any():
            starts, end = edges[:-1][inside], edges[1:][inside][-1] + 1
            outline[:, inside] = np.minimum.reduceat(low[:end], starts), np.maximum.reduceat(high[:end], starts)
        return outline[0] / self._scale, outline[1] / self._scale
