"""A team's calls and their analyses."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from threading import RLock

import msgspec

from callreview.analysis.judge import RULES_VERSION, judge
from callreview.core.analysis import Analysis, Result, Status
from callreview.core.conversation import AgentChoice, Conversation
from callreview.core.errors import CallReviewError
from callreview.core.source import Source
from callreview.core.spans import Seconds
from callreview.library.schema import connect
from callreview.settings import load_settings

_ENTRIES = """
    SELECT path, other_half, files.call_id, iif(error IS NULL, status, 'failed'), coalesce(error, reason),
           duration, score, suspicious
    FROM files LEFT JOIN analyses USING (call_id)
"""


@dataclass(frozen=True, slots=True)
class Entry:
    """A line of the call list."""

    source: Source
    call_id: str | None = None
    status: Status | None = None  # None: not analysed yet
    reason: str | None = None
    duration: Seconds | None = None
    score: float | None = None
    suspicious: bool = False


class Library:
    """Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings = load_settings(folder)
        self._rules = f"{RULES_VERSION}-{hashlib.sha256(msgspec.json.encode(self.settings)).hexdigest()[:12]}"
        self._connection = connect(folder)
        self._lock = RLock()

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def add(self, sources: Iterable[Source]) -> list[Entry]:
        """List the files. One that has changed since it was last seen, or that failed, is to be read again."""
        stamped = [(Source(tuple(path.absolute() for path in source.paths)), _stamp(source)) for source in sources]
        with self._transaction() as database:
            database.executemany(
                """INSERT INTO files (path, other_half, stamp) VALUES (?, ?, ?)
                   ON CONFLICT DO UPDATE SET other_half = excluded.other_half, error = NULL,
                       stamp = iif(excluded.stamp = '', stamp, excluded.stamp),
                       call_id = iif(excluded.stamp IN (stamp, ''), call_id, NULL)""",
                [
                    (_key(source), os.fsencode(source.paths[1]) if source.paths[1:] else None, stamp)
                    for source, stamp in stamped
                ],
            )
            # A half that was listed before the other arrived is no call of its own.
            database.execute("DELETE FROM files WHERE path IN (SELECT other_half FROM files)")
            return [self.entry(source) for source, _ in stamped]

    def has_changed(self, source: Source) -> bool:
        """Whether the file is there, but is not what was listed."""
        stamp = _stamp(source)
        with self._transaction() as database:
            listed = database.execute("SELECT stamp FROM files WHERE path = ?", [_key(source)]).fetchone()
        return bool(stamp) and listed != (stamp,)

    def entries(self) -> list[Entry]:
        with self._transaction() as database:
            return [_entry(row) for row in database.execute(f"{_ENTRIES} ORDER BY files.rowid")]

    def entry(self, source: Source) -> Entry:
        with self._transaction() as database:
            row = database.execute(f"{_ENTRIES} WHERE path = ?", [_key(source)]).fetchone()
        return _entry(row) if row else Entry(source)

    def recognise(self, source: Source, call_id: str) -> bool:
        """Tie the file to its call, and say whether that is already analysed, as a moved or renamed file is."""
        with self._transaction() as database:
            database.execute("UPDATE files SET call_id = ?, error = NULL WHERE path = ?", [call_id, _key(source)])
            twins = database.execute("SELECT path FROM files WHERE call_id = ?", [call_id]).fetchall()
            gone = [twin for twin in twins if not Path(os.fsdecode(twin[0])).exists()]
            database.executemany("DELETE FROM files WHERE path = ?", gone)
            return database.execute("SELECT 1 FROM analyses WHERE call_id = ?", [call_id]).fetchone() is not None

    def save(self, source: Source, result: Result) -> None:
        if result.analysis is None or result.identity is None:
            with self._transaction() as database:
                # An earlier analysis is worth more than a failure to repeat it.
                database.execute(
                    """UPDATE files SET error = ?
                       WHERE path = ? AND NOT EXISTS (SELECT 1 FROM analyses WHERE call_id = files.call_id)""",
                    [result.error, _key(source)],
                )
            return
        conversation = result.analysis.conversation
        summary = self._summary(self._judge(result.identity, conversation))
        with self._transaction() as database:
            database.execute(
                "INSERT OR REPLACE INTO analyses VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                [result.identity, *summary, msgspec.json.encode(conversation)],
            )
            self.recognise(source, result.identity)

    def analysis(self, call_id: str) -> Analysis | None:
        """Judged by today's settings and the reviewer's choice of agent."""
        with self._transaction() as database:
            row = database.execute("SELECT conversation FROM analyses WHERE call_id = ?", [call_id]).fetchone()
        return self._judge(call_id, msgspec.json.decode(row[0], type=Conversation)) if row else None

    def choose_agent(self, call_id: str, agent: AgentChoice) -> None:
        with self._transaction() as database:
            database.execute("INSERT OR REPLACE INTO agent_choices VALUES (?, ?)", [call_id, agent])
            database.execute("UPDATE analyses SET rules = '' WHERE call_id = ?", [call_id])
        self.summarise(call_id)

    def outdated(self) -> list[str]:
        """Calls whose line in the list was worked out under other settings."""
        with self._transaction() as database:
            return [
                call_id
                for (call_id,) in database.execute("SELECT call_id FROM analyses WHERE rules != ?", [self._rules])
            ]

    def summarise(self, call_id: str) -> None:
        with self._transaction() as database:
            if analysis := self.analysis(call_id):
                database.execute(
                    """UPDATE analyses SET (rules, status, reason, duration, score, suspicious) = (?, ?, ?, ?, ?, ?)
                       WHERE call_id = ?""",
                    [*self._summary(analysis), call_id],
                )

    def _judge(self, call_id: str, conversation: Conversation) -> Analysis:
        with self._transaction() as database:
            choice = database.execute("SELECT agent FROM agent_choices WHERE call_id = ?", [call_id]).fetchone()
        return judge(conversation, self.settings, choice[0] if choice else None)

    def _summary(self, analysis: Analysis) -> tuple[object, ...]:
        suspicion = analysis.suspicion
        verdict = (suspicion.score, suspicion.suspicious) if suspicion else (None, False)
        return self._rules, analysis.status, analysis.status_reason, analysis.conversation.duration, *verdict

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """Within a write that has begun, it joins that one."""
        try:
            with self._lock, nullcontext() if self._connection.in_transaction else self._connection:
                yield self._connection
        except sqlite3.Error as error:
            raise CallReviewError(f"the library in {self.folder} failed: {error}") from error


def _key(source: Source) -> bytes:
    return os.fsencode(source.path.absolute())


def _stamp(source: Source) -> str:
    try:
        return " ".join(f"{status.st_size}:{status.st_mtime_ns}" for status in (path.stat() for path in source.paths))
    except OSError:
        return ""


def _entry(row: tuple) -> Entry:
    path, other_half, call_id, status, reason, duration, score, suspicious = row
    source = Source(tuple(Path(os.fsdecode(half)) for half in (path, other_half) if half))
    return Entry(source, call_id, status, reason, duration, score, bool(suspicious))
