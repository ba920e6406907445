"""A team's calls and their analyses."""

import sqlite3
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from callreview.analysis.judge import RULES_VERSION, judge
from callreview.analysis.lessons import Subject, load_lessons
from callreview.analysis.masking.masks import mask_stored
from callreview.core.analysis import Analysis, Finding, Result, Verdict
from callreview.core.conversation import AgentChoice, Conversation
from callreview.core.errors import CallReviewError
from callreview.core.files import write_private
from callreview.core.progress import Progress
from callreview.core.source import Source, content_identity
from callreview.core.spans import Span
from callreview.library.database import CALL_TABLES
from callreview.library.files import Entry, Files
from callreview.origin.dates import Order
from callreview.origin.directory import Directory, Table
from callreview.settings import load_settings, word_list
from callreview.weights.trained import TrainedModels, lesson_name


class Library(Files):
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.reload()
        super().__init__(folder)

    def reload(self) -> None:
        """Take up changed settings, lists, tables and lessons. `refresh` then brings the call list into line."""
        self.settings, self.lessons = load_settings(self.folder), load_lessons(self.folder)
        self.directory = Directory(self.folder, self.settings.numbers)
        self._rules = f"{RULES_VERSION}-{content_identity(msgspec.json.encode([self.settings, self.lessons]))}"

    def roll_back(self, subject: Subject) -> None:
        TrainedModels(self.folder).roll_back(lesson_name(subject))
        self.reload()

    def save_words(self, lists: Mapping[str, str]) -> None:
        for name, text in lists.items():
            write_private(word_list(self.folder, name), text.encode())
        self.reload()

    def save_patterns(self, patterns: list[str]) -> None:
        self.directory.save_patterns(patterns)
        self.reload()

    def import_table(self, table: Table, path: Path, order: Order | None) -> str:
        report = self.directory.import_table(table, path, order)
        self.reload()
        return report

    def save(self, source: Source, result: Result) -> None:
        if result.observed is None or result.identity is None:
            self._fail(source, result.error)
            return
        conversation = self._masked(result.identity, result.observed)
        summary = self._summary(self._judge(result.identity, conversation))
        with self._transaction() as database:
            database.execute(
                "INSERT OR REPLACE INTO analyses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [result.identity, *summary, msgspec.json.encode(conversation)],
            )
            listed = self._list_chat(database, source, result.identity) if conversation.layout == "chat" else source
            self.recognise(listed, result.identity, conversation.metadata)

    def mask(self, call_id: str, span: Span) -> None:
        """For good: a new analysis is masked there before it is stored."""
        with self._transaction() as database:
            database.execute("INSERT INTO masks VALUES (?, ?, ?)", [call_id, *span])
            self._mask_again(call_id)
            self.summarise(call_id)
        self._purge()

    def remove(self, entries: Iterable[Entry]) -> None:
        """With the calls' voice features and what people decided. Copies of a call go with it."""
        with self._transaction() as database:
            for entry in entries:
                self._unlist(database, entry)
                for table in CALL_TABLES:
                    database.execute(f"DELETE FROM {table} WHERE call_id = ?", [entry.call_id])
        self._purge()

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
        self._describe_again()
        erased = False
        try:
            for index, (call_id,) in enumerate(outdated):
                progress("Scoring calls again", index / len(outdated))
                with self._transaction():
                    erased |= self._mask_again(call_id)
                    self.summarise(call_id)
        finally:
            if erased:
                self._purge()

    def summarise(self, call_id: str) -> None:
        with self._transaction() as database:
            database.execute(
                """UPDATE analyses SET (rules, status, reason, duration, score, suspicious, doubt)
                   = (?, ?, ?, ?, ?, ?, ?) WHERE call_id = ?""",
                [*self._summary(self.analysis(call_id)), call_id],
            )

    def _masked(self, call_id: str, conversation: Conversation) -> Conversation:
        with self._transaction() as database:
            by_hand = database.execute("SELECT start, finish FROM masks WHERE call_id = ?", [call_id]).fetchall()
        return mask_stored(conversation, self.settings.masking, [Span(*row) for row in by_hand])

    def _mask_again(self, call_id: str) -> bool:
        stored = self.conversation(call_id)
        if changed := (masked := self._masked(call_id, stored)) != stored:
            with self._transaction() as database:
                query = "UPDATE analyses SET conversation = ? WHERE call_id = ?"
                database.execute(query, [msgspec.json.encode(masked), call_id])
        return changed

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


def _verdicts(database: sqlite3.Connection, call_id: str) -> dict[int, Verdict]:
    rows = database.execute(
        "SELECT rowid, kind, role, start, finish, outcome FROM verdicts WHERE call_id = ? ORDER BY rowid", [call_id]
    )
    return {row: Verdict(kind, role, Span(start, end), outcome) for row, kind, role, start, end, outcome in rows}
