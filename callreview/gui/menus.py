"""The main window's menus."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu

from callreview.gui.parts import action
from callreview.gui.theme import THEMES

if TYPE_CHECKING:
    from callreview.gui.window import MainWindow


def build_menus(window: "MainWindow", opening: list[QAction], theme: str) -> list[QMenu]:
    """Gives those that act on the open call."""
    bar, menu, review = window.menuBar(), window.menu, window.review
    file = bar.addMenu("&File")
    for group in (
        opening,
        [menu.export_call, menu.export_all, menu.save_audio],
        [action(window, "&Quit", "Ctrl+Q", window.close)],
    ):
        file.addSeparator()
        file.addActions(group)
    bar.addMenu("&Library").addActions(
        [
            action(window, "&Search", "Ctrl+F", window.focus_search),
            action(window, "Rules and &views…", "", window.edit_saved),
            action(window, "&Whose calls: names, logs, roster…", "Ctrl+I", window.edit_origins),
            action(window, "&Teach the models…", "Ctrl+T", window.teach),
            menu.retention,
            menu.restore,
        ]
    )
    call = bar.addMenu("&Call")
    call.addActions(
        [
            action(window.list, "&Next call", "Ctrl+Down", lambda: window.list.step(1)),
            action(window.list, "&Previous call", "Ctrl+Up", lambda: window.list.step(-1)),
            *(review.next_hit, review.swap, review.mask_words, menu.assign, menu.relink, menu.remove),
            action(window.list, "&Analyse again", "F5", window.analyse_again),
            window.cancel,
        ]
    )
    flags = bar.addMenu("Fla&gs")
    flags.addActions(review.findings.verdict_actions)
    flags.addMenu(review.findings.missed)
    playback = bar.addMenu("&Playback")
    playback.addActions(review.transport.actions())
    view = bar.addMenu("&View")
    for index in range(window.tabs.count()):
        view.addAction(
            action(window, window.tabs.tabText(index), f"Ctrl+{index + 1}", partial(window.tabs.setCurrentIndex, index))
        )
    view.addSeparator()
    view.addActions(review.zooms)
    themes = QActionGroup(window)
    for name in THEMES:
        themes.addAction(action(window, name, "", partial(window.choose_theme, name), checkable=True))
        themes.actions()[-1].setChecked(name == theme)
    view.addMenu("&Theme").addActions(themes.actions())
    return [call, flags, playback]
