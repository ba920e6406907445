"""The status bar: what the worker is doing, and what is wrong."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from callreview.audio.player import NO_DEVICE
from callreview.gui.parts import button, label
from callreview.jobs.events import Progressed

_SHOWN_FOR = 8000  # ms


class StatusBar(QStatusBar):
    def __init__(self, cancel: QAction) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self.setContentsMargins(8, 0, 8, 4)
        self.device, self.work = label(style="muted"), label(style="muted")
        self.device.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._bar, self._cancel, self._cancel_action = QProgressBar(textVisible=False), button(cancel), cancel
        self._bar.setFixedWidth(160)
        self._bar.setAccessibleName("Progress")
        self.addWidget(self.device, 1)
        for widget in (self.work, self._bar, self._cancel):
            self.addPermanentWidget(widget)
        self.setFixedHeight(self._cancel.sizeHint().height() + 14)
        self.show_progress(None, 0)

    def show_device(self, works: bool) -> None:
        self.device.setText("" if works else NO_DEVICE)

    def say(self, message: str) -> None:
        self.showMessage(message, _SHOWN_FOR)

    def show_progress(self, progress: Progressed | None, backlog: int, cancellable: bool = True) -> None:
        self._cancel_action.setEnabled(progress is not None)
        for widget in (self.work, self._bar):
            widget.setVisible(progress is not None)
        self._cancel.setVisible(progress is not None and cancellable)
        if progress:
            self.work.setText(progress.stage + (f"  ·  {backlog} calls to go" if backlog > 1 else ""))
            self._bar.setValue(round(100 * progress.done))
