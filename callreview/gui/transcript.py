"""The transcript, whose highlighted word and scroll follow the audio."""

import time
from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from itertools import groupby, takewhile
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QTextBlockFormat, QTextCharFormat, QTextCursor, QTextOption
from PySide6.QtWidgets import QTextEdit

from callreview.core.conversation import Turn, Word
from callreview.core.spans import Seconds, Span, clock, merge, touching
from callreview.gui.theme import Theme, tint

_NAME_AT, _TEXT_AT = 56, 146
_HANDS_OFF: Seconds = 4.0  # after the user scrolls
_LINGERS: Seconds = 0.5


class Voice(NamedTuple):
    """How one speaker is shown."""

    name: str
    colour: str
    flagged: Sequence[Span] = ()
    found: Sequence[Span] = ()  # by the search


class _Placed(NamedTuple):
    word: Word
    first: int  # positions in the document
    end: int


class Transcript(QTextEdit):
    chosen = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Transcript")
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setAcceptDrops(False)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self._turns: list[Turn] = []
        self._look: object = None
        self._in_text: list[_Placed] = []
        self._by_speaker: dict[int, list[_Placed]] = {}
        self._current: list[_Placed] = []
        self._highlight = QTextCharFormat()
        self._scrolled_at = float("-inf")
        self.verticalScrollBar().actionTriggered.connect(self._user_scrolled)

    @property
    def highlighted(self) -> list[Word]:
        """One word, or one a speaker where they overlap."""
        return [placed.word for placed in self._current]

    def selected_span(self) -> Span | None:
        cursor = self.textCursor()
        first, end = cursor.selectionStart(), cursor.selectionEnd()
        words = [placed.word for placed in self._in_text if first < end and first < placed.end and placed.first < end]
        return Span(min(word.start for word in words), max(word.end for word in words)) if words else None

    def show_turns(self, turns: Sequence[Turn], voices: Sequence[Voice], theme: Theme) -> None:
        """Turns already shown at the top stay in place, so a transcript that grows costs only its growth."""
        kept = 0
        if (voices, theme) == self._look:
            kept = sum(1 for _ in takewhile(lambda pair: pair[0] is pair[1], zip(turns, self._turns, strict=False)))
        self._turns, self._look, self._current = list(turns), (voices, theme), []
        self._highlight.setBackground(tint(theme.agent, 0.35))
        self.setExtraSelections([])

        layout = QTextBlockFormat()
        layout.setLeftMargin(_TEXT_AT)
        layout.setTextIndent(-_TEXT_AT)
        layout.setBottomMargin(8)
        layout.setTabPositions([QTextOption.Tab(place, QTextOption.TabType.LeftTab) for place in (_NAME_AT, _TEXT_AT)])
        styles = _Styles(theme, voices)
        cursor = self._cut_after(kept)
        cursor.beginEditBlock()
        for turn in turns[kept:]:
            if cursor.position():
                cursor.insertBlock()
            cursor.setBlockFormat(layout)
            self._write(cursor, turn, styles)
        cursor.endEditBlock()

    def set_position(self, position: Seconds) -> None:
        begun = [
            own[index - 1]
            for own in self._by_speaker.values()
            if (index := bisect_right(own, position + 1e-6, key=lambda placed: placed.word.start))
        ]
        latest = max(begun, key=lambda placed: placed.word.start, default=None)
        current = [placed for placed in begun if position < placed.word.end + (_LINGERS if placed is latest else 0)]
        if current != self._current:
            self._current = current
            self.setExtraSelections([self._selection(placed) for placed in current])
        if time.monotonic() - self._scrolled_at > _HANDS_OFF:
            self._scroll_to(latest.first if latest else 0)

    def follow_again(self) -> None:
        self._scrolled_at = float("-inf")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection() and self._in_text:
            cursor = self.cursorForPosition(event.position().toPoint())
            block = cursor.block()
            index = bisect_right(self._in_text, cursor.position(), key=lambda placed: placed.first) - 1
            # A click on the time or the name means the turn's first word.
            index += index < 0 or self._in_text[index].first < block.position()
            self.chosen.emit(self._in_text[index].word.start)

    def _cut_after(self, turns: int) -> QTextCursor:
        """A cursor at the end of what is left."""
        if turns == 0:
            self.clear()
        last = self.document().findBlockByNumber(max(0, turns - 1))
        cursor = QTextCursor(last)
        cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock)
        for words in (self._in_text, *self._by_speaker.values()):
            del words[bisect_right(words, cursor.position(), key=lambda placed: placed.first) :]
        cursor.movePosition(QTextCursor.MoveOperation.End, QTextCursor.MoveMode.KeepAnchor)
        cursor.removeSelectedText()
        return cursor

    def _write(self, cursor: QTextCursor, turn: Turn, styles: "_Styles") -> None:
        cursor.insertText(f"{'' if turn.start is None else clock(turn.start)}\t", styles.time)
        cursor.insertText(f"{styles.names[turn.speaker]}\t", styles.speakers[turn.speaker])
        start, placed = cursor.position(), []
        for word in turn.words:
            end = start + len(word.text.encode("utf-16-le")) // 2  # Qt counts UTF-16 units
            placed.append(_Placed(word, start, end))
            start = end + 1
        self._in_text += placed
        self._by_speaker.setdefault(turn.speaker, []).extend(placed)
        for style, words in groupby(turn.words, key=partial(styles.of_word, turn.speaker)):
            cursor.insertText(" ".join(word.text for word in words), style)
            cursor.insertText(" ", styles.plain)
        if turn.sentiment and turn.sentiment.label != "neutral":
            sign = "▲" if turn.sentiment.label == "positive" else "▼"
            cursor.insertText(f" {sign}\N{NO-BREAK SPACE}{turn.sentiment.label}", styles.moods[turn.sentiment.label])

    def _selection(self, placed: _Placed) -> QTextEdit.ExtraSelection:
        cursor = QTextCursor(self.document())
        cursor.setPosition(placed.first)
        cursor.setPosition(placed.end, QTextCursor.MoveMode.KeepAnchor)
        selection = QTextEdit.ExtraSelection()
        selection.cursor, selection.format = cursor, self._highlight
        return selection

    def _scroll_to(self, position: int) -> None:
        cursor = QTextCursor(self.document())
        cursor.setPosition(position)
        line, height = self.cursorRect(cursor), self.viewport().height()
        if line.top() < 0 or line.bottom() > height - line.height():
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + line.top() - height // 3)

    def _user_scrolled(self) -> None:
        self._scrolled_at = time.monotonic()


class _Styles:
    def __init__(self, theme: Theme, voices: Sequence[Voice]) -> None:
        self.names = [voice.name for voice in voices]
        self.flagged = [merge(voice.flagged) for voice in voices]
        self.speakers = [_style(voice.colour, bold=True) for voice in voices]
        self.time, self.plain, self.alarming = _style(theme.muted), _style(theme.text), _style(theme.alarm, bold=True)
        self.alarming.setFontUnderline(True)
        self._found, self._hit = [merge(voice.found) for voice in voices], _style(theme.text, bold=True)
        self._hit.setBackground(tint(theme.customer, 0.25))
        self.moods = {"positive": _style(theme.positive), "negative": _style(theme.caution)}
        for mood in self.moods.values():
            mood.setFontPointSize(8)

    def of_word(self, speaker: int, word: Word) -> QTextCharFormat:
        core = word.span.padded(-word.span.length / 4)
        if touching(self.flagged[speaker], core):
            return self.alarming
        return self._hit if touching(self._found[speaker], core) else self.plain


def _style(colour: str, bold: bool = False) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setForeground(QColor(colour))
    style.setFontWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return style
