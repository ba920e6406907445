"""Small pieces that the panels share."""

import html
from collections.abc import Callable

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QKeySequence, QPainter, QPixmap, QPolygonF
from PySide6.QtWidgets import QBoxLayout, QFrame, QLabel, QLayout, QPushButton, QToolButton, QVBoxLayout, QWidget

_Shape = list[list[tuple[float, float]]]
_NEXT: _Shape = [[(3, 3), (11, 8), (3, 13)], [(11, 3), (13, 3), (13, 13), (11, 13)]]
_FORWARD: _Shape = [[(1.5, 3.5), (8, 8), (1.5, 12.5)], [(8, 3.5), (14.5, 8), (8, 12.5)]]
_SHAPES: dict[str, _Shape] = {
    "play": [[(4, 2), (14, 8), (4, 14)]],
    "pause": [[(x, 2.5), (x + 3.5, 2.5), (x + 3.5, 13.5), (x, 13.5)] for x in (3, 9.5)],
    "next": _NEXT,
    "previous": [[(16 - x, y) for x, y in polygon] for polygon in _NEXT],
    "forward": _FORWARD,
    "back": [[(16 - x, y) for x, y in polygon] for polygon in _FORWARD],
    "mark": [[(8, 3.5), (12.5, 8), (8, 12.5), (3.5, 8)]],
    "app": [
        [(1 + 3 * bar, 8 - half), (3 + 3 * bar, 8 - half), (3 + 3 * bar, 8 + half), (1 + 3 * bar, 8 + half)]
        for bar, half in enumerate((2, 5, 7, 3.5, 1.5))
    ],
}


def icon(shape: str, colour: str) -> QIcon:
    """Drawn large, on a grid of 16, so that it is sharp at any scale."""
    pixmap = QPixmap(128, 128)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        for polygon in _SHAPES[shape]:
            painter.drawPolygon(QPolygonF([QPointF(8 * x, 8 * y) for x, y in polygon]))
    return QIcon(pixmap)


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    """Labels would render a file name or a transcript that looks like HTML."""
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setObjectName(style)
    made.setWordWrap(wrap)
    return made


def tool_tip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def action(owner: QWidget, text: str, keys: str, run: Callable[[], object], checkable: bool = False) -> QAction:
    made = QAction(text, owner)
    made.setShortcuts([QKeySequence(key) for key in keys.split()])
    made.setCheckable(checkable)
    made.setToolTip(f"{made.iconText()} ({keys.split()[0]})" if keys else "")
    made.triggered.connect(lambda: run())
    owner.addAction(made)
    return made


def button(of: QAction, style: str = "") -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(of)
    made.setObjectName(style)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def push_button(text: str, run: Callable[[], object], primary: bool = False) -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setObjectName("primary" if primary else "")
    made.clicked.connect(lambda: run())
    return made


def fill(layout: QBoxLayout, *items: QWidget | QLayout | None, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    """None is a stretch."""
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def card(*items: QWidget | QLayout | None, margin: int = 10) -> QFrame:
    frame = QFrame()
    frame.setObjectName("card")
    fill(QVBoxLayout(frame), *items, margin=margin, spacing=6)
    return frame
