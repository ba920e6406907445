"""A team's calls, their analyses, and what people decided about them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec

from callreview.analysis.judge import RULES_VERSION, judge
from callreview.analysis.lessons import Subject, load_lessons
from callreview.analysis.masking.masks import mask_stored
from callreview.analysis.rules import Saved, load_saved, with_rules, write_saved
from callreview.analysis.said import Hit, Searcher
from callreview.core.analysis import Analysis, Finding, Result, Verdict
from callreview.core.conversation import AgentChoice, Conversation
from callreview.core.errors import CallReviewError
from callreview.core.files import write_private
from callreview.core.progress import Progress, quiet
from callreview.core.query import parse_query
from callreview.core.source import Source, content_identity
from callreview.core.spans import Span
from callreview.library.backups import Backups
from callreview.library.dashboard import Group, Grouping, dashboard
from callreview.library.database import Database
from callreview.library.entry import Entry, read_entries
from callreview.library.files import Files
from callreview.library.lines import write_summary
from callreview.library.retention import delete_calls, finish_erasing
from callreview.library.search import Search
from callreview.origin.dates import Order
from callreview.origin.directory import Directory, Table
from callreview.settings import load_settings, word_list
from callreview.weights.trained import TrainedModels, lesson_name

_PAGE = 200

_read_conversation = msgspec.json.Decoder(Conversation).decode


class Library:
    """Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.reload()
        self.database = Database(folder)
        self.files = Files(self.database, lambda: self.directory)
        self.backups = Backups(self.database)

    def close(self) -> None:
        self.database.close()

    def reload(self) -> None:
        """Take up changed settings, lists, tables and lessons. `refresh` then brings the call list into line."""
        self.settings, self.lessons = load_settings(self.folder), load_lessons(self.folder)
        self.directory, self.saved = Directory(self.folder, self.settings.numbers), load_saved(self.folder)
        self._rules = f"{RULES_VERSION}-{content_identity(msgspec.json.encode([self.settings.judging, self.lessons]))}"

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

    def save_searches(self, saved: Saved) -> None:
        for text in saved.views.values():
            Search(self.database, saved, text)
        write_saved(self.folder, saved)
        self.reload()

    def import_table(self, table: Table, path: Path, order: Order | None) -> str:
        report = self.directory.import_table(table, path, order)
        self.reload()
        return report

    def add(self, sources: Sequence[Source]) -> list[Entry]:
        self.files.add({source: source.stamp() for source in sources})
        return [self.files.entry(source) for source in sources]

    def search(self, *queries: str) -> Search:
        return Search(self.database, self.saved, *queries)

    def entries(self, query: str = "") -> list[Entry]:
        return self.entries_at(self.search(query).lines())

    def entries_at(self, lines: Sequence[int]) -> list[Entry]:
        return read_entries(self.database, lines)

    def results(self, lines: Sequence[int]) -> Iterator[tuple[Entry, Result]]:
        """One by one, so that any number fit in memory. Files that are still waiting have none."""
        for start in range(0, len(lines), _PAGE):
            for entry in self.entries_at(lines[start : start + _PAGE]):
                if entry.status:
                    analysis = self.analysis(entry.call_id) if entry.call_id else None
                    yield entry, Result(entry.source.path, entry.call_id, analysis, error=entry.reason)

    def hits(self, analysis: Analysis, search: Search) -> list[Hit]:
        if not search.spoken:
            return []
        searcher = Searcher(analysis.conversation, analysis.roles)
        return sorted(
            {hit for query in search.spoken for hit in searcher.find(query) or ()}, key=lambda hit: hit.anchor
        )

    def names(self, column: Literal["who", "team"]) -> list[str]:
        rows = self.database.rows(f"SELECT DISTINCT {column} FROM calls WHERE {column} NOT NULL")
        return sorted((name for (name,) in rows), key=str.casefold)

    def dashboard(self, query: str, by: Grouping) -> list[Group]:
        return dashboard(self.database, self.search(query), query, by)

    def save(self, source: Source, result: Result) -> int | None:
        """Gives the call's line."""
        if result.observed is None or result.identity is None:
            self.files.fail(source, result.error)
            return None
        observed = result.observed
        with self.database.writing() as connection:
            conversation = self._masked(result.identity, observed)
            line = self.files.line_for(source, result.identity, observed.metadata, observed.layout == "chat")
            connection.execute(
                "INSERT OR REPLACE INTO conversations VALUES (?, ?)", [line, msgspec.json.encode(conversation)]
            )
            write_summary(connection, line, self._judge(result.identity, conversation), self._rules)
        return line

    def analysis(self, call_id: str) -> Analysis:
        """Judged by today's settings, rules and lessons, and by what reviewers said."""
        conversation = self.conversation(call_id)
        entries = self.entries_at([self._line(call_id)])
        described = replace(conversation, metadata=entries[0].metadata) if entries else conversation
        return with_rules(self._judge(call_id, described), self.saved.in_force)

    def conversation(self, call_id: str) -> Conversation:
        stored = self.database.value("SELECT conversation FROM conversations WHERE line = ?", self._line(call_id))
        if stored is None:
            raise CallReviewError("that call's analysis is no longer in the library")
        return _read_conversation(stored)

    def decisions(self, call_id: str) -> tuple[AgentChoice | None, list[Verdict]]:
        """The reviewer's choice of agent, and the verdicts in the order given."""
        choice = self.database.value("SELECT agent FROM agent_choices WHERE call_id = ?", call_id)
        return choice, list(self._verdicts(call_id).values())

    def choose_agent(self, call_id: str, agent: AgentChoice) -> None:
        with self.database.writing() as connection:
            connection.execute("INSERT OR REPLACE INTO agent_choices VALUES (?, ?)", [call_id, agent])
            self._summarise(call_id)

    def set_verdict(self, call_id: str, verdict: Verdict | None, replacing: Finding | None = None) -> None:
        """Add a verdict, take back those on a finding, or both."""
        with self.database.writing() as connection:
            old = [[row] for row, given in self._verdicts(call_id).items() if replacing and given.is_about(replacing)]
            connection.executemany("DELETE FROM verdicts WHERE rowid = ?", old)
            if verdict:
                connection.execute(
                    "INSERT INTO verdicts (call_id, kind, role, start, finish, outcome) VALUES (?, ?, ?, ?, ?, ?)",
                    [call_id, verdict.kind, verdict.role, *verdict.span, verdict.outcome],
                )
            self._summarise(call_id)

    def mask(self, call_id: str, span: Span) -> None:
        """For good: a new analysis is masked there before it is stored."""
        with self.database.writing() as connection:
            connection.execute("INSERT OR IGNORE INTO masks VALUES (?, ?, ?)", [call_id, *span])
            self._summarise(call_id)
        finish_erasing(self.database)

    def lines_to_delete(self, *queries: str) -> list[int]:
        """A query that narrows nothing finds nothing here."""
        parsed = map(parse_query, queries)
        return self.search(*queries).lines() if any(query.terms or query.filters for query in parsed) else []

    def delete(self, lines: Sequence[int], customer: str | None = None) -> None:
        delete_calls(self.database, self.directory, lines, customer)
        self.reload()

    def restore(self, backup: str) -> None:
        changed = [[call_id] for call_id in self.backups.restore(backup)]
        with self.database.writing() as connection:
            outdate = (
                "UPDATE details SET rules = '', described = '' WHERE line = (SELECT line FROM calls WHERE call_id = ?)"
            )
            connection.executemany(outdate, changed)
        self.reload()
        self.refresh(quiet)

    def calls_to_learn_from(self, unreviewed: int) -> list[str]:
        """Every call with a verdict, and so many others."""
        query = "SELECT call_id FROM calls WHERE call_id NOT NULL AND call_id {} IN (SELECT call_id FROM verdicts)"
        query += " ORDER BY call_id LIMIT ?"
        rows = [*self.database.rows(query.format(""), -1), *self.database.rows(query.format("NOT"), unreviewed)]
        return [call_id for (call_id,) in rows]

    def refresh(self, progress: Progress) -> None:
        """Work out again each line of the call list that was worked out under other rules, and back up."""
        self.files.describe_again(lambda: progress("Finding whose calls they are", 0))
        query = "SELECT call_id FROM details JOIN calls USING (line) WHERE rules < ?1 OR rules > ?1"
        outdated = self.database.rows(query, self._rules)
        for index, (call_id,) in enumerate(outdated):
            progress("Scoring calls again", index / len(outdated))
            self._summarise(call_id)
        finish_erasing(self.database)
        self.backups.make_daily()

    def _summarise(self, call_id: str) -> None:
        with self.database.writing() as connection:
            if not (line := self._line(call_id)):
                return
            stored = self.conversation(call_id)
            if (masked := self._masked(call_id, stored)) != stored:
                query = "UPDATE conversations SET conversation = ? WHERE line = ?"
                connection.execute(query, [msgspec.json.encode(masked), line])
                connection.execute("INSERT INTO to_purge VALUES (NULL)")
            write_summary(connection, line, self._judge(call_id, masked), self._rules)

    def _masked(self, call_id: str, conversation: Conversation) -> Conversation:
        by_hand = self.database.rows("SELECT start, finish FROM masks WHERE call_id = ?", call_id)
        return mask_stored(conversation, self.settings.masking, [Span(*row) for row in by_hand])

    def _judge(self, call_id: str, conversation: Conversation) -> Analysis:
        return judge(conversation, self.settings, *self.decisions(call_id), self.lessons)

    def _line(self, call_id: str) -> int:
        return self.database.value("SELECT line FROM calls WHERE call_id = ?", call_id) or 0

    def _verdicts(self, call_id: str) -> dict[int, Verdict]:
        query = "SELECT rowid, kind, role, start, finish, outcome FROM verdicts WHERE call_id = ? ORDER BY rowid"
        rows = self.database.rows(query, call_id)
        return {row: Verdict(kind, role, Span(start, end), outcome) for row, kind, role, start, end, outcome in rows}
