"""Telling music from noise."""

from typing import NamedTuple

import librosa
import numpy as np
from numpy.typing import NDArray

from callreview.audio.recording import PHONE_RATE, Floats

TONE_RATE = 20

_LENGTH = 512
_BAND = slice(8, 232)  # 125 to 3600 Hz, in whole groups of 16 bins


class Tones(NamedTuple):
    """One value a frame, at TONE_RATE."""

    level: Floats  # dB below full scale
    tonal: NDArray[np.bool_]  # much of the power is in sharp peaks
    pitch: NDArray[np.intp]  # the strongest bin


def find_tones(samples: Floats) -> Tones:
    """`samples` are at PHONE_RATE."""
    padded = np.pad(samples, (0, _LENGTH))
    power = np.abs(librosa.stft(padded, n_fft=_LENGTH, hop_length=PHONE_RATE // TONE_RATE, center=False))[_BAND] ** 2
    whole = power.sum(axis=0) + 1e-12
    floor = np.repeat(np.median(power.reshape(-1, 16, power.shape[1]), axis=1), 16, axis=0)
    peaks = np.where(power > 12 * floor, power, 0).sum(axis=0) / whole
    level = 10 * np.log10(whole / (_LENGTH**2 * 3 / 16))
    return Tones(level, peaks > 0.35, power.argmax(axis=0))
