"""Whether two channels are two people, and what on one channel is only an echo of the other."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from callreview.audio.recording import FULL_SCALE, Floats, Recording

_SAME_MIX = 0.9  # correlation; two sides of a call, even with crosstalk, stay far below
_CLIPPED, _BLOCK_FRAMES = 0.98 * FULL_SCALE, 1024
_ECHO_FRAMES = 14  # an echo arrives within about 0.45 s
_ECHO_MARGIN_DB = 5.0
_ECHO_LOSS_DB = 6.0  # anything louder than this below the other side is not its echo


def separate_sides(recording: Recording) -> Recording:
    """The same mix on both channels is one channel."""
    if len(recording.channels) == 1:
        return recording
    products = np.zeros((2, 2))
    for block in recording.blocks(30):
        sides = np.stack([recording.samples(side, block, recording.rate) for side in (0, 1)])
        products += sides @ sides.T
    if abs(products[0, 1]) > _SAME_MIX * np.sqrt(products[0, 0] * products[1, 1]):
        return replace(recording, channels=(recording.channels[int(products[1, 1] > products[0, 0])],))
    return recording


def frame_levels(recording: Recording, channel: int, frame_rate: float) -> Floats:
    """The level of each whole frame, in dB against full scale. A clipped frame gets the level that it had before."""
    size = round(recording.rate / frame_rate)
    samples, levels = recording.channels[channel], [np.zeros(0, np.float32)]
    for start in range(0, len(samples), size * _BLOCK_FRAMES):
        block = samples[start : start + size * _BLOCK_FRAMES].astype(np.float32)
        frames = block[: len(block) // size * size].reshape(-1, size)
        power = np.einsum("ij,ij->i", frames, frames) / (size * FULL_SCALE**2)
        # The samples of speech are roughly Laplacian: a share of exp(-√2 / rms) passes full scale.
        share = np.minimum((np.abs(frames) >= _CLIPPED).mean(axis=1, dtype=np.float32), 0.95)
        unclipped = np.where(share > 0, 2 / np.log(share + 1e-9) ** 2, 0)
        levels.append(10 * np.log10(np.maximum(power, unclipped) + 1e-10))
    return np.concatenate(levels)


def echo_frames(own: Floats, other: Floats, other_speaks: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Frames where this channel holds no more than the other side's leak, given both channels' frame levels.

    The leak is measured on the call itself. On a clean line it comes out at the noise floor and rules nothing out.
    """
    if other_speaks.sum() < _ECHO_FRAMES:
        return np.zeros(len(own), bool)

    def recent_peak(levels: Floats) -> Floats:
        padded = np.pad(levels, (_ECHO_FRAMES, 1), mode="edge")
        return np.lib.stride_tricks.sliding_window_view(padded, _ECHO_FRAMES + 2).max(axis=1)

    source = recent_peak(other)
    leak = float(np.percentile((recent_peak(own) - source)[other_speaks], 30))
    if leak > -_ECHO_LOSS_DB:
        return np.zeros(len(own), bool)
    return own < source + leak + _ECHO_MARGIN_DB
