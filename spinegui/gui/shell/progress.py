"""A progress bar with Cancel, which appears only if the work is not over at once."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from spinegui.errors import Cancelled, SpineError
from spinegui.gui.shell.prompts import Dialog
from spinegui.gui.shell.task_queues import Failure, TaskQueues, Then
from spinegui.gui.shell.widgets import OneLine, button, column, row
from spinegui.records import Progress, counted

T = TypeVar("T")
_TICK_MILLISECONDS = 100
_QUIET_TICKS = 3
_SETTLED_SECONDS = 2


def time_left(done: int, left: int, seconds: float) -> str:
    """Say how long is left, if `done` steps took `seconds`. Empty until there is a pace to go by."""
    if done <= 0 or seconds < _SETTLED_SECONDS:
        return ""
    rest = seconds * left / done
    if rest < 55:
        return f"about {max(5 * round(rest / 5), 5)} seconds left"
    return f"about {counted(round(rest / 60), 'minute')} left"


class ProgressDialog(Dialog):
    """A progress bar with Cancel, for one piece of long work."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent, title)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self._latest, self._cancelled, self._ticks = (title, 0, 0), False, 0
        self._since: tuple[str, int, float] = ("", 0, 0.0)
        """The stage, and how much of it was done at what time, from which its pace is taken."""
        self._heading, self.stage = OneLine("title"), OneLine("dim")
        self._heading.setText(title)
        self._bar = QProgressBar(textVisible=False)
        self.cancel = button("Cancel", self.reject)
        self.setLayout(
            column(self._heading, self.stage, self._bar, row(None, self.cancel), margin=16, spacing=10)
        )
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self._timer.timeout.connect(self._tick)

    def run(
        self,
        queues: TaskQueues,
        work: Callable[[Progress], T],
        then: Callable[[T], object],
        otherwise: Then = None,
        failed: Failure | None = None,
    ) -> None:
        def progress(stage: str, done: int, total: int) -> None:
            self._latest = (stage, done, total)
            if self._cancelled or queues.closed:
                raise Cancelled

        # Carried past the queue, so that the dialog goes before any error is shown.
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
                    (failed or queues.fail)(error)

        self._timer.start()
        queues["long"].add(attempt, finished)

    def reject(self) -> None:
        """Ask the work to stop. The dialog stays until it really has."""
        self._cancelled = True
        self.cancel.setEnabled(False)

    def _tick(self) -> None:
        stage, done, total = self._latest
        if stage != self._since[0] or done < self._since[1]:
            self._since = (stage, done, time.monotonic())
        if total:
            left = time_left(done - self._since[1], total - done, time.monotonic() - self._since[2])
            stage = " · ".join(filter(None, [stage, left]))
        self.stage.setText("Stopping…" if self._cancelled else stage)
        self._bar.setMaximum(1000 if total else 0)
        self._bar.setValue(1000 * done // total if total else 0)
        self._ticks += 1
        if self._ticks == _QUIET_TICKS:
            self.show()
