"""Calls of a chosen length."""

import numpy as np
import soundfile
import soxr

from tests.reference import DATA

DENSE_CALL = DATA / "calls" / "aws-live" / "Auto_Repairs_49.flac"


def repeated(path, seconds, mono=False, rate=8000):
    """The call in which people never stop talking, over and over. The path's suffix sets the format."""
    samples, own_rate = soundfile.read(DENSE_CALL, dtype="float32")
    samples = soxr.resample(samples.mean(axis=1, keepdims=True) if mono else samples, own_rate, rate)
    kind = {"format": "OGG", "subtype": "OPUS"} if path.suffix == ".opus" else {}
    with soundfile.SoundFile(path, "w", rate, samples.shape[1], **kind) as file:
        for second in range(seconds):
            file.write(np.take(samples, range(second * rate, (second + 1) * rate), axis=0, mode="wrap"))
    return path
