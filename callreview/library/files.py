"""The call list: where each call's file is, and whose call it is."""

import os
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from callreview.core.analysis import Status
from callreview.core.conversation import Metadata
from callreview.core.source import Source
from callreview.core.spans import Seconds
from callreview.library.database import Database
from callreview.origin.directory import Directory
from callreview.origin.fields import first_known

_ENTRIES = """
    SELECT path, other_half, part, found, agent, files.call_id, iif(error IS NULL, status, 'failed'),
           coalesce(error, reason), duration, score, suspicious, doubt
    FROM files LEFT JOIN analyses USING (call_id) LEFT JOIN assignments USING (call_id)
"""
_METADATA = msgspec.json.Decoder(Metadata)


@dataclass(frozen=True, slots=True)
class Entry:
    """A line of the call list."""

    source: Source
    metadata: Metadata = field(default_factory=Metadata)
    call_id: str | None = None
    status: Status | None = None  # None: not analysed yet
    reason: str | None = None
    duration: Seconds | None = None
    score: float | None = None
    suspicious: bool = False
    doubt: float = 0.0

    @property
    def analysed(self) -> bool:
        return self.status in ("ok", "unusable")

    @property
    def title(self) -> str:
        name = " + ".join(path.name for path in self.source.paths)
        return f"{name}  ·  {self.metadata.call_id or self.source.part}" if self.source.part else name


class Files(Database):
    """A file of chats is listed as part 0 until it is read, and then as one part a chat."""

    directory: Directory

    def add(self, sources: Iterable[Source]) -> list[Entry]:
        """List the files. One that has changed since it was last seen, or that failed, is to be read again."""
        stamped = [(Source(tuple(path.absolute() for path in source.paths)), _stamp(source)) for source in sources]
        with self._transaction() as database:
            database.executemany(
                """INSERT INTO files (path, other_half, stamp) SELECT :path, :half, :stamp
                   WHERE NOT EXISTS (SELECT 1 FROM files WHERE path = :path AND part AND :stamp IN (stamp, ''))
                   ON CONFLICT DO UPDATE SET other_half = excluded.other_half, error = NULL,
                       stamp = iif(excluded.stamp = '', stamp, excluded.stamp),
                       call_id = iif(excluded.stamp IN (stamp, ''), call_id, NULL)""",
                [
                    {
                        "path": _key(source),
                        "half": os.fsencode(source.paths[1]) if source.paths[1:] else None,
                        "stamp": stamp,
                    }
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
            listed = database.execute("SELECT 1 FROM files WHERE path = ? AND stamp = ?", [_key(source), stamp])
            return bool(stamp) and listed.fetchone() is None

    def is_listed(self, path: Path) -> bool:
        with self._transaction() as database:
            query = "SELECT 1 FROM files WHERE ? IN (path, other_half)"
            return database.execute(query, [_key(Source((path,)))]).fetchone() is not None

    def entries(self) -> list[Entry]:
        with self._transaction() as database:
            return [self._entry(row) for row in database.execute(f"{_ENTRIES} ORDER BY files.rowid")]

    def entry(self, source: Source) -> Entry:
        """A file of chats that has been read stands for its first chat."""
        with self._transaction() as database:
            query = f"{_ENTRIES} WHERE path = ? AND part >= ? ORDER BY part LIMIT 1"
            row = database.execute(query, [_key(source), source.part]).fetchone()
        return self._entry(row) if row else Entry(source)

    def recognise(self, source: Source, call_id: str, own: Metadata | None = None) -> bool:
        """If the call is analysed, as a moved or renamed file is, tie the file to it."""
        said = [own or self.directory.beside(source)]
        with self._transaction() as database:
            if not database.execute("SELECT 1 FROM analyses WHERE call_id = ?", [call_id]).fetchone():
                return False
            twins = database.execute("SELECT rowid, path, found FROM files WHERE call_id = ?", [call_id]).fetchall()
            for row, path, found in twins:
                if path != _key(source) and not Path(os.fsdecode(path)).exists():
                    said.append(_METADATA.decode(found))  # its new name may say less than the old
                    database.execute("DELETE FROM files WHERE rowid = ?", [row])
            database.execute(
                """UPDATE files SET call_id = ?, error = NULL, own = ?, found = ?, described = ?
                   WHERE path = ? AND part = ?""",
                [
                    call_id,
                    msgspec.json.encode(first_known(*said)),
                    *self._found(source, first_known(*said)),
                    _key(source),
                    source.part,
                ],
            )
            return True

    def assign(self, entries: Iterable[Entry], agent: str) -> None:
        """A person's word on whose calls these are, which outweighs every file. No name takes it back."""
        calls = [[entry.call_id] for entry in entries if entry.analysed]
        with self._transaction() as database:
            database.executemany("DELETE FROM assignments WHERE call_id = ?", calls)
            if agent := " ".join(agent.split()):
                database.executemany(
                    "INSERT OR IGNORE INTO assignments VALUES (?, ?)", [[*call, agent] for call in calls]
                )

    def finish_chats(self, source: Source) -> None:
        """The file's own line stays only to show an error."""
        with self._transaction() as database:
            stamp = "(SELECT stamp FROM files WHERE path = :path AND part = 0)"
            place = {"path": _key(source)}
            database.execute(f"UPDATE files SET stamp = coalesce({stamp}, stamp) WHERE path = :path", place)
            database.execute("DELETE FROM files WHERE path = :path AND part = 0 AND error IS NULL", place)

    def _list_chat(self, database: sqlite3.Connection, source: Source, call_id: str) -> Source:
        """Chats are kept whole, so those of an export that has since been overwritten stay listed."""
        place = {"path": _key(source), "call": call_id}
        part = "SELECT part FROM files INDEXED BY files_by_call WHERE call_id = :call AND path = :path"
        database.execute(
            f"""INSERT INTO files (path, part, stamp, call_id)
               SELECT :path, (SELECT coalesce(max(part), 0) + 1 FROM files WHERE path = :path), '', :call
               WHERE NOT EXISTS ({part})""",
            place,
        )
        return Source(source.paths, database.execute(part, place).fetchone()[0])

    def _fail(self, source: Source, error: str | None) -> None:
        with self._transaction() as database:
            # An earlier analysis is worth more than a failure to repeat it.
            query = "UPDATE files SET error = ? WHERE path = ? AND call_id IS NULL"
            database.execute(query, [error, _key(source)])

    def _unlist(self, database: sqlite3.Connection, entry: Entry) -> None:
        query = "DELETE FROM files WHERE (path = ? AND part = ?) OR call_id = ?"
        database.execute(query, [_key(entry.source), entry.source.part, entry.call_id])

    def _describe_again(self) -> None:
        """After a change of the patterns or the call log. It reads no recording."""
        with self._transaction() as database:
            query = "SELECT rowid, path, other_half, part, own FROM files WHERE call_id NOT NULL AND described != ?"
            rows = database.execute(query, [self.directory.version]).fetchall()
        found = [(*self._found(_source(*place), _METADATA.decode(own)), row) for row, *place, own in rows]
        with self._transaction() as database:
            database.executemany("UPDATE files SET found = ?, described = ? WHERE rowid = ?", found)

    def _found(self, source: Source, own: Metadata) -> tuple[bytes, str]:
        return msgspec.json.encode(self.directory.find(source, own)), self.directory.version

    def _entry(self, row: tuple) -> Entry:
        path, other_half, part, found, assigned, call_id, status, reason, duration, score, suspicious, doubt = row
        metadata = self.directory.named(_METADATA.decode(found), assigned)
        source = _source(path, other_half, part)
        return Entry(source, metadata, call_id, status, reason, duration, score, bool(suspicious), doubt or 0.0)


def _source(path: bytes, other_half: bytes | None, part: int) -> Source:
    return Source(tuple(Path(os.fsdecode(half)) for half in (path, other_half) if half), part)


def _key(source: Source) -> bytes:
    return os.fsencode(source.path.absolute())


def _stamp(source: Source) -> str:
    try:
        return " ".join(f"{status.st_size}:{status.st_mtime_ns}" for status in (path.stat() for path in source.paths))
    except OSError:
        return ""
