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
_Form = tuple[int, ...]
_REST_MILLISECONDS = 1500


@dataclass(frozen=True, eq=False)
class _Wish:
    table: ShapeTable
    tile: Tile


class CropScheduler(QObject):
    """Hands out the crops of tiles, and fetches on worker threads those that it does not have."""

    arrived = Signal()

    def __init__(self, workspace: Workspace, queues: TaskQueues) -> None:
        super().__init__(queues)
        self._queues = queues
        self._images: OrderedDict[_Form, QImage | None] = OrderedDict()
        self._ready: dict[_Form, QImage] = {}
        self._wanted: dict[_Form, _Wish] = {}
        self._uncut: dict[_Form, _Wish] = {}
        self._coming: set[_Form] = set()
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._dispatch)
        self._cutter = _CutterAhead(workspace, queues)
        workspace.opened.connect(self.forget)
        workspace.changed.connect(self._try_again)

    def get(self, table: ShapeTable | None, tile: Tile) -> QImage | None:
        """A tile's crop, upright with anterior on the right. None if there is none, or none yet."""
        if table is None or not _has_crop(tile):
            return None
        if (image := self._ready.get(form := _form(tile))) is not None:
            self._keep(form, image)
        if form in self._images:
            self._images.move_to_end(form)
            return self._images[form]
        if form not in self._coming and form not in self._uncut:
            self._wanted[form] = _Wish(table, tile)
            self._soon.start()
        return None

    def prepare(self, table: ShapeTable, tiles: Iterable[Tile]) -> None:
        """Read a page's kept crops on its worker, so that its tiles are painted once and with their pictures."""
        wishes = {_form(tile): _Wish(table, tile) for tile in tiles if _has_crop(tile)}
        with suppress(SpineError):
            self._ready = _read(
                {form: wish for form, wish in wishes.items() if form not in self._images}, cut=False
            )

    def want_none(self) -> None:
        """Forget what was asked for. The tiles that are still in view ask again when they are painted."""
        self._wanted.clear()
        self._uncut.clear()

    def _dispatch(self) -> None:
        if self._wanted and not (queue := self._queues["kept-crops"]).pending:
            wishes, self._wanted = dict(list(self._wanted.items())[-_WAITING:]), {}
            self._fetch(queue, wishes, cut=False)
        for queue in (self._queues["crops-1"], self._queues["crops-2"]):
            if self._uncut and not queue.pending:
                film = next(iter(self._uncut.values())).tile.body.shape.film.id
                forms = [form for form, wish in self._uncut.items() if wish.tile.body.shape.film.id == film]
                self._fetch(queue, {form: self._uncut.pop(form) for form in forms}, cut=True)

    def _fetch(self, queue: TaskQueue, wishes: dict[_Form, _Wish], cut: bool) -> None:
        self._coming |= wishes.keys()

        def keep(images: dict[_Form, QImage]) -> None:
            self._coming -= wishes.keys()
            for form, wish in wishes.items():
                if cut or form in images:
                    self._keep(form, images.get(form))
                else:
                    self._uncut[form] = wish
            self._uncut = dict(list(self._uncut.items())[-_WAITING:])
            if images:
                self.arrived.emit()
            self._dispatch()

        # A missing image leaves the outline alone in its tile; opening the film says why.
        queue.add(lambda: _read(wishes, cut), keep, lambda error: keep({}))

    def _keep(self, form: _Form, image: QImage | None) -> None:
        self._images[form] = image
        if len(self._images) > _KEPT:
            self._images.popitem(last=False)

    def forget(self) -> None:
        for held in (self._images, self._ready, self._wanted, self._uncut):
            held.clear()

    def _try_again(self) -> None:
        self._images = OrderedDict((form, image) for form, image in self._images.items() if image is not None)


def _has_crop(tile: Tile) -> bool:
    return tile.row is not None and tile.body.shape.film.has_image


def _form(tile: Tile) -> _Form:
    return tuple(body.form for body in tile.bodies)


def _read(wishes: dict[_Form, _Wish], cut: bool) -> dict[_Form, QImage]:
    batches: dict[tuple[ShapeTable, Disc | None], dict[_Form, int]] = {}
    for form, wish in wishes.items():
        assert wish.tile.row is not None
        batches.setdefault((wish.table, wish.tile.disc), {})[form] = wish.tile.row
    return {
        form: grey_image(crop).scaledToWidth(
            min(len(crop), _SIZE), Qt.TransformationMode.SmoothTransformation
        )
        for (table, disc), rows in batches.items()
        for form, crop in zip(rows, table.crops(list(rows.values()), disc, cut), strict=True)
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
            progress = partial(self._go_on, self._changes)
            self._queue.add(lambda: collection.prepare_crops(progress), _ignore, self._stopped)

    def _go_on(self, changes: int, stage: str, done: int, total: int) -> None:
        if changes != self._changes or self._queues.closed or self._queues.occupied:
            raise Cancelled

    def _stopped(self, error: Exception) -> None:
        """Resume later if the cutting gave way. Any other trouble shows where the film is opened."""
        if isinstance(error, Cancelled):
            self._rest.start()


def _ignore(outcome: object) -> None:
    """Do nothing: a crop that is cut ahead of time has nothing to show."""
