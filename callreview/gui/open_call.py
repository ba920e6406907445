"""The call that is open: its audio and its analysis, each loaded in the background."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QObject, Signal

from callreview.analysis.chats import holds_chats
from callreview.analysis.roles import Cast
from callreview.analysis.said import Hit
from callreview.audio.decode import decode
from callreview.audio.peaks import Peaks
from callreview.audio.recording import Recording
from callreview.core.analysis import Analysis, Finding, Verdict
from callreview.core.conversation import Turn
from callreview.core.errors import CallReviewError, UnreadableError
from callreview.core.spans import Span
from callreview.gui.background import Background
from callreview.library.entry import Entry
from callreview.library.library import Library


@dataclass(frozen=True, slots=True)
class Audio:
    recording: Recording | None = None
    peaks: list[Peaks] = field(default_factory=list)
    problem: str | None = None
    replaced: bool = False


class OpenCall(QObject):
    opened = Signal()
    changed = Signal()
    transcribed = Signal()
    rescored = Signal(object)  # the call's new Entry
    replaced = Signal(object)  # its Source, which holds something else now
    arrived = Signal()  # both its audio and its analysis, for the first time

    def __init__(self, library: Library, background: Background) -> None:
        super().__init__(background)
        self._library, self._background = library, background
        self.entry: Entry | None = None
        self.audio = Audio()
        self.analysis: Analysis | None = None
        self.provisional: list[Turn] = []
        self.queued = False
        self.hits: list[Hit] = []  # of the search that it was opened from
        self._query, self._awaited = "", set[str]()

    def open(self, entry: Entry, queued: bool, query: str = "") -> None:
        self._query, self.hits, self._awaited = query, [], {"audio", "analysis"}
        self.audio, self.analysis, self.provisional = Audio(), None, []
        self.entry, self.queued = entry, queued
        self.opened.emit()
        self.update(entry, queued)
        self._background.run("audio", lambda: self._load_audio(entry), self._audio_arrived)

    def close(self) -> None:
        for request in ("audio", "analysis"):
            self._background.forget(request)
        self.entry, self.audio, self.analysis, self.provisional = None, Audio(), None, []
        self.opened.emit()

    def update(self, entry: Entry, queued: bool) -> None:
        self.entry, self.queued = entry, queued
        if call_id := entry.call_id if entry.analysed else None:
            self._background.run("analysis", partial(self._load_analysis, call_id), self._analysis_arrived)
        else:
            self._background.forget("analysis")
            self._analysis_arrived((None, []))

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
                return next(iter(self._library.entries_at([entry.line])), entry)

            self._background.write(stored, self.rescored.emit)

    def _audio_arrived(self, audio: Audio) -> None:
        self.audio = audio
        self._tell("audio")
        if audio.replaced and self.entry:
            self.replaced.emit(self.entry.source)

    def _analysis_arrived(self, loaded: tuple[Analysis | None, list[Hit]]) -> None:
        self.analysis, self.hits = loaded
        if self.analysis or not self.queued:
            self.provisional = []
        self._tell("analysis")

    def _tell(self, part: str) -> None:
        last = self._awaited == {part}
        self._awaited.discard(part)
        self.changed.emit()
        if last:
            self.arrived.emit()

    def _load_analysis(self, call_id: str) -> tuple[Analysis, list[Hit]]:
        analysis = self._library.analysis(call_id)
        with suppress(CallReviewError):  # a half-typed query has its message under the search box
            return analysis, self._library.hits(analysis, self._library.search(self._query))
        return analysis, []

    def _load_audio(self, entry: Entry) -> Audio:
        """An analysis must never be shown against other audio than its own."""
        files = self._library.files
        try:
            if entry.source.part or holds_chats(entry.source):
                return Audio()
            source = files.recording_of(entry) if entry.analysed else entry.source
            if source is None:
                there = bool(entry.source.stamp())
                problem = "its file holds another recording now" if there else "its file is missing"
                return Audio(problem=problem, replaced=there and files.entry(entry.source).line == entry.line)
            recording = decode(source)
        except UnreadableError as error:
            return Audio(problem=str(error))
        return Audio(recording, [Peaks(recording, channel) for channel in range(len(recording.channels))])
