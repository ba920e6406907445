"""Classic features of 0.2 s windows, one every 0.1 s, all from one STFT of the telephone band."""

from functools import cache

import librosa
import numpy as np

from callreview.audio.recording import PHONE_RATE, Floats, Recording
from callreview.core.spans import Span

WINDOW_RATE = 10
FEATURES = (
    *("zero_crossing_rate", "energy", "energy_entropy", "mean", "median", "deviation"),
    *("spectral_centroid", "spectral_spread", "spectral_entropy", "spectral_flux", "spectral_roll_off"),
    *(f"mfcc_{index}" for index in range(13)),
    *(f"chroma_{index}" for index in range(12)),
)

_STEP = PHONE_RATE // WINDOW_RATE
_LENGTH = 2 * _STEP
_TINY = 1e-10


def window_features(recording: Recording, channel: int, span: Span, gain: float = 1.0) -> Floats:
    """(windows, FEATURES); window `i` is centred `i + 0.5` steps into the span."""
    samples = recording.samples(channel, span, PHONE_RATE) * np.float32(gain)
    count = max(1, round(len(samples) / _STEP))
    samples = np.pad(samples, (_STEP // 2, 2 * _STEP))[: (count + 1) * _STEP]
    frames = librosa.util.frame(samples, frame_length=_LENGTH, hop_length=_STEP)
    magnitude = np.abs(librosa.stft(samples, n_fft=_LENGTH, hop_length=_STEP, center=False))
    power = magnitude**2
    shares = magnitude / (magnitude.sum(axis=0) + _TINY)
    mel, chroma = _filters()
    centroid = librosa.feature.spectral_centroid(S=magnitude, sr=PHONE_RATE)
    rows = [
        librosa.zero_crossings(frames, axis=0, pad=False).mean(axis=0),
        10 * np.log10(np.mean(frames**2, axis=0) + _TINY),
        _entropy(np.square(frames).reshape(10, -1, count).sum(axis=1)),
        frames.mean(axis=0),
        np.median(frames, axis=0),
        frames.std(axis=0),
        centroid,
        librosa.feature.spectral_bandwidth(S=magnitude, sr=PHONE_RATE, centroid=centroid),
        _entropy(power),
        np.square(np.diff(shares, prepend=shares[:, :1])).sum(axis=0),
        librosa.feature.spectral_rolloff(S=magnitude, sr=PHONE_RATE),
        librosa.feature.mfcc(S=librosa.power_to_db(mel @ power, amin=1e-7, top_db=None), n_mfcc=13),
        librosa.util.normalize(chroma @ power),
    ]
    return np.vstack(rows, dtype=np.float32).T


def warm_up() -> None:
    """Import librosa, which takes a second, and the first time compiles code for many."""
    window_features(Recording((np.zeros(PHONE_RATE, np.int16),), PHONE_RATE), 0, Span(0, 1))


@cache
def _filters() -> tuple[Floats, Floats]:
    mel = librosa.filters.mel(sr=PHONE_RATE, n_fft=_LENGTH, n_mels=40)
    return mel, librosa.filters.chroma(sr=PHONE_RATE, n_fft=_LENGTH)


def _entropy(amounts: Floats) -> Floats:
    shares = amounts / (amounts.sum(axis=0) + _TINY)
    return -(shares * np.log2(shares + _TINY)).sum(axis=0)
