"""Telling music and keypad tones from noise."""

from typing import NamedTuple

import librosa
import numpy as np
from numpy.typing import NDArray

from callreview.audio.recording import PHONE_RATE, Floats

TONE_RATE = 20

_LENGTH = 512
_FREQUENCIES = np.fft.rfftfreq(_LENGTH, 1 / PHONE_RATE)
_BAND = slice(8, 232)  # 125 to 3600 Hz, in whole groups of 16 bins
_KEYPAD_ROWS, _KEYPAD_COLUMNS = (
    (np.abs(_FREQUENCIES[_BAND, None] - group) < 30).any(axis=1)
    for group in ([697, 770, 852, 941], [1209, 1336, 1477, 1633])
)


class Tones(NamedTuple):
    """One value a frame, at TONE_RATE."""

    level: Floats  # dB below full scale
    tonal: NDArray[np.bool_]  # much of the power is in sharp peaks
    keypad: NDArray[np.bool_]
    pitch: NDArray[np.intp]  # the strongest bin


def find_tones(samples: Floats) -> Tones:
    """`samples` are at PHONE_RATE."""
    padded = np.pad(samples, (0, _LENGTH))
    power = np.abs(librosa.stft(padded, n_fft=_LENGTH, hop_length=PHONE_RATE // TONE_RATE, center=False))[_BAND] ** 2
    whole = power.sum(axis=0) + 1e-12
    floor = np.repeat(np.median(power.reshape(-1, 16, power.shape[1]), axis=1), 16, axis=0)
    peaks = np.where(power > 12 * floor, power, 0).sum(axis=0) / whole
    rows, columns = power[_KEYPAD_ROWS].sum(axis=0) / whole, power[_KEYPAD_COLUMNS].sum(axis=0) / whole
    keypad = (np.minimum(rows, columns) > 0.1) & (rows + columns > 0.9)
    level = 10 * np.log10(whole / (_LENGTH**2 * 3 / 16))
    return Tones(level, peaks > 0.35, keypad, power.argmax(axis=0))
