"""A team's calls and their analyses."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from threading import RLock

import msgspec

from callreview.analysis.judge import RULES_VERSION, judge
from callreview.analysis.lessons import Subject, load_lessons
from callreview.core.analysis import Analysis, Finding, Result, Status, Verdict
from callreview.core.conversation import AgentChoice, Conversation
from callreview.core.errors import CallReviewError
from callreview.core.progress import Progress
from callreview.core.source import Source, content_identity
from callreview.core.spans import Seconds, Span
from callreview.library.schema import connect
from callreview.settings import load_settings, word_list
from callreview.weights.trained import TrainedModels, lesson_name

_ENTRIES = """
    SELECT path, other_half, files.call_id, iif(error IS NULL, status, 'failed'), coalesce(error, reason),
           duration, score, suspicious, doubt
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
    doubt: float = 0.0


class Library:
    """Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.reload()
        self._connection = connect(folder)
        self._lock = RLock()

    def reload(self) -> None:
        """Take up changed settings, word lists and lessons. `refresh` then brings the call list into line."""
        self.settings, self.lessons = load_settings(self.folder), load_lessons(self.folder)
        self._rules = f"{RULES_VERSION}-{content_identity(msgspec.json.encode([self.settings, self.lessons]))}"

    def roll_back(self, subject: Subject) -> None:
        TrainedModels(self.folder).roll_back(lesson_name(subject))
        self.reload()

    def save_words(self, lists: Mapping[str, str]) -> None:
        for name, text in lists.items():
            path = word_list(self.folder, name)
            path.parent.mkdir(exist_ok=True)
            path.with_suffix(".part").write_text(text, encoding="utf-8")
            path.with_suffix(".part").replace(path)
        self.reload()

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
        if result.observed is None or result.identity is None:
            with self._transaction() as database:
                # An earlier analysis is worth more than a failure to repeat it.
                database.execute(
                    """UPDATE files SET error = ?
                       WHERE path = ? AND NOT EXISTS (SELECT 1 FROM analyses WHERE call_id = files.call_id)""",
                    [result.error, _key(source)],
                )
            return
        conversation = result.observed
        summary = self._summary(self._judge(result.identity, conversation))
        with self._transaction() as database:
            database.execute(
                "INSERT OR REPLACE INTO analyses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [result.identity, *summary, msgspec.json.encode(conversation)],
            )
            self.recognise(source, result.identity)

    def analysis(self, call_id: str) -> Analysis:
        """Judged by today's settings and lessons, and by what reviewers said."""
        return self._judge(call_id, self.conversation(call_id))

    def conversation(self, call_id: str) -> Conversation:
        with self._transaction() as database:
            row = database.execute("SELECT conversation FROM analyses WHERE call_id = ?", [call_id]).fetchone()
        if row is None:
            raise CallReviewError("that call's analysis is no longer in the library")
        return msgspec.json.decode(row[0], type=Conversation)

    def decisions(self, call_id: str) -> tuple[AgentChoice | None, list[Verdict]]:
        """The reviewer's choice of agent, and the verdicts in the order given."""
        with self._transaction() as database:
            choice = database.execute("SELECT agent FROM agent_choices WHERE call_id = ?", [call_id]).fetchone()
            return choice[0] if choice else None, list(_verdicts(database, call_id).values())

    def choose_agent(self, call_id: str, agent: AgentChoice) -> None:
        with self._transaction() as database:
            database.execute("INSERT OR REPLACE INTO agent_choices VALUES (?, ?)", [call_id, agent])
            self.summarise(call_id)

    def set_verdict(self, call_id: str, verdict: Verdict | None, replacing: Finding | None = None) -> None:
        """Add a verdict, take back those on a finding, or both."""
        with self._transaction() as database:
            old = [
                [row] for row, given in _verdicts(database, call_id).items() if replacing and given.is_about(replacing)
            ]
            database.executemany("DELETE FROM verdicts WHERE rowid = ?", old)
            if verdict:
                database.execute(
                    "INSERT INTO verdicts (call_id, kind, role, start, finish, outcome) VALUES (?, ?, ?, ?, ?, ?)",
                    [call_id, verdict.kind, verdict.role, *verdict.span, verdict.outcome],
                )
            self.summarise(call_id)

    def calls_to_learn_from(self, unreviewed: int) -> list[str]:
        """Every call with a verdict, and so many others."""
        query = (
            "SELECT call_id FROM analyses WHERE call_id {} IN (SELECT call_id FROM verdicts) ORDER BY call_id LIMIT ?"
        )
        with self._transaction() as database:
            rows = [*database.execute(query.format(""), [-1]), *database.execute(query.format("NOT"), [unreviewed])]
        return [call_id for (call_id,) in rows]

    def refresh(self, progress: Progress) -> None:
        """Work out again each line of the call list that was worked out under other rules."""
        with self._transaction() as database:
            outdated = database.execute("SELECT call_id FROM analyses WHERE rules != ?", [self._rules]).fetchall()
        for index, (call_id,) in enumerate(outdated):
            progress("Scoring calls again", index / len(outdated))
            self.summarise(call_id)

    def summarise(self, call_id: str) -> None:
        with self._transaction() as database:
            database.execute(
                """UPDATE analyses SET (rules, status, reason, duration, score, suspicious, doubt)
                   = (?, ?, ?, ?, ?, ?, ?) WHERE call_id = ?""",
                [*self._summary(self.analysis(call_id)), call_id],
            )

    def _judge(self, call_id: str, conversation: Conversation) -> Analysis:
        return judge(conversation, self.settings, *self.decisions(call_id), self.lessons)

    def _summary(self, analysis: Analysis) -> tuple[object, ...]:
        suspicion = analysis.suspicion
        verdict = (suspicion.score, suspicion.suspicious) if suspicion else (None, False)
        return (
            self._rules,
            analysis.status,
            analysis.status_reason,
            analysis.conversation.duration,
            *verdict,
            analysis.doubt,
        )

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """Within a write that has begun, it joins that one."""
        try:
            with self._lock, nullcontext() if self._connection.in_transaction else self._connection:
                yield self._connection
        except sqlite3.Error as error:
            raise CallReviewError(f"the library in {self.folder} failed: {error}") from error


def _verdicts(database: sqlite3.Connection, call_id: str) -> dict[int, Verdict]:
    rows = database.execute(
        "SELECT rowid, kind, role, start, finish, outcome FROM verdicts WHERE call_id = ? ORDER BY rowid", [call_id]
    )
    return {row: Verdict(kind, role, Span(start, end), outcome) for row, kind, role, start, end, outcome in rows}


def _key(source: Source) -> bytes:
    return os.fsencode(source.path.absolute())


def _stamp(source: Source) -> str:
    try:
        return " ".join(f"{status.st_size}:{status.st_mtime_ns}" for status in (path.stat() for path in source.paths))
    except OSError:
        return ""


def _entry(row: tuple) -> Entry:
    path, other_half, call_id, status, reason, duration, score, suspicious, doubt = row
    source = Source(tuple(Path(os.fsdecode(half)) for half in (path, other_half) if half))
    return Entry(source, call_id, status, reason, duration, score, bool(suspicious), doubt or 0.0)
