"""Between spans of time and flags given frame by frame."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from callreview.core.spans import Span


def runs(flags: NDArray[np.bool_], rate: float) -> list[Span]:
    """The stretches in which a flag, given `rate` times a second, is set."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)) / rate
    return [Span(start, end) for start, end in edges.reshape(-1, 2).tolist()]


def flags(spans: Iterable[Span], frames: int, rate: float) -> NDArray[np.bool_]:
    inside = np.zeros(frames, bool)
    for span in spans:
        inside[span.indices(rate)] = True
    return inside
