"""The bodies or corners that the review panel lists, and reading those of them that are on screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from PySide6.QtCore import QObject, Signal

from spinegui.collection import Collection
from spinegui.editing.review_order import SPUR
from spinegui.geometry.measurements import MEASUREMENTS
from spinegui.gui.film.corrections import Target
from spinegui.gui.review.close_ups import CloseUp, close_up
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.state.open_film import OpenFilm, OpenShape, load_film
from spinegui.gui.state.workspace import Workspace
from spinegui.records import CORNER_POSITIONS, Corner

_KEPT = 200


@dataclass(frozen=True)
class Entry:
    """A stored body, or one corner of it."""

    collection: Collection
    film_id: str
    shape_id: str
    corner: Corner | None = None

    @property
    def targets(self) -> list[Target]:
        corners = [self.corner] if self.corner else CORNER_POSITIONS
        return [Target(self.collection, self.shape_id, corner) for corner in corners]


@dataclass(frozen=True, eq=False)
class Card:
    """An entry as it is stored now, with its picture."""

    body: OpenShape
    close_up: CloseUp
    trouble: str = ""
    """Why its film's image cannot be shown."""

    @cached_property
    def ratios(self) -> dict[Corner, float]:
        return spur_ratios(self.body)


def spur_ratios(body: OpenShape) -> dict[Corner, float]:
    landmarks = body.contour.landmarks[None]
    return {
        each: float(MEASUREMENTS[f"{each}_spur_ratio"].function(landmarks)[0]) for each in CORNER_POSITIONS
    }


def open_corners(body: OpenShape) -> dict[Corner, float]:
    """Find a body's unclear corners and spurs that nobody has answered for, with how urgent each is."""
    shape = body.shape
    if body.state in ("excluded", "doubtful"):
        return {}
    return {
        corner: 1 if corner in shape.unclear else ratio
        for corner, ratio in spur_ratios(body).items()
        if corner not in shape.answered and (corner in shape.unclear or ratio >= SPUR)
    }


class Cards(QObject):
    """A list of entries. Their cards are read on a worker thread, a film at a time, when they are wanted."""

    listed = Signal()
    loaded = Signal()

    def __init__(self, workspace: Workspace, queues: TaskQueues) -> None:
        super().__init__(queues)
        self._workspace, self._queue = workspace, queues["cards"]
        self.entries: list[Entry] = []
        self._cards: dict[Entry, Card | None] = {}
        """None is a shape that has been deleted."""
        self._fresh: set[Entry] = set()
        self._wanted: Sequence[Entry] = ()
        workspace.changed.connect(self._read_again)

    def __getitem__(self, entry: Entry) -> Card | None:
        return self._cards.get(entry)

    def show(self, entries: list[Entry]) -> None:
        self.entries = entries
        self._cards = {entry: self._cards[entry] for entry in entries[:_KEPT] if entry in self._cards}
        self.want(())
        self._read_again()
        self.listed.emit()

    def want(self, entries: Sequence[Entry]) -> None:
        if entries != self._wanted:
            self._wanted = entries
            self._read()

    def _read_again(self) -> None:
        self._fresh = set()
        self._read()

    def _read(self) -> None:
        stale = [each for each in self._wanted if each not in self._fresh]
        if not (stale := [each for each in stale if self._workspace.is_open(each.collection)]):
            self._queue.drop()
            return
        film = stale[0].collection, stale[0].film_id
        earlier = {each: self._cards.get(each) for each in stale if (each.collection, each.film_id) == film}
        open_film = self._workspace.open_film
        self._queue.replace(
            lambda: _read_cards(*film, earlier, open_film),
            self._take,
            lambda error: self._workspace.say(str(error)),
        )

    def _take(self, cards: dict[Entry, Card | None]) -> None:
        if len(self._cards) > _KEPT:
            self._cards = {each: self._cards[each] for each in self._wanted if each in self._cards}
            self._fresh &= self._cards.keys()
        self._cards |= cards
        self._fresh |= cards.keys()
        self.loaded.emit()
        self._read()


def _read_cards(
    collection: Collection, film_id: str, earlier: dict[Entry, Card | None], open_film: OpenFilm | None
) -> dict[Entry, Card | None]:
    """Read entries of one film. A picture that is cut already stays, so that a correction does not move it."""
    shapes = {shape.id: shape for shape in collection.shapes({entry.shape_id for entry in earlier})}
    cards: dict[Entry, Card | None] = dict.fromkeys(earlier)
    film: OpenFilm | None = None
    for entry, card in earlier.items():
        if (shape := shapes.get(entry.shape_id)) is None:
            continue
        body = OpenShape.of(shape, collection)
        if card and not card.trouble and card.body.shape.film == shape.film and _is_still_framed(card, body):
            cards[entry] = Card(body, card.close_up)
        else:
            film = film or load_film(collection, film_id, open_film)
            cards[entry] = Card(body, close_up(body, entry.corner, film.picture), film.trouble)
    return cards


def _is_still_framed(card: Card, body: OpenShape) -> bool:
    """Tell whether a body still lies about where it did when the card's picture was cut."""
    moved = body.contour.landmarks[:6].mean(axis=0) - card.body.contour.landmarks[:6].mean(axis=0)
    return bool(abs(moved).max() < 0.12 * body.contour.depth)
