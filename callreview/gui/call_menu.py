"""What can be done to the calls that are selected: assign, remove, and save the open one's audio."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox

from callreview.core.errors import CallReviewError
from callreview.gui.background import Background
from callreview.gui.call_list import CallList
from callreview.gui.open_call import OpenCall
from callreview.gui.parts import action
from callreview.library.library import Library


class CallMenu(QObject):
    changed = Signal()
    removed = Signal()

    def __init__(self, calls: CallList, call: OpenCall, library: Library, background: Background) -> None:
        super().__init__(calls)
        self._list, self._call, self._library, self._background = calls, call, library, background
        self.assign = action(calls, "Assi&gn to an agent…", "A", self._ask_for_agent)
        self.remove = action(calls, "&Remove from the library…", "Del", self._ask_to_remove)
        self.save_audio = action(calls, "&Save the audio, card data muted…", "Ctrl+S", self._ask_where)
        calls.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for signal in (calls.selectionModel().selectionChanged, call.changed):
            signal.connect(self._enable)
        self._enable()

    def save_audio_as(self, path: Path) -> None:
        recording, analysis = self._call.audio.recording, self._call.analysis
        if recording and analysis:

            def save() -> None:
                from callreview.export.audio import write_audio

                if path.exists() and self._library.is_listed(path):
                    raise CallReviewError("That is one of the recordings, which are never changed: pick another name.")
                write_audio(recording, analysis.conversation, path)

            self._background.write(save, lambda _: None)

    def _enable(self) -> None:
        chosen = self._list.chosen()
        self.assign.setEnabled(any(entry.analysed for entry in chosen))
        self.remove.setEnabled(bool(chosen))
        self.save_audio.setEnabled(bool(self._call.analysis and self._call.audio.recording))

    def _ask_for_agent(self) -> None:
        chosen = [entry for entry in self._list.chosen() if entry.analysed]
        people = sorted({seat.person for seat in self._library.directory.roster.seats})
        dialog = QInputDialog(self._list)
        dialog.setWindowTitle("Assign to an agent")
        dialog.setLabelText(f"The agent's name or extension for {_calls(len(chosen))}; empty to undo an assignment:")
        dialog.setComboBoxEditable(True)
        dialog.setComboBoxItems(["", *people])
        dialog.textValueSelected.connect(
            lambda agent: self._background.write(
                partial(self._library.assign, chosen, agent), lambda _: self.changed.emit()
            )
        )
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _ask_to_remove(self) -> None:
        chosen, buttons = self._list.chosen(), QMessageBox.StandardButton
        text = (
            f"Erase the transcript, verdicts and voice features of {_calls(len(chosen))}? Recordings are not touched."
        )
        box = QMessageBox(QMessageBox.Icon.Warning, "Remove from the library", text, buttons.Cancel, self._list)
        box.addButton("&Remove", QMessageBox.ButtonRole.DestructiveRole).clicked.connect(
            lambda: self._background.write(partial(self._library.remove, chosen), lambda _: self.removed.emit())
        )
        box.setDefaultButton(buttons.Cancel)
        box.finished.connect(box.deleteLater)
        box.open()

    def _ask_where(self) -> None:
        if entry := self._call.entry:
            suggested = str(Path.home() / f"{entry.source.path.stem}-muted.flac")
            if name := QFileDialog.getSaveFileName(self._list, "Save the audio", suggested, "Audio (*.flac *.wav)")[0]:
                self.save_audio_as(Path(name))


def _calls(count: int) -> str:
    return "this call" if count == 1 else f"these {count} calls"
