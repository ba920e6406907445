"""The inside of the worker process."""

import os
import signal
from contextlib import suppress
from ctypes import c_bool
from multiprocessing.connection import Connection
from pathlib import Path

from callreview.core.conversation import Turn
from callreview.core.errors import CallReviewError, CancelledError
from callreview.core.source import Source
from callreview.jobs.events import Finished, Progressed, Stalled, Transcribed
from callreview.settings import Settings


def serve(connection: Connection, cancelled: c_bool, settings: Settings, library: Path) -> None:
    """For each source received, send events and Results, and then Finished, Stalled, or None if cancelled."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    if hasattr(os, "nice"):
        os.nice(10)  # playback and the window come first

    # Imported here: the window's process imports this module only to name this function.
    from callreview.engines.loaded import Engines
    from callreview.jobs.analyse import observe

    engines = Engines(settings, library)

    def work(source: Source, identity: str) -> Finished | Stalled | None:
        def progress(stage: str, done: float) -> None:
            if cancelled.value:
                raise CancelledError
            connection.send(Progressed(source, stage, done))

        def transcribed(turns: list[Turn]) -> None:
            connection.send(Transcribed(source, turns))

        try:
            engines.set_up(progress)
            progress("Loading the models", 0.0)
            if not source.is_chat:
                engines.load()
            for result in observe(source, engines, progress, transcribed, identity):
                connection.send(result)
                if result.observed and result.observed.layout == "chat":
                    progress("Reading chats", 0.0)
        except CancelledError:
            return None
        except (CallReviewError, OSError) as error:
            return Stalled(str(error))
        return Finished(source)

    with suppress(EOFError, ConnectionError):  # the parent has gone
        while True:
            source, identity, settings = connection.recv()
            engines.follow(settings)
            connection.send(work(source, identity))
