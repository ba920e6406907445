"""From a file to a Recording, with PyAV."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
import soxr
from av.container import InputContainer
from numpy.typing import NDArray

from callreview.audio.channels import separate_sides
from callreview.audio.recording import MODEL_RATE, PHONE_RATE, Floats, Recording, to_pcm
from callreview.core.errors import UnreadableError
from callreview.core.source import Source

LONGEST_HOURS = 8
LARGEST_GB = 4

# Headerless files can be told only by their extension: demuxer and sample rate.
_HEADERLESS = {
    ".ulaw": ("mulaw", 8000),
    ".ul": ("mulaw", 8000),
    ".pcm": ("mulaw", 8000),
    ".alaw": ("alaw", 8000),
    ".al": ("alaw", 8000),
    ".sln": ("s16le", 8000),
    ".sln16": ("s16le", 16000),
    ".gsm": ("gsm", 8000),
    ".g722": ("g722", 16000),
}
_HEADERS = (b"RIFF", b"OggS", b"fLaC", b"ID3")
# FFmpeg follows playlists whatever their extension, so only plain containers are let in.
_CONTAINERS = "wav,w64,mp3,flac,ogg,mov,matroska,asf,amr,aac,au,aiff,caf"
_BLOCK_SAMPLES = 1 << 17
_TOO_LONG = f"longer than the limit of {LONGEST_HOURS} hours"


def decode(source: Source) -> Recording:
    """The call as one channel a side, or as one mix where the sides cannot be told apart."""
    halves = [decode_file(path) for path in source.paths]
    return separate_sides(halves[0] if len(halves) == 1 else _joined(halves))


def decode_file(path: Path) -> Recording:
    try:
        size = path.stat().st_size
        if size == 0:
            raise UnreadableError("the file is empty")
        if size > LARGEST_GB << 30:
            raise UnreadableError(f"larger than the limit of {LARGEST_GB} GB")
        with path.open("rb") as file:
            return decode_stream(file, path.suffix)
    except OSError as error:
        raise UnreadableError(error.strerror) from error


def decode_stream(file: BinaryIO, suffix: str = "") -> Recording:
    try:
        with _open(file, suffix.lower()) as container:
            return _read(container)
    except av.FFmpegError as error:
        raise UnreadableError("not audio, or in a format that cannot be read") from error


def _open(file: BinaryIO, suffix: str) -> InputContainer:
    has_header = file.read(4).startswith(_HEADERS)
    file.seek(0)
    demuxer, options = None, {"format_whitelist": _CONTAINERS}
    if suffix in _HEADERLESS and not has_header:
        demuxer, rate = _HEADERLESS[suffix]
        options = {"sample_rate": str(rate)}
    options["protocol_whitelist"] = "none"
    return av.open(file, "r", format=demuxer, container_options=options, buffer_size=1 << 18)


def _read(container: InputContainer) -> Recording:
    if not container.streams.audio or container.streams.audio[0].codec_context is None:
        raise UnreadableError("the file has no audio track that can be read")
    rate = PHONE_RATE if container.streams.audio[0].rate <= PHONE_RATE else MODEL_RATE
    sides = min(2, max(1, container.streams.audio[0].channels))
    # A bytearray grows in place, where joining a list of blocks would hold the call twice.
    channels = [bytearray() for _ in range(sides)]
    for block in _resampled(_blocks(container, sides), rate):
        for channel, samples in zip(channels, block.T, strict=True):
            channel += to_pcm(np.nan_to_num(samples)).data
        # Headers lie about length (killed recorders), so the limit is on what decodes.
        if len(channels[0]) > 2 * rate * 3600 * LONGEST_HOURS:
            raise UnreadableError(_TOO_LONG)
    return Recording(tuple(np.frombuffer(channel, np.int16) for channel in channels), rate)


def _resampled(blocks: Iterator[tuple[Floats, int]], rate: int) -> Iterator[Floats]:
    stream, stream_rate, nothing = None, None, np.zeros(0, np.float32)
    for block, block_rate in blocks:
        if stream is None or block_rate != stream_rate:
            if stream:
                yield stream.resample_chunk(nothing, last=True)
            stream, stream_rate, nothing = soxr.ResampleStream(block_rate, rate, block.shape[1]), block_rate, block[:0]
        yield stream.resample_chunk(block)
    if stream:
        yield stream.resample_chunk(nothing, last=True)


def _blocks(container: InputContainer, sides: int) -> Iterator[tuple[Floats, int]]:
    """Long (samples, sides) blocks with their rate: converting each 20 ms frame alone is several times slower."""
    fifo, shape, rate = av.AudioFifo(), None, 0
    for frame in _frames(container):
        if isinstance(frame, float):
            yield from _drained(fifo, sides)
            rate = rate or container.streams.audio[0].rate
            yield np.zeros((round(frame * rate), sides), np.float32), rate
            continue
        if (frame_shape := (frame.sample_rate, frame.format.name, frame.layout.nb_channels)) != shape:
            yield from _drained(fifo, sides)
            fifo, shape, rate = av.AudioFifo(), frame_shape, frame.sample_rate
        frame.pts = None
        fifo.write(frame)
        if fifo.samples >= _BLOCK_SAMPLES:
            yield from _drained(fifo, sides)
    yield from _drained(fifo, sides)


def _drained(fifo: av.AudioFifo, sides: int) -> Iterator[tuple[Floats, int]]:
    if fifo.samples and (frame := fifo.read()):
        converter = av.AudioResampler("flt", "stereo" if sides == 2 else "mono")
        for converted in converter.resample(frame):
            yield np.asarray(converted.to_ndarray(), np.float32).reshape(-1, sides), frame.sample_rate


def _frames(container: InputContainer) -> Iterator[av.AudioFrame | float]:
    """Decoded frames. A rejected packet gives its length in seconds instead, so that later times stay right."""
    stream = container.streams.audio[0]
    started = False
    try:
        for packet in container.demux(stream):
            started = True
            try:
                yield from stream.decode(packet)
            except av.FFmpegError:
                yield min(1.0, max(0.0, float((packet.duration or 0) * (stream.time_base or 0))))
    except av.FFmpegError:
        # A cut-off end loses only itself.
        if not started:
            raise


def _joined(halves: list[Recording]) -> Recording:
    rate = max(half.rate for half in halves)
    sides = [_one_side(half, rate) for half in halves]
    length = max(len(side) for side in sides)
    return Recording(tuple(np.pad(side, (0, length - len(side))) for side in sides), rate)


def _one_side(half: Recording, rate: int) -> NDArray[np.int16]:
    side = half.channels[0] if len(half.channels) == 1 else half.channels[0] // 2 + half.channels[1] // 2
    return side if half.rate == rate else soxr.resample(side, half.rate, rate)
