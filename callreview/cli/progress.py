"""Progress on standard error."""

import sys


class ProgressLine:
    """One line that is rewritten on a terminal. In a log, a line for each stage and for each quarter of a long one."""

    def __init__(self, subject: str = "", logged: bool = True) -> None:
        self._subject, self._logged = subject, logged
        self._shown: tuple[str, int] | None = None
        self._width = 0

    def __call__(self, stage: str, done: float, detail: str = "") -> None:
        live = sys.stderr.isatty()
        step = (stage + detail * live, int(done * (100 if live else 4)))
        if step == self._shown or not (live or self._logged):
            return
        self._shown, line = step, f"{self._subject}{stage} {done:.0%}  {detail}".rstrip()
        print(f"\r{line:<{self._width}}" if live else line, end="" if live else "\n", file=sys.stderr, flush=True)
        self._width = len(line) if live else 0

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':<{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._width, self._shown = 0, None

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()
