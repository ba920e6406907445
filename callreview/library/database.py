"""The database's tables, opening it, and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from threading import RLock

from callreview.core.errors import CallReviewError
from callreview.core.files import make_private

FORMAT_VERSION = 1

_TABLES = """
-- Where recordings were last seen. A file has a call once it has been read.
CREATE TABLE IF NOT EXISTS files (
    path BLOB NOT NULL,
    part INTEGER NOT NULL DEFAULT 0,
    other_half BLOB,
    stamp TEXT NOT NULL,
    call_id TEXT,
    error TEXT,
    -- Whose call it is: as the file or its side-car says, and with what names and logs say as of `described`.
    own BLOB NOT NULL DEFAULT '{}',
    found BLOB NOT NULL DEFAULT '{}',
    described TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (path, part)
);
CREATE INDEX IF NOT EXISTS files_by_call ON files (call_id);

-- What the machine found. The summary follows from the conversation, by the rules that `rules` names.
CREATE TABLE IF NOT EXISTS analyses (
    call_id TEXT PRIMARY KEY,
    rules TEXT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT,
    duration REAL,
    score REAL,
    suspicious INTEGER NOT NULL,
    doubt REAL NOT NULL,
    conversation BLOB NOT NULL
);

-- What people decided, which a new analysis leaves alone.
CREATE TABLE IF NOT EXISTS agent_choices (
    call_id TEXT PRIMARY KEY,
    agent TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS assignments (
    call_id TEXT PRIMARY KEY,
    agent TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS masks (
    call_id TEXT NOT NULL,
    start REAL NOT NULL,
    finish REAL NOT NULL
);
CREATE INDEX IF NOT EXISTS masks_by_call ON masks (call_id);
CREATE TABLE IF NOT EXISTS verdicts (
    call_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    role TEXT,
    start REAL NOT NULL,
    finish REAL NOT NULL,
    outcome TEXT NOT NULL,
    given TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX IF NOT EXISTS verdicts_by_call ON verdicts (call_id);
"""


CALL_TABLES = ("analyses", "agent_choices", "assignments", "masks", "verdicts")


class Database:
    """Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._connection = _connect(folder)
        self._lock = RLock()

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """Within a write that has begun, it joins that one."""
        try:
            with self._lock, nullcontext() if self._connection.in_transaction else self._connection:
                yield self._connection
        except sqlite3.Error as error:
            raise CallReviewError(f"the library in {self.folder} failed: {error}") from error

    def _purge(self) -> None:
        """Deleted rows are overwritten, but the write-ahead log still holds the pages as they were."""
        with self._transaction() as database:
            if database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise CallReviewError("another program is reading the library; the erasure is complete once it closes")


def _connect(folder: Path) -> sqlite3.Connection:
    try:
        make_private(folder)
        path = folder / "library.sqlite"
        path.touch(mode=0o600)
        connection = sqlite3.connect(path, timeout=10, check_same_thread=False)
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            connection.close()
            raise CallReviewError(f"the library in {folder} was saved by a newer callreview; upgrade to open it")
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
        if version == 0:
            connection.executescript(f"BEGIN IMMEDIATE; {_TABLES} PRAGMA user_version = {FORMAT_VERSION}; COMMIT")
    except (OSError, sqlite3.Error) as error:
        raise CallReviewError(f"the library in {folder} cannot be opened: {error}") from error
    return connection
