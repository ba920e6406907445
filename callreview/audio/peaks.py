"""A waveform's outline at any zoom, from a pyramid of peaks."""

import numpy as np
from numpy.typing import NDArray

from callreview.audio.recording import Floats, Recording
from callreview.audio.track import Rows
from callreview.core.spans import Span

_STEP = 64
_QUIETEST_SCALE = 300  # so that line noise alone is not drawn as if it were speech


class Peaks:
    def __init__(self, recording: Recording, channel: int) -> None:
        self._rate = recording.rate
        samples = recording.channels[channel]
        blocks = (samples[start : start + _STEP**3] for start in range(0, len(samples), _STEP**3))
        coarser = [_coarser(block, block) for block in blocks]
        self._levels: list[tuple[Rows, Rows]] = [
            (samples, samples),
            tuple(np.hstack(coarser or [_coarser(np.zeros(1), np.zeros(1))])),
        ]
        while len(self._levels[-1][0]) > 4096:
            self._levels.append(_coarser(*(row[:] for row in self._levels[-1])))
        low, high = (row[:] for row in self._levels[-1])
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
            shown, starts = slice(starts[0], end), starts - starts[0]
            outline[:, inside] = np.minimum.reduceat(low[shown], starts), np.maximum.reduceat(high[shown], starts)
        return outline[0] / self._scale, outline[1] / self._scale


def _coarser(low: NDArray, high: NDArray) -> tuple[NDArray, NDArray]:
    starts = np.arange(0, len(low), _STEP)
    return np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)
