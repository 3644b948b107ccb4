"""A progress bar with Cancel, which appears only if the work is not over at once."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from spinegui.errors import Cancelled, SpineError
from spinegui.gui.dialogs.prompts import Dialog
from spinegui.gui.lanes import Lanes, Then
from spinegui.gui.widgets import OneLine, button, column, row
from spinegui.records import Progress

T = TypeVar("T")
_TICK_MILLISECONDS = 100
_QUIET_TICKS = 3


class ProgressDialog(Dialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent, title)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self._latest, self._cancelled, self._ticks = (title, 0, 0), False, 0
        self._heading, self._stage = OneLine("title"), OneLine("dim")
        self._heading.setText(title)
        self._bar = QProgressBar(textVisible=False)
        self.cancel = button("Cancel", self.reject)
        self.setLayout(
            column(self._heading, self._stage, self._bar, row(None, self.cancel), margin=16, spacing=10)
        )
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self._timer.timeout.connect(self._tick)

    def run(
        self, lanes: Lanes, work: Callable[[Progress], T], then: Callable[[T], object], otherwise: Then = None
    ) -> None:
        def progress(stage: str, done: int, total: int) -> None:
            self._latest = (stage, done, total)
            if self._cancelled or lanes.closed:
                raise Cancelled

        # Carried past the lane, so that the dialog goes before any error is shown.
        outcome: Future[T] = Future()

        def attempt() -> None:
            try:
                outcome.set_result(work(progress))
            except Exception as error:
                outcome.set_exception(error)

        def finished(_: None) -> None:
            self._timer.stop()
            self.hide()
            self.deleteLater()
            try:
                then(outcome.result())
            except SpineError as error:
                if otherwise:
                    otherwise()
                if not isinstance(error, Cancelled):
                    lanes.failed.emit(str(error))

        self._timer.start()
        lanes["long"].queue(attempt, finished)

    def reject(self) -> None:
        """Stays until the work has really stopped."""
        self._cancelled = True
        self.cancel.setEnabled(False)

    def _tick(self) -> None:
        stage, done, total = self._latest
        self._stage.setText("Stopping…" if self._cancelled else stage)
        self._bar.setMaximum(1000 if total else 0)
        self._bar.setValue(1000 * done // total if total else 0)
        self._ticks += 1
        if self._ticks == _QUIET_TICKS:
            self.show()
