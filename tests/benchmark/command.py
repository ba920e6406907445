"""`callreview analyze`, from the start of the process to its end."""

import statistics
import subprocess
import sys
import time

from tests.benchmark.calls import repeated
from tests.reference import HARPER


def seconds(path, library):
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "callreview", "analyze", path, "--library", library], check=True, capture_output=True
    )
    return time.perf_counter() - start


def measure(scratch):
    for name, path, target in (
        ("a one-minute call", HARPER / "01f7ec37.wav", "6 s"),
        ("a one-minute call, dense with speech", repeated(scratch / "minute.wav", 60), "6 s"),
        ("a ten-minute call, dense with speech", repeated(scratch / "ten.wav", 600), ""),
    ):
        yield (
            f"analyze, whole process: {name}",
            f"{statistics.median(seconds(path, scratch) for _ in range(3)):.1f} s",
            target,
        )
