"""The ways in which a command puts something before the user."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from spinegui.collection import ShapeTable
from spinegui.gui.shell.chooser import Chooser
from spinegui.gui.shell.progress import ProgressDialog
from spinegui.gui.shell.task_queues import Failure, TaskQueues, Then
from spinegui.records import Progress

T = TypeVar("T")


class Dialogs:
    """The file chooser and the progress bar of one window."""

    def __init__(self, window: QWidget, queues: TaskQueues, folder: Path) -> None:
        self.window, self._queues = window, queues
        self.chooser = Chooser(window, folder)

    def run(
        self,
        title: str,
        work: Callable[[Progress], T],
        then: Callable[[T], object],
        otherwise: Then = None,
        failed: Failure | None = None,
    ) -> None:
        """Do long work behind a progress bar with Cancel. `otherwise` is called if it fails or is cancelled.

        With `failed`, that is given the error, which is then not shown.
        """
        ProgressDialog(self.window, title).run(self._queues, work, then, otherwise, failed)

    def with_table(
        self, make: Callable[[Progress], ShapeTable], then: Callable[[ShapeTable], object]
    ) -> None:
        """Call `then` with a table whose `names` have been read."""

        def work(progress: Progress) -> ShapeTable:
            table = make(progress)
            _ = table.names
            return table

        self.run("Reading attributes", work, then)
