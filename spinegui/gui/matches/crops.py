"""When the window reads and cuts the X-ray crops behind its thumbnails. All of it is done on worker threads.

1. A page of matches brings the crops that the collection keeps along with it.
2. Any other tile asks for its crop when it is painted. The kept ones come in one batch.
3. For those that are not kept, a film has to be decoded: two at a time, for the tiles that are still in view.
4. The film on show is cut at once, since its image is at hand.
5. All other films are cut while the collection is left alone, so that the third step is rare.
"""

from collections import OrderedDict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QImage

from spinegui.collection import ShapeTable
from spinegui.errors import Cancelled, SpineError
from spinegui.gui.shell.drawing import grey_image
from spinegui.gui.shell.task_queues import TaskQueue, TaskQueues
from spinegui.gui.state.open_film import OpenFilm
from spinegui.gui.state.tiles import Tile
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Disc

_SIZE = 224
_KEPT = 400
_WAITING = 120
_Key = tuple[int, ...]
_REST_MILLISECONDS = 1500


@dataclass(frozen=True, eq=False)
class _Request:
    table: ShapeTable
    tile: Tile


class CropScheduler(QObject):
    """Hands out the crops of tiles, and fetches on worker threads those that it does not have."""

    arrived = Signal()

    def __init__(self, workspace: Workspace, queues: TaskQueues) -> None:
        super().__init__(queues)
        self._queues = queues
        self._images: OrderedDict[_Key, QImage | None] = OrderedDict()
        self._ready: dict[_Key, QImage] = {}
        self._wanted: dict[_Key, _Request] = {}
        self._uncut: dict[_Key, _Request] = {}
        self._coming: set[_Key] = set()
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._dispatch)
        self._cutter = _CutterAhead(workspace, queues)
        workspace.opened.connect(self.forget)
        workspace.changed.connect(self._try_again)

    def get(self, table: ShapeTable | None, tile: Tile) -> QImage | None:
        """A tile's crop, upright with anterior on the right. None if there is none, or none yet."""
        if table is None or not _has_crop(tile):
            return None
        if (image := self._ready.get(key := _key_of(tile))) is not None:
            self._keep(key, image)
        if key in self._images:
            self._images.move_to_end(key)
            return self._images[key]
        if key not in self._coming and key not in self._uncut:
            self._wanted[key] = _Request(table, tile)
            self._soon.start()
        return None

    def prepare(self, table: ShapeTable, tiles: Iterable[Tile]) -> None:
        """Read a page's kept crops on its worker, so that its tiles are painted once and with their pictures."""
        requests = {_key_of(tile): _Request(table, tile) for tile in tiles if _has_crop(tile)}
        with suppress(SpineError):
            self._ready = _read(
                {key: request for key, request in requests.items() if key not in self._images}, cut=False
            )

    def want_none(self) -> None:
        """Forget what was asked for. The tiles that are still in view ask again when they are painted."""
        self._wanted.clear()
        self._uncut.clear()

    def _dispatch(self) -> None:
        if self._wanted and not (queue := self._queues["kept-crops"]).pending:
            requests, self._wanted = dict(list(self._wanted.items())[-_WAITING:]), {}
            self._fetch(queue, requests, cut=False)
        for queue in (self._queues["crops-1"], self._queues["crops-2"]):
            if self._uncut and not queue.pending:
                film = next(iter(self._uncut.values())).tile.body.shape.film.id
                keys = [
                    key for key, request in self._uncut.items() if request.tile.body.shape.film.id == film
                ]
                self._fetch(queue, {key: self._uncut.pop(key) for key in keys}, cut=True)

    def _fetch(self, queue: TaskQueue, requests: dict[_Key, _Request], cut: bool) -> None:
        self._coming |= requests.keys()

        def keep(images: dict[_Key, QImage]) -> None:
            self._coming -= requests.keys()
            for key, request in requests.items():
                if cut or key in images:
                    self._keep(key, images.get(key))
                else:
                    self._uncut[key] = request
            self._uncut = dict(list(self._uncut.items())[-_WAITING:])
            if images:
                self.arrived.emit()
            self._dispatch()

        # A missing image leaves the outline alone in its tile; opening the film says why.
        queue.add(lambda: _read(requests, cut), keep, lambda error: keep({}))

    def _keep(self, key: _Key, image: QImage | None) -> None:
        self._images[key] = image
        if len(self._images) > _KEPT:
            self._images.popitem(last=False)

    def forget(self) -> None:
        for held in (self._images, self._ready, self._wanted, self._uncut):
            held.clear()

    def _try_again(self) -> None:
        self._images = OrderedDict((key, image) for key, image in self._images.items() if image is not None)


def _has_crop(tile: Tile) -> bool:
    return tile.row is not None and tile.body.shape.film.has_image


def _key_of(tile: Tile) -> _Key:
    return tuple(body.appearance for body in tile.bodies)


def _read(requests: dict[_Key, _Request], cut: bool) -> dict[_Key, QImage]:
    batches: dict[tuple[ShapeTable, Disc | None], dict[_Key, int]] = {}
    for key, request in requests.items():
        assert request.tile.row is not None
        batches.setdefault((request.table, request.tile.disc), {})[key] = request.tile.row
    return {
        key: grey_image(crop).scaledToWidth(min(len(crop), _SIZE), Qt.TransformationMode.SmoothTransformation)
        for (table, disc), rows in batches.items()
        for key, crop in zip(rows, table.crops(list(rows.values()), disc, cut), strict=True)
        if crop is not None
    }


class _CutterAhead(QObject):
    """Cuts crops before they are wanted. It gives way to every change, and resumes after a moment's rest."""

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
        """Cut the crops of the film on show, whose image is at hand anyway."""
        seen, self._seen = self._seen, (film := self._workspace.editable)
        if film and film is not seen and film.bodies and (collection := film.collection) is not None:
            self._queues["film crops"].replace(
                lambda: collection.crops.keep(film.film.id, film.radiograph), _ignore, _ignore
            )

    def _cut_all(self) -> None:
        if (collection := self._workspace.collection) is not None:
            progress = partial(self._stop_if_disturbed, self._changes)
            self._queue.add(lambda: collection.prepare_crops(progress), _ignore, self._stopped)

    def _stop_if_disturbed(self, changes: int, stage: str, done: int, total: int) -> None:
        if changes != self._changes or self._queues.closed or self._queues.occupied:
            raise Cancelled

    def _stopped(self, error: Exception) -> None:
        """Resume later if the cutting gave way. Any other trouble shows where the film is opened."""
        if isinstance(error, Cancelled):
            self._rest.start()


def _ignore(outcome: object) -> None:
    """Do nothing: a crop that is cut ahead of time has nothing to show."""
