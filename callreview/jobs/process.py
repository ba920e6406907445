"""The inside of the worker process."""

import os
import signal
from contextlib import suppress
from ctypes import c_bool
from multiprocessing.connection import Connection
from pathlib import Path

from callreview.core.errors import CallReviewError, CancelledError
from callreview.core.source import Source
from callreview.jobs.events import Progressed, Stalled, Transcribed
from callreview.settings import Settings


def serve(connection: Connection, cancelled: c_bool, settings: Settings, library: Path) -> None:
    """For each source received, send events and then a Result, a Stalled, or None if it was cancelled."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    if hasattr(os, "nice"):
        os.nice(10)  # playback and the window come first

    # Imported here: the window's process imports this module only to name this function.
    from callreview.engines.loaded import Engines
    from callreview.jobs.analyse import analyse

    engines = Engines(settings, library)

    def work(source: Source) -> object:
        def progress(stage: str, done: float) -> None:
            if cancelled.value:
                raise CancelledError
            connection.send(Progressed(source, stage, done))

        try:
            engines.set_up(progress)
            progress("Loading the models", 0.0)
            engines.load()
            return next(
                analyse(
                    source, engines, progress, provisional=lambda turns: connection.send(Transcribed(source, turns))
                )
            )
        except CancelledError:
            return None
        except (CallReviewError, OSError) as error:
            return Stalled(str(error))

    with suppress(EOFError, ConnectionError):  # the parent has gone
        while True:
            connection.send(work(connection.recv()))
