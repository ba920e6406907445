"""Engines that are ready to use, with the first run's set-up shown."""

from pathlib import Path

from callreview.cli.progress import ProgressLine
from callreview.engines.loaded import Engines
from callreview.settings import load_settings


def ready_engines(library: Path) -> Engines:
    engines = Engines(load_settings(library), library)
    with ProgressLine() as progress:
        engines.set_up(progress)
    return engines
