"""A call a row, as CSV that Excel opens as UTF-8."""

import csv
from pathlib import Path

from callreview.export.rows import COLUMNS, Cell, to_row
from callreview.export.selection import Selection

_STARTS_A_FORMULA = ("=", "+", "-", "@")


def write(selection: Selection, path: Path) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        writer.writerows(map(_as_text, to_row(*call)) for call in selection.calls())


def _as_text(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_STARTS_A_FORMULA) else cell
