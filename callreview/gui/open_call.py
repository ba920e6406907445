"""The call that is open: its audio and its analysis, each loaded in the background."""

from collections.abc import Callable
from dataclasses import dataclass, field

from PySide6.QtCore import QObject, Signal

from callreview.analysis.chats import holds_chats
from callreview.analysis.roles import Cast
from callreview.audio.decode import decode
from callreview.audio.peaks import Peaks
from callreview.audio.recording import Recording
from callreview.core.analysis import Analysis, Finding, Verdict
from callreview.core.conversation import Turn
from callreview.core.errors import UnreadableError
from callreview.core.source import Source
from callreview.core.spans import Span
from callreview.gui.background import Background
from callreview.library.files import Entry
from callreview.library.library import Library


@dataclass(frozen=True, slots=True)
class Audio:
    recording: Recording | None = None
    peaks: list[Peaks] = field(default_factory=list)
    problem: str | None = None


class OpenCall(QObject):
    opened = Signal()
    changed = Signal()
    transcribed = Signal()
    rescored = Signal(object)  # the call's new Entry

    def __init__(self, library: Library, background: Background) -> None:
        super().__init__(background)
        self._library, self._background = library, background
        self.entry: Entry | None = None
        self.audio = Audio()
        self.analysis: Analysis | None = None
        self.provisional: list[Turn] = []
        self.queued = False

    def open(self, entry: Entry, queued: bool) -> None:
        self.audio, self.analysis, self.provisional = Audio(), None, []
        self.entry, self.queued = entry, queued
        self.opened.emit()
        self.update(entry, queued)
        self._background.run("audio", lambda: _load_audio(entry.source), self._audio_arrived)

    def close(self) -> None:
        for request in ("audio", "analysis"):
            self._background.forget(request)
        self.entry, self.audio, self.analysis, self.provisional = None, Audio(), None, []
        self.opened.emit()

    def shows(self, source: Source) -> bool:
        """A file of chats stands for the first chat that is read from it."""
        return self.entry is not None and self.entry.source in (source, source.whole)

    def update(self, entry: Entry, queued: bool) -> None:
        self.entry, self.queued = entry, queued
        if call_id := entry.call_id if entry.analysed else None:
            self._background.run("analysis", lambda: self._library.analysis(call_id), self._analysis_arrived)
        else:
            self._background.forget("analysis")
            self._analysis_arrived(None)

    def add_provisional(self, turns: list[Turn]) -> None:
        if self.analysis is None:
            self.provisional = sorted([*self.provisional, *turns], key=lambda turn: turn.start or 0.0)
            self.transcribed.emit()

    def swap_roles(self) -> None:
        def swap(call_id: str) -> None:
            cast = Cast(self._library.conversation(call_id), self._library.decisions(call_id)[0])
            self._library.choose_agent(call_id, cast.swapped())

        self._change(swap)

    def set_verdict(self, verdict: Verdict | None, replacing: Finding | None = None) -> None:
        self._change(lambda call_id: self._library.set_verdict(call_id, verdict, replacing))

    def mask(self, span: Span) -> None:
        self._change(lambda call_id: self._library.mask(call_id, span))

    def _change(self, store: Callable[[str], None]) -> None:
        if (entry := self.entry) and (call_id := entry.call_id) and self.analysis:

            def stored() -> Entry:
                store(call_id)
                return self._library.entry(entry.source)

            self._background.write(stored, self.rescored.emit)

    def _audio_arrived(self, audio: Audio) -> None:
        self.audio = audio
        self.changed.emit()

    def _analysis_arrived(self, analysis: Analysis | None) -> None:
        self.analysis = analysis
        if analysis or not self.queued:
            self.provisional = []
        self.changed.emit()


def _load_audio(source: Source) -> Audio:
    try:
        if source.part or holds_chats(source):
            return Audio()
        recording = decode(source)
    except UnreadableError as error:
        return Audio(problem=str(error))
    return Audio(recording, [Peaks(recording, channel) for channel in range(len(recording.channels))])
