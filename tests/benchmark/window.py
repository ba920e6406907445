"""How long the window keeps someone waiting. It runs in a fresh process, so that imports count."""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path


def measure(scratch):
    from tests.benchmark.calls import repeated

    calls = [repeated(scratch / f"ten-minutes{suffix}", 600) for suffix in (".wav", ".mp3", ".opus")]
    shown = statistics.median(in_window(scratch / "empty")["shown"] for _ in range(3))
    yield "Window shown", f"{shown:.2f} s", "1.5 s"
    for call in calls:
        figures = in_window(scratch / f"library{call.suffix}", call)
        yield f"10-minute {call.suffix}: waveform", f"{figures['waveform']:.2f} s", "1 s"
        yield f"10-minute {call.suffix}: first words, models not yet loaded", f"{figures['first_words']:.1f} s", ""
        yield from reopening(f"10-minute {call.suffix}", figures)


def reopening(name, figures):
    yield f"{name}: reopened, review / with its waveform", "{review:.2f} / {whole:.2f} s".format(**figures), "0.3 s"
    yield f"{name}: longest freeze of the window during analysis", f"{figures['freeze']:.2f} s", ""


def in_window(library, *calls):
    environment = os.environ | (
        {}
        if os.environ.get("DISPLAY")
        else {"QT_QPA_PLATFORM": "offscreen", "QT_LOGGING_RULES": "default.warning=false"}
    )
    command = [sys.executable, "-m", __name__, str(time.time()), library, *calls]
    return json.loads(subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout)


def drive(started, library, calls):
    from PySide6.QtCore import QEventLoop
    from PySide6.QtWidgets import QApplication

    from callreview.gui.window import MainWindow
    from callreview.library.library import Library

    application = QApplication([])
    application.setStyle("Fusion")
    window = MainWindow(Library(library))
    window.show()
    figures = {"freeze": 0.0}

    def until(name, ready, since):
        while not ready():
            before = time.time()
            application.processEvents(QEventLoop.ProcessEventsFlag.AllEvents)
            figures["freeze"] = max(figures["freeze"], time.time() - before)
            time.sleep(0.002)
        window.repaint()
        figures[name] = time.time() - since

    until("shown", lambda: window.windowHandle().isExposed(), started)
    until("listed", lambda: window.finder.count.text(), started)
    if calls:
        import psutil

        opened = time.time()
        window.open_paths(calls)
        until("waveform", lambda: window.call.audio.peaks, opened)
        until("first_words", lambda: window.call.provisional or window.call.analysis, opened)
        worker, figures["memory"] = psutil.Process(window.worker.runners[0].process.pid), 0

        def analysed():
            figures["memory"] = max(figures["memory"], worker.memory_info().rss)
            return window.call.analysis

        until("analysed", analysed, opened)
        freeze = figures["freeze"]
        window.close()

        window = MainWindow(Library(library))
        window.show()
        until("listed", lambda: window.calls.entries, started)
        opened = time.time()
        window.list.step(1)
        until("review", lambda: window.call.analysis, opened)
        until("whole", lambda: window.call.audio.peaks, opened)
        figures["freeze"] = freeze
    window.close()
    print(json.dumps(figures))


if __name__ == "__main__":
    drive(float(sys.argv[1]), Path(sys.argv[2]), [Path(name) for name in sys.argv[3:]])
