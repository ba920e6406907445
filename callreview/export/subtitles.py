"""A transcript as SubRip or WebVTT."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from callreview.core.analysis import Analysis
from callreview.core.spans import Seconds
from callreview.export.text import printable

_MOST_LETTERS, _SHORTEST = 84, 0.3
# SubRip has no escapes, so an invisible character keeps a player from seeing a tag or a time.
_SUBRIP_MARKUP = re.compile(r"[<{\\]|--(?=>)")


def write_srt(analysis: Analysis, path: Path) -> None:
    cues = (
        "{}\n{} --> {}\n{}: {}\n".format(
            number, _time(start, ","), _time(end, ","), who, _SUBRIP_MARKUP.sub("\\g<0>\u2060", text)
        )
        for number, (start, end, who, text) in enumerate(_cues(analysis), 1)
    )
    path.write_text("\n".join(cues), encoding="utf-8")


def write_vtt(analysis: Analysis, path: Path) -> None:
    cues = (
        f"{_time(start, '.')} --> {_time(end, '.')}\n<v {who}>{html.escape(text, quote=False)}\n"
        for start, end, who, text in _cues(analysis)
    )
    path.write_text("\n".join(["WEBVTT\n", *cues]), encoding="utf-8")


def _cues(analysis: Analysis) -> list[tuple[Seconds, Seconds, str, str]]:
    cues = []
    for turn in analysis.conversation.turns:
        tokens = turn.text.split()
        for first, last in _lines(tokens) if turn.words else [(0, len(tokens) - 1)]:
            start, end = turn.times(first, last)
            if start is not None:
                text = printable(" ".join(tokens[first : last + 1]))
                cues.append((start, max(end or 0, start + _SHORTEST), analysis.speaker_title(turn.speaker), text))
    return sorted(cues)


def _lines(tokens: list[str]) -> Iterator[tuple[int, int]]:
    first, letters = 0, 0
    for index, token in enumerate(tokens):
        if index > first and letters + len(token) > _MOST_LETTERS:
            yield first, index - 1
            first, letters = index, 0
        letters += len(token) + 1
    yield first, len(tokens) - 1


def _time(time: Seconds, point: str) -> str:
    seconds, thousandths = divmod(round(time * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{point}{thousandths:03}"
