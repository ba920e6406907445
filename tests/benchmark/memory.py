"""The worker's memory on a two-hour call, in the worst case: wideband stereo, dense with speech."""

from tests.benchmark.calls import repeated
from tests.benchmark.window import in_window, reopening


def measure(scratch):
    figures = in_window(scratch / "long", repeated(scratch / "two-hours.wav", 7200, rate=16_000))
    yield "Two-hour call: the worker's peak memory", f"{figures['memory'] / 1e9:.2f} GB", "2 GB"
    yield "Two-hour call: waveform / analysed", "{waveform:.1f} / {analysed:.0f} s".format(**figures), ""
    yield from ((what, figure, "") for what, figure, _ in reopening("Two-hour call", figures))
