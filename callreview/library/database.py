"""The database's tables, and opening it."""

import sqlite3
from pathlib import Path

from callreview.core.errors import CallReviewError

FORMAT_VERSION = 1

_TABLES = """
-- Where recordings were last seen. A file has a call once it has been read.
CREATE TABLE IF NOT EXISTS files (
    path BLOB PRIMARY KEY,
    other_half BLOB,
    stamp TEXT NOT NULL,
    call_id TEXT,
    error TEXT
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


def connect(folder: Path) -> sqlite3.Connection:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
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
