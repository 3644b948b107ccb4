"""The X-ray crops behind the thumbnails, cut on worker threads as they come into view."""

from collections import OrderedDict
from functools import lru_cache

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage

from spinegui.collection import Collection
from spinegui.gui.drawing import grey_image
from spinegui.gui.lanes import Lane, Lanes
from spinegui.gui.state.open_film import Body
from spinegui.gui.state.workspace import Workspace
from spinegui.imaging.reading import Radiograph
from spinegui.reports.thumbnails import picture

_SIZE = 240
_KEPT = 400
_WAITING = 120


class Crops(QObject):
    arrived = Signal()

    def __init__(self, workspace: Workspace, lanes: Lanes) -> None:
        super().__init__(lanes)
        self._workspace = workspace
        self._lanes = [lanes["crops-1"], lanes["crops-2"]]
        self._images: OrderedDict[int, QImage | None] = OrderedDict()
        self._wanted: dict[int, tuple[Collection, Body]] = {}
        self._cutting: set[int] = set()
        self._read = lru_cache(maxsize=4)(_read)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._dispatch)
        workspace.opened.connect(self._forget)
        workspace.changed.connect(self._try_again)

    def get(self, owner: Collection | None, body: Body) -> QImage | None:
        """Upright, with anterior on the right. None if there is none, or none yet."""
        if owner is None or not body.shape.film.has_image:
            return None
        if body.form in self._images:
            self._images.move_to_end(body.form)
            return self._images[body.form]
        if body.form not in self._cutting:
            self._wanted[body.form] = (owner, body)
            if len(self._wanted) > _WAITING:
                del self._wanted[next(iter(self._wanted))]
            self._soon.start()
        return None

    def want_none(self) -> None:
        """The tiles have changed. Those that are still in view ask again when they are painted."""
        self._wanted.clear()

    def _dispatch(self) -> None:
        for lane in self._lanes:
            if self._wanted and not lane.pending:
                self._cut_next(lane)

    def _cut_next(self, lane: Lane) -> None:
        """All that is wanted of one film, since reading it is most of the work."""
        owner, first = next(iter(self._wanted.values()))
        film, shown = first.shape.film, self._workspace.shown
        bodies = [
            body for each, body in self._wanted.values() if each is owner and body.shape.film.id == film.id
        ]
        for body in bodies:
            del self._wanted[body.form]
            self._cutting.add(body.form)
        at_hand = (
            shown.picture.radiograph if shown and shown.picture and shown.is_film(owner, film.id) else None
        )

        def cut() -> dict[int, QImage]:
            radiograph = at_hand or self._read(owner, film.id)
            return (
                {b.form: grey_image(picture(radiograph, b.shape, _SIZE)) for b in bodies}
                if radiograph
                else {}
            )

        def keep(images: dict[int, QImage]) -> None:
            for body in bodies:
                self._cutting.discard(body.form)
                if self._workspace.is_open(owner):
                    self._images[body.form] = images.get(body.form)
            while len(self._images) > _KEPT:
                self._images.popitem(last=False)
            self.arrived.emit()
            self._dispatch()

        # A missing image leaves the outline alone in its tile; opening the film says why.
        lane.queue(cut, keep, lambda error: keep({}))

    def _forget(self) -> None:
        self._images.clear()
        self._wanted.clear()
        self._read.cache_clear()

    def _try_again(self) -> None:
        self._images = OrderedDict((form, image) for form, image in self._images.items() if image is not None)
        self._read.cache_clear()


def _read(owner: Collection, film_id: str) -> Radiograph | None:
    return owner.images.read(film_id)
