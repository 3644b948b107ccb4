"""Cutting the thumbnails' crops ahead of time, so that a page of matches never waits for films to be decoded."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from spinegui.errors import Cancelled
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.state.open_film import OpenFilm
from spinegui.gui.state.workspace import Workspace

_REST_MILLISECONDS = 1500


class CropCutter(QObject):
    """It gives way to every change, and starts again once the collection has been left alone for a moment."""

    def __init__(self, workspace: Workspace, queues: TaskQueues) -> None:
        super().__init__(queues)
        self._workspace, self._queues, self._queue = workspace, queues, queues["cutting"]
        self._seen: OpenFilm | None = None
        self._changes = 0
        self._rest = QTimer(self, singleShot=True, interval=_REST_MILLISECONDS)
        self._rest.timeout.connect(self._cut_all)
        workspace.opened.connect(self._give_way)
        workspace.changed.connect(self._give_way)
        workspace.film_changed.connect(self._cut_shown)

    def _give_way(self) -> None:
        self._changes += 1
        self._rest.start()

    def _cut_shown(self) -> None:
        """Its image is at hand anyway."""
        seen, self._seen = self._seen, (film := self._workspace.editable)
        if film and film is not seen and film.bodies and (collection := film.collection) is not None:
            self._queues["film crops"].replace(
                lambda: collection.crops.keep(film.film.id, film.radiograph), _ignore, _ignore
            )

    def _cut_all(self) -> None:
        if (collection := self._workspace.collection) is not None:
            progress = partial(self._go_on, self._changes)
            self._queue.add(lambda: collection.prepare_crops(progress), _ignore, self._stopped)

    def _go_on(self, changes: int, stage: str, done: int, total: int) -> None:
        if changes != self._changes or self._queues.closed or self._queues.occupied:
            raise Cancelled

    def _stopped(self, error: Exception) -> None:
        """Any other trouble shows where the film is opened; a missing crop is cut when it is wanted."""
        if isinstance(error, Cancelled):
            self._rest.start()


def _ignore(outcome: object) -> None:
    """There is nothing to show."""
