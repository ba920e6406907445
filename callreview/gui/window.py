"""The main window: the call list beside the open call, and the worker behind both."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import (
    QComboBox,
    QFileDialog,
    QHBoxLayout,
    QMainWindow,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from callreview.audio.player import Output, default_output
from callreview.core.errors import CancelledError
from callreview.core.source import CHAT_SUFFIXES, RECORDING_SUFFIXES, Source, find_sources
from callreview.gui.background import Background
from callreview.gui.call_list import VIEWS, CallList, CallsModel
from callreview.gui.call_menu import CallMenu
from callreview.gui.open_call import OpenCall
from callreview.gui.origins import OriginsDialog
from callreview.gui.parts import action, card, fill, icon, label
from callreview.gui.review import ReviewPage
from callreview.gui.status import StatusBar
from callreview.gui.teaching import TeachingDialog
from callreview.gui.theme import DARK, LIGHT, Theme, apply_theme, style_sheet
from callreview.gui.welcome import welcome_page
from callreview.jobs.events import Event, Finished, Progressed, Stalled, Transcribed
from callreview.jobs.worker import Worker
from callreview.library.files import Entry
from callreview.library.library import Library
from callreview.settings import DEMO_CALL

_USUAL_SIZE = QSize(1440, 860)
_THEMES = {"As the system": None, "Light": LIGHT, "Dark": DARK}


class MainWindow(QMainWindow):
    _worker_said = Signal(object)

    def __init__(self, library: Library, open_output: Callable[[], Output] = default_output) -> None:
        super().__init__()
        self._library, self._closing = library, False
        self._preferences = QSettings(str(library.folder / "window.ini"), QSettings.Format.IniFormat)
        self._background = Background(self)
        self.worker = Worker(library, self._worker_said.emit)
        self.call = OpenCall(library, self._background)
        self.calls = CallsModel(self.worker.is_queued)
        self.list = CallList(self.calls, self._theme())
        self.review = ReviewPage(self.call, library.settings, self._theme(), open_output)
        self.menu = CallMenu(self.list, self.call, library, self._background)
        self.view = QComboBox()
        self.without_agent = label(style="muted")
        self.problem = label(style="notice", wrap=True)
        self._build()
        self._apply_theme()

        self._worker_said.connect(self._handle, Qt.ConnectionType.QueuedConnection)
        self._background.failed.connect(self._show_problem)
        self.view.currentTextChanged.connect(self._reload_list)
        self.list.picked.connect(self._open)
        self.menu.changed.connect(self._rescore)
        self.menu.removed.connect(self._removed)
        self.call.rescored.connect(self._update)
        self.review.transport.device_works.connect(self.status.show_device)
        self.review.transport.player.start()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self._reload_list()
        self._rescore()

    def open_paths(self, paths: Iterable[Path]) -> None:
        """List the recordings, show the first, and analyse those that need it."""
        self._show_problem("")

        def add() -> tuple[list[Entry], list[Entry]]:
            added = self._library.add(find_sources(paths))
            return added, self._library.entries()

        self._background.run(object(), add, self._added)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        self._closing = True
        self._preferences.setValue("geometry", self.saveGeometry())
        self.review.transport.player.close()
        self.worker.close()
        self._background.close()
        super().closeEvent(event)

    def _build(self) -> None:
        opening = [
            action(self, "&Open recordings…", "Ctrl+O", self._ask_for_files),
            action(self, "Open &folder…", "Ctrl+Shift+O", self._ask_for_folder),
            action(self, "Open the &demo call", "", lambda: self.open_paths([DEMO_CALL])),
        ]
        self.cancel = action(self, "&Cancel analysis", "Esc", self.worker.cancel)
        calls = [
            action(self, "&Next call", "Ctrl+Down", lambda: self.list.step(1)),
            action(self, "&Previous call", "Ctrl+Up", lambda: self.list.step(-1)),
            self.review.swap,
            self.review.mask_words,
            self.menu.assign,
            self.menu.remove,
            action(self, "&Analyse again", "F5", self._analyse_again),
            self.cancel,
        ]
        themes = QActionGroup(self)
        for name in _THEMES:
            themes.addAction(action(self, name, "", partial(self.choose_theme, name), checkable=True))
            themes.actions()[-1].setChecked(name == self._preferences.value("theme", "As the system"))
        menus = self.menuBar()
        origins = action(self, "&Whose calls: names, logs, roster…", "Ctrl+I", self.edit_origins)
        leave = action(self, "&Quit", "Ctrl+Q", self.close)
        menus.addMenu("&File").addActions([*opening, origins, self.menu.save_audio, leave])
        menus.addMenu("&Call").addActions(calls)
        teach = action(self, "&Teach the models…", "Ctrl+T", self.teach)
        verdicts = menus.addMenu("Fla&gs")
        verdicts.addActions(self.review.findings.verdict_actions)
        verdicts.addMenu(self.review.findings.missed)
        verdicts.addAction(teach)
        menus.addMenu("&Playback").addActions(self.review.transport.actions())
        view = menus.addMenu("&View")
        view.addActions(self.review.zooms)
        view.addMenu("&Theme").addActions(themes.actions())

        self.status = StatusBar(self.cancel)
        self.setStatusBar(self.status)
        self._pages = QStackedWidget()
        self._pages.addWidget(welcome_page(*opening))
        self._pages.addWidget(self.review)
        self._heading = label("CALLS", "heading")
        self.view.addItems(list(VIEWS))
        self.view.setAccessibleName("Which calls to list")
        self.view.setToolTip("Unsure: the calls on which a verdict would teach the models most")
        across = QSplitter(childrenCollapsible=False, handleWidth=8)
        across.addWidget(card(fill(QHBoxLayout(), self._heading, None, self.view), self.list, self.without_agent))
        across.addWidget(self._pages)
        across.setStretchFactor(1, 1)
        across.setSizes([240, 1110])
        centre = QWidget()
        self.setCentralWidget(centre)
        fill(QVBoxLayout(centre), self.problem, across).setStretch(1, 1)
        centre.setContentsMargins(8, 6, 8, 0)
        self.problem.hide()
        self.list.setFocus()
        self.setWindowTitle("callreview")
        self.setWindowIcon(icon("app", LIGHT.agent))
        self.setAcceptDrops(True)
        self.resize(_USUAL_SIZE.boundedTo(self.screen().availableSize() * 0.9))
        if self.size() != _USUAL_SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.restoreGeometry(self._preferences.value("geometry", QByteArray()))  # type: ignore[arg-type]

    def choose_theme(self, name: str) -> None:
        self._preferences.setValue("theme", name)
        self._apply_theme()

    def _theme(self) -> Theme:
        system = DARK if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT
        return _THEMES.get(str(self._preferences.value("theme"))) or system

    def _apply_theme(self) -> None:
        theme = self.list.theme = self._theme()
        apply_theme(theme)
        self.setStyleSheet(style_sheet(theme))
        self.review.set_theme(theme)

    def _ask_for_files(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted(RECORDING_SUFFIXES | CHAT_SUFFIXES))
        options = QFileDialog.Option.HideNameFilterDetails
        names, _ = QFileDialog.getOpenFileNames(
            self, "Open recordings", "", f"Recordings and chats ({patterns});;All files (*)", options=options
        )
        if names:
            self.open_paths([Path(name) for name in names])

    def _ask_for_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Open a folder of recordings"):
            self.open_paths([Path(name)])

    def teach(self) -> TeachingDialog:
        dialog = TeachingDialog(self, self._library, self._background)
        dialog.taught.connect(self._rescore)
        dialog.open()
        return dialog

    def edit_origins(self) -> OriginsDialog:
        paths = list(dict.fromkeys(entry.source.path for entry in reversed(self.calls.entries)))
        dialog = OriginsDialog(self, self._library, self._background, paths)
        dialog.changed.connect(self._rescore)
        dialog.open()
        return dialog

    def _removed(self) -> None:
        self.call.close()
        self._pages.setCurrentIndex(0)
        self._reload_list()

    def _rescore(self) -> None:
        def unless_closing(stage: str, done: float) -> None:
            if self._closing:
                raise CancelledError

        def rescored(_: None) -> None:
            self._reload_list()
            if self.call.entry and self.call.analysis:
                self._reload_entry(self.call.entry.source)

        self._background.run("rescore", partial(self._library.refresh, unless_closing), rescored)

    def _reload_list(self) -> None:
        self._background.run("list", self._library.entries, self._show_entries)

    def _show_entries(self, entries: list[Entry]) -> None:
        count = len(VIEWS["No agent"](entries))
        self.without_agent.setText(f"Without an agent: {count} of {len(entries)}")
        self.without_agent.setVisible(count > 0)
        entries = VIEWS[self.view.currentText()](entries)
        self.calls.show_entries(entries)
        self._heading.setText(f"CALLS ({len(entries) or 'NONE'})")
        self._select_open_call()

    def _select_open_call(self) -> None:
        if self.call.entry and not self.list.chosen():
            with QSignalBlocker(self.list):
                self.list.select(self.calls.index_of(self.call.entry.source))

    def _added(self, outcome: tuple[list[Entry], list[Entry]]) -> None:
        added, entries = outcome
        if not added:
            self._show_problem("No recordings were found there.")
            return
        self._background.forget("list")
        self.worker.enqueue(entry.source for entry in added if entry.status is None)
        self._open(added[0])
        with QSignalBlocker(self.view):
            self.view.setCurrentIndex(0)
        self._show_entries(entries)

    def _open(self, entry: Entry) -> None:
        if entry.status is None:
            self.worker.enqueue([entry.source], first=True)
        self.call.open(entry, self.worker.is_queued(entry.source))
        self._pages.setCurrentWidget(self.review)
        # An analysis must never be shown against other audio than its own.
        self._background.run(
            "changed",
            partial(self._library.has_changed, entry.source),
            lambda changed: self.open_paths(entry.source.paths) if changed else None,
        )

    def _analyse_again(self) -> None:
        if entry := self.call.entry:
            self._show_problem("")
            self.worker.enqueue([entry.source.whole], first=True, again=True)
            self._update(entry)

    def _reload_entry(self, source: Source) -> None:
        self._background.run(source, partial(self._library.entry, source), self._update)

    def _update(self, entry: Entry) -> None:
        self.calls.update(entry)
        if self.call.shows(entry.source):
            self.call.update(entry, self.worker.is_queued(entry.source))
            self._select_open_call()

    def _handle(self, event: Event) -> None:
        if self._closing:
            return
        match event:
            case Progressed():
                self.calls.working = (event.source, event.done)
                self.status.show_progress(event, self.worker.backlog)
            case Transcribed() if self.call.shows(event.source):
                self.call.add_provisional(event.turns)
            case Stalled():
                self._show_problem(f"Calls cannot be analysed: {event.reason}.")
            case Finished():
                self._finished(event)
        self.list.viewport().update()

    def _finished(self, event: Finished) -> None:
        self._reload_entry(event.source)
        if self.worker.backlog == 0:
            self.status.show_progress(None, 0)
            self._reload_list()  # a moved file's old line has gone, and a file of chats has become several
            if self.call.queued and self.call.entry and not self.call.shows(event.source):
                self._update(self.call.entry)  # it was waiting when the queue was cancelled

    def _show_problem(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
