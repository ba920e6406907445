"""The calls in the library, each with its status and score."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from callreview.core.source import Source
from callreview.core.spans import clock
from callreview.gui.parts import tool_tip
from callreview.gui.theme import Theme, tint
from callreview.library.files import Entry

_UNSURE_FROM = 0.1
# Which calls each view shows, and in what order.
VIEWS: dict[str, Callable[[list[Entry]], list[Entry]]] = {
    "All calls": list,
    "Suspicious": lambda entries: sorted(
        (each for each in entries if each.suspicious), key=lambda each: -(each.score or 0)
    ),
    "Unsure": lambda entries: sorted(
        (each for each in entries if each.doubt >= _UNSURE_FROM), key=lambda each: -each.doubt
    ),
    "No agent": lambda entries: [each for each in entries if each.analysed and not each.metadata.agent],
}

Index = QModelIndex | QPersistentModelIndex


class CallsModel(QAbstractListModel):
    def __init__(self, is_queued: Callable[[Source], bool]) -> None:
        super().__init__()
        self.entries: list[Entry] = []  # those that the view lets through
        self._rows: dict[Source, int] = {}
        self._is_queued = is_queued
        self.working: tuple[Source, float] | None = None

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.entries)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        entry = self.entries[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return entry.title
        if role == Qt.ItemDataRole.AccessibleDescriptionRole:
            return self.status(entry)
        return tool_tip(f"{entry.source.path}\n{self.status(entry)}") if role == Qt.ItemDataRole.ToolTipRole else None

    def status(self, entry: Entry) -> str:
        if self._is_queued(entry.source):
            return f"Analysing {self.working[1]:.0%}" if self.working and self.working[0] == entry.source else "Waiting"
        if entry.status == "ok":
            length, agent = (
                clock(entry.duration) if entry.duration else None,
                entry.metadata.agent_name or entry.metadata.agent,
            )
            return "  ·  ".join(filter(None, [length, agent, "Suspicious" if entry.suspicious else "Nothing flagged"]))
        return f"{entry.status.capitalize()}: {entry.reason}" if entry.status else "Not analysed"

    def index_of(self, source: Source) -> QModelIndex:
        return self.index(self._rows.get(source, -1))

    def show_entries(self, entries: Iterable[Entry]) -> None:
        self.beginResetModel()
        self.entries = list(entries)
        self._rows = {entry.source: row for row, entry in enumerate(self.entries)}
        self.endResetModel()

    def update(self, entry: Entry) -> None:
        if (index := self.index_of(entry.source)).isValid():
            self.entries[index.row()] = entry
            self.dataChanged.emit(index, index)


class CallList(QListView):
    picked = Signal(object)  # an Entry

    def __init__(self, calls: CallsModel, theme: Theme) -> None:
        super().__init__()
        self.calls, self.theme = calls, theme
        self.setAccessibleName("Calls")
        self.setModel(calls)
        self.setItemDelegate(_Row(self))
        self.setUniformItemSizes(True)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().selectionChanged.connect(self._selection_changed)

    def step(self, by: int) -> None:
        row = self.currentIndex().row() + by if self.selectedIndexes() else 0
        if 0 <= row < len(self.calls.entries):
            self.select(self.calls.index(row))

    def select(self, index: QModelIndex) -> None:
        """That row alone, even while Ctrl is held for a shortcut."""
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def chosen(self) -> list[Entry]:
        return [self.calls.entries[index.row()] for index in self.selectedIndexes()]

    def _selection_changed(self) -> None:
        if len(chosen := self.chosen()) == 1:
            self.picked.emit(chosen[0])


class _Row(QStyledItemDelegate):
    def __init__(self, view: CallList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(120, 2 * self._view.fontMetrics().height() + 18)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, entry = self._view.theme, self._view.calls.entries[index.row()]
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setBrush(QColor(theme.selection))
            painter.drawRoundedRect(option.rect.adjusted(0, 1, 0, -1), 6, 6)
        area = option.rect.adjusted(8, 7, -8, -7)
        if entry.score is not None:
            badge = QRect(area.right() - 40, area.center().y() - 10, 40, 21)
            painter.setBrush(QColor(theme.alarm) if entry.suspicious else tint(theme.muted, 0.15))
            painter.drawRoundedRect(badge, 10, 10)
            painter.setPen(QColor(theme.panel if entry.suspicious else theme.text))
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, f"{entry.score:.2f}")
            area.setRight(badge.left() - 6)
        for text, colour, weight, align, elide in (
            (
                entry.title,
                theme.text,
                QFont.Weight.DemiBold,
                Qt.AlignmentFlag.AlignTop,
                Qt.TextElideMode.ElideMiddle,
            ),
            (
                self._view.calls.status(entry),
                theme.muted,
                QFont.Weight.Normal,
                Qt.AlignmentFlag.AlignBottom,
                Qt.TextElideMode.ElideRight,
            ),
        ):
            font = self._view.font()
            font.setWeight(weight)
            painter.setFont(font)
            painter.setPen(QColor(colour))
            painter.drawText(
                area, align | Qt.TextFlag.TextSingleLine, painter.fontMetrics().elidedText(text, elide, area.width())
            )
        painter.restore()
