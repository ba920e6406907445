"""Chats from a table (`speaker,text[,start,end]`) or from JSON Lines."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from callreview.core.conversation import Conversation, Metadata, Role, Speaker, Turn
from callreview.core.errors import UnreadableError
from callreview.core.source import content_identity
from callreview.core.spans import Seconds, merge
from callreview.core.text import plain

LARGEST_MB = 200

_ROLES: dict[str, Role] = {
    "agent": "agent",
    "bot": "agent",
    "customer": "customer",
    "system": "other",
    "other": "other",
}
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d*[.,]?\d+(?:e[+-]?\d+)?)(?: ?s)?", re.IGNORECASE)


class _Message(msgspec.Struct):
    role: str
    text: str | None
    start: float | None = None
    end: float | None = None


class _Line(msgspec.Struct):
    turns: list[_Message]
    id: str | int | None = None


@dataclass(frozen=True, slots=True)
class Chat:
    identity: str
    outline: Conversation  # all but the turns, which are not yet masked
    turns: list[Turn]


def read_chats(path: Path) -> Iterator[Chat | UnreadableError]:
    """A line that cannot be read gives its error, and the others go on."""
    try:
        if path.stat().st_size > LARGEST_MB << 20:
            raise UnreadableError(f"larger than the limit of {LARGEST_MB} MB for chats")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UnreadableError(error.strerror) from error
    except UnicodeError as error:
        raise UnreadableError("not UTF-8 text: save it as UTF-8") from error
    if not text.strip():
        raise UnreadableError("the file is empty")
    if path.suffix.lower() != ".jsonl":
        yield _chat(_table(text), None)
        return
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                parsed = msgspec.json.decode(line, type=_Line, strict=False)
                yield _chat(parsed.turns, None if parsed.id is None else str(parsed.id))
            except (msgspec.MsgspecError, UnreadableError) as error:
                yield UnreadableError(f"line {number}: {error}")


def _table(text: str) -> list[_Message]:
    """The separator is whichever shows the header, which may have a title above it."""
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
        header: list[str] = []
        try:
            for row in rows:
                if {"speaker", "text"} <= set(names := [cell.strip().casefold() for cell in row]):
                    header = names
                    return [message for row in rows if (message := _row(header, row, rows.line_num))]
        except csv.Error as error:
            if header:
                raise UnreadableError(f"line {rows.line_num}: {error}") from error
    raise UnreadableError("no header row with the columns `speaker` and `text`")


def _row(header: Sequence[str], row: Sequence[str], line: int) -> _Message | None:
    if any(cell.strip() for cell in row[len(header) :]):
        raise UnreadableError(f"line {line} has more cells than the header: put quotes around its text")
    cells = {name: cell.strip() for name, cell in zip(header, row, strict=False)}
    speaker, text = cells.get("speaker", ""), cells.get("text", "")
    if not text or (speaker.casefold(), text.casefold()) == ("speaker", "text"):
        return None
    if not speaker:
        raise UnreadableError(f"line {line} has no speaker")
    return _Message(
        speaker, text, *(_seconds(cells.get(name, ""), f"line {line}: {name}") for name in ("start", "end"))
    )


def _seconds(cell: str, place: str) -> Seconds | None:
    if not cell:
        return None
    if not (match := _TIME.fullmatch(cell)):
        raise UnreadableError(f"{place} is neither seconds nor h:mm:ss")
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
    return 3600 * hours + 60 * minutes + seconds


def _chat(messages: Sequence[_Message], call_id: str | None) -> Chat:
    names: dict[str, int] = {}
    turns: list[Turn] = []
    for message in messages:
        if text := " ".join((message.text or "").split()):
            times = [time for time in (0, message.start, message.end) if time is not None]
            if times != sorted(times) or not all(map(math.isfinite, times)):
                raise UnreadableError(f"message {len(turns) + 1} has impossible times")
            speaker = names.setdefault(plain(unicodedata.normalize("NFKC", message.role)) or message.role, len(names))
            turns.append(Turn(speaker, text, message.start, message.end))
    timed = all(turn.span for turn in turns)
    speakers = tuple(
        Speaker(
            speech=tuple(merge(turn.span for turn in turns if turn.speaker == index and turn.span)) if timed else (),
            stated_role=_ROLES.get(name),
        )
        for name, index in names.items()
    )
    duration = max((turn.end for turn in turns if turn.end is not None), default=None)
    outline = Conversation("chat", duration, speakers, metadata=Metadata(call_id=call_id))
    return Chat(content_identity(msgspec.json.encode([list(names), turns])), outline, turns)
