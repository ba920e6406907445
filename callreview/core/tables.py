"""Tables as people save them: CSV with any usual separator, or a spreadsheet, perhaps with a title above the header."""

import csv
import io
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from callreview.core.errors import UnreadableError

LARGEST_MB = 200
SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")

_HEADER_WITHIN = 50  # rows
_LARGEST_SPREADSHEET_MB = 50  # it is compressed, and is read whole

Lines = Iterator[tuple[int, list[str]]]


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # by column_name; empty ones are left out


def column_name(text: str) -> str:
    """`Call ID`, `call_id` and `callId` are one name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text))).casefold()


def read_text(path: Path) -> str:
    try:
        _check_size(path, LARGEST_MB)
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UnreadableError(error.strerror) from error
    except UnicodeError as error:
        raise UnreadableError("not UTF-8 text: save it as UTF-8") from error
    if not text.strip():
        raise UnreadableError("the file is empty")
    return text


def read_table(path: Path, is_header: Callable[[set[str]], bool], header_needs: str) -> list[Row]:
    """The separator, or the sheet, is the first that shows the header."""
    for lines in _sheets(path) if path.suffix.lower() in SPREADSHEET_SUFFIXES else _separated(read_text(path)):
        try:
            names = ([column_name(cell) for cell in cells] for _, cells in islice(lines, _HEADER_WITHIN))
            header = next((row for row in names if is_header(set(row))), None)
        except UnreadableError:  # quotes make no sense with the wrong separator
            continue
        if header:
            return list(_rows(header, lines))
    raise UnreadableError(f"no header row with {header_needs}")


def _rows(header: Sequence[str], lines: Lines) -> Iterator[Row]:
    for line, cells in lines:
        if any(cell.strip() for cell in cells[len(header) :]):
            raise UnreadableError(f"line {line} has more cells than the header: put quotes around its text")
        filled = {
            name: text
            for name, cell in reversed([*zip(header, cells, strict=False)])
            if (text := cell.strip("\0").strip())
        }
        if any(column_name(text) != name for name, text in filled.items()):  # not empty, nor the header again
            yield Row(line, filled)


def _separated(text: str) -> Iterable[Lines]:
    def lines(separator: str) -> Lines:
        rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            yield from ((rows.line_num, row) for row in rows)
        except csv.Error as error:
            raise UnreadableError(f"line {rows.line_num}: {error}") from error

    return map(lines, ",;\t|")


def _sheets(path: Path) -> Iterator[Lines]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_size(path, _LARGEST_SPREADSHEET_MB)
        with CalamineWorkbook.from_path(path) as book:
            for name in book.sheet_names:
                rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                yield enumerate(([_as_typed(cell) for cell in row] for row in rows), 1)
    except OSError as error:
        raise UnreadableError(error.strerror or str(error)) from error
    except CalamineError as error:
        raise UnreadableError(f"not a spreadsheet that can be read ({error})") from error


def _as_typed(cell: object) -> str:
    """A spreadsheet stores an extension as the number 204.0."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _check_size(path: Path, megabytes: int) -> None:
    if path.stat().st_size > megabytes << 20:
        raise UnreadableError(f"larger than the limit of {megabytes} MB")
