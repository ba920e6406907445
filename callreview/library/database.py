"""Opening the database, and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import RLock, get_ident
from typing import Any

from callreview.core.errors import CallReviewError
from callreview.core.files import make_private
from callreview.library.schema import FORMAT_VERSION, TABLES

_WRITER = """
    PRAGMA page_size = 16384;  -- a call's words fit on one
    PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON
"""
_PATIENCE = 120  # seconds: another program may be erasing calls from a large index


class Database:
    """Safe to share between threads. It has one writer, and readers never wait for that."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock, self._writing_thread = RLock(), 0
        self._readers: SimpleQueue[sqlite3.Connection] = SimpleQueue()
        with self._explained():
            make_private(folder)
            (folder / "library.sqlite").touch(mode=0o600)
            self._writer = self._connect()
            (version,) = self._writer.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                self._writer.close()
                raise CallReviewError(f"the library in {folder} was saved by a newer callreview; upgrade to open it")
            self._writer.executescript(_WRITER)
            if version == 0:
                self._writer.executescript(f"BEGIN IMMEDIATE; {TABLES} PRAGMA user_version = {FORMAT_VERSION}; COMMIT")

    def close(self) -> None:
        with self._lock:
            while not self._readers.empty():
                self._readers.get().close()
            self._writer.close()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Within a write that has begun, it joins that one."""
        with self._lock, self._explained():
            if self._writer.in_transaction:
                yield self._writer
                return
            self._writer.execute("BEGIN IMMEDIATE")
            self._writing_thread = get_ident()
            try:
                with self._writer:
                    yield self._writer
            finally:
                self._writing_thread = 0

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Within a write, it sees what that has written."""
        with self._explained():
            if self._writing_thread == get_ident():
                yield self._writer
                return
            try:
                reader = self._readers.get_nowait()
            except Empty:
                reader = self._connect()
            try:
                yield reader
            finally:
                self._readers.put(reader)

    def rows(self, query: str, *values: object) -> list[tuple]:
        with self.reading() as connection:
            return connection.execute(query, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        """The first row's first column, or None."""
        return next((row[0] for row in self.rows(query, *values)), None)

    def purge(self) -> None:
        """Deleted rows are overwritten, but the index still holds their words, and the log the pages as they were."""
        with self.writing() as connection:
            connection.execute("INSERT INTO words (words) VALUES ('optimize')")
        with self._lock, self._explained():
            if self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise CallReviewError("another program is reading the library; open it again to complete the erasure")

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.folder / "library.sqlite", _PATIENCE, check_same_thread=False, isolation_level=None
        )
        connection.executescript("PRAGMA mmap_size = 2147418112; PRAGMA temp_store = MEMORY")
        return connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise CallReviewError(f"the library in {self.folder} failed: {error}") from error
