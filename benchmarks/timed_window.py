"""The real window under a stopwatch. It draws off screen unless QT_QPA_PLATFORM names a real display."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import Qt, QTimer, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from spinegui import matching
from spinegui.gui.launch import tune_interpreter
from tests.gui.driver import Driver


class TimedWindow(Driver):
    def __init__(self, home: Path) -> None:
        super().__init__(home, (1600, 960))
        self._beat = self._stall = 0.0
        heart = QTimer(self.window, interval=2, timerType=Qt.TimerType.PreciseTimer)
        heart.timeout.connect(self._note_beat)
        heart.start()

    def _note_beat(self) -> None:
        now = time.perf_counter()
        self._beat, self._stall = now, max(self._stall, now - self._beat)

    def flush_painting(self) -> None:
        QApplication.processEvents()

    def timed(self, act: Callable[[], object]) -> tuple[float, float]:
        """Seconds until the window is at rest again, and the longest that its thread was held meanwhile."""
        self.settle()
        started = self._beat = time.perf_counter()
        self._stall = 0.0
        act()
        self.settle()
        self._note_beat()
        return time.perf_counter() - started, self._stall


@contextmanager
def timed_window(*paths: Path) -> Iterator[TimedWindow]:
    if QApplication.instance() is None:
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        QApplication([])
        qInstallMessageHandler(lambda *_: None)  # The off-screen platform remarks on every dialog.
        matching.warm_up()
    with tempfile.TemporaryDirectory() as home:
        app = TimedWindow(Path(home))
        tune_interpreter()
        try:
            for path in paths:
                app.open(path)
            yield app
        finally:
            app.close()
            app.window.deleteLater()
