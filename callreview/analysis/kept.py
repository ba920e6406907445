"""Feature vectors as they are kept with an analysis."""

from collections.abc import Sequence

import numpy as np

from callreview.audio.recording import Floats


def pack(vector: Floats) -> bytes:
    return vector.astype("<f2").tobytes()


def unpack(packed: Sequence[bytes]) -> Floats:
    return np.frombuffer(b"".join(packed), "<f2").reshape(len(packed), -1).astype(np.float64)
