"""A queue of calls, analysed one by one in another process and saved to the library."""

import multiprocessing
from collections.abc import Callable, Iterable
from ctypes import c_bool
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from threading import Condition, Thread

from callreview.core.analysis import Result
from callreview.core.errors import CallReviewError, UnreadableError
from callreview.core.source import Source
from callreview.jobs.events import Event, Finished, Progressed, Stalled, Transcribed
from callreview.jobs.process import serve
from callreview.library.library import Library

_SPAWN = multiprocessing.get_context("spawn")


class Worker:
    """`tell` is called on a thread of the worker's own. The process starts with the first call that needs it."""

    def __init__(self, library: Library, tell: Callable[[Event], None]) -> None:
        self._library, self._tell = library, tell
        self._waiting: dict[Source, bool] = {}  # in order, and whether to analyse it even if that has been done
        self._current: Source | None = None
        self._closed = False
        self._changed = Condition()
        self._cancelled = _SPAWN.RawValue(c_bool)  # without a lock, which a killed process could leave held
        self.process: BaseProcess | None = None
        self._connection: Connection | None = None
        self._thread = Thread(target=self._run, name="worker", daemon=True)
        self._thread.start()

    def is_queued(self, source: Source) -> bool:
        return source in self._waiting or source == self._current

    @property
    def backlog(self) -> int:
        return len(self._waiting) + (self._current is not None)

    def enqueue(self, sources: Iterable[Source], first: bool = False, again: bool = False) -> None:
        with self._changed:
            running = None if self._cancelled.value else self._current
            added = {source: again or self._waiting.get(source, False) for source in sources if source != running}
            self._waiting = (added | self._waiting | added) if first else (self._waiting | added)
            self._changed.notify()

    def cancel(self) -> None:
        """Stop the call under way, and drop those that wait."""
        with self._changed:
            self._waiting = {}
            self._cancelled.value = True

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
            if self.process:
                self.process.kill()
        self._thread.join()
        self._end_process()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)
                if self._closed:
                    return
                source = self._current = next(iter(self._waiting))
                again = self._waiting.pop(source)
                self._cancelled.value = False
            try:
                self._work(source, again)
            except CallReviewError as error:
                self.cancel()
                self._tell(Stalled(str(error)))
            self._current = None
            self._tell(Finished(source))

    def _work(self, source: Source, again: bool) -> None:
        self._tell(Progressed(source, "Reading", 0.0))
        try:
            identity = source.identity()
            if again or not self._library.recognise(source, identity):
                self._analyse(source, identity)
        except UnreadableError as error:
            self._library.save(source, Result(source.path, error=str(error)))

    def _analyse(self, source: Source, identity: str) -> None:
        chats = False
        try:
            connection = self._connect()
            connection.send((source, identity, self._library.settings))
            while isinstance(message := connection.recv(), Progressed | Transcribed | Result):
                if isinstance(message, Result):
                    chats |= bool(message.observed and message.observed.layout == "chat")
                    self._library.save(source, message)
                else:
                    self._tell(message)
        except (EOFError, OSError) as error:
            self._end_process()
            if not self._closed:
                raise UnreadableError("the analysis stopped unexpectedly, perhaps for lack of memory") from error
            return
        except CallReviewError:
            self._end_process()  # or the rest of its answers would be taken for the next call's
            raise
        if isinstance(message, Stalled):
            raise CallReviewError(message.reason)
        if message and chats:
            self._library.finish_chats(source)

    def _connect(self) -> Connection:
        with self._changed:
            if self._closed:
                raise EOFError
            if self.process and not self.process.is_alive():
                self._end_process()
            if self._connection is None:
                self._connection, theirs = _SPAWN.Pipe()
                arguments = (theirs, self._cancelled, self._library.settings, self._library.folder)
                self.process = _SPAWN.Process(target=serve, args=arguments, name="callreview worker", daemon=True)
                self.process.start()
                theirs.close()
            return self._connection

    def _end_process(self) -> None:
        with self._changed:
            if self.process and self._connection:
                self._connection.close()
                self.process.kill()
                self.process.join()
            self.process = self._connection = None
