"""Which shapes the gallery lists and in what order, and the tiles of those in view."""

import zlib
from dataclasses import dataclass, field, replace

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from spinegui.collection import ShapeTable
from spinegui.errors import SpineError
from spinegui.geometry.measurements import DISC_MEASUREMENTS
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.members import names_of, searched
from spinegui.gui.state.search import Search
from spinegui.gui.state.tiles import Extras, Tile, tiles_at
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Array, Disc, Span
from spinegui.store.attribute_names import CHANGE, IMAGE_COLUMN
from spinegui.study.pairing import Pairing

BY_FILM = "film"
_AHEAD = 40
"""So many tiles before and after those in view are read too."""
_KEPT_TILES = 1000


@dataclass(frozen=True, eq=False)
class Subset:
    """Shapes that were picked out elsewhere, such as by a lasso on the map."""

    title: str
    table: ShapeTable
    rows: Array
    spans: tuple[Span, ...] = ()
    """The part by which they were picked."""
    whole: bool = False
    """All of them are wanted, whatever the search's filters say."""


def paired(table: ShapeTable, order: str, within: tuple[str, ...]) -> Pairing:
    """Pair the searched shapes from visit to visit. It is for a worker thread."""
    return table.remember(
        ("visits", order, within), lambda: Pairing.of(table, order, searched(table, within))
    )


@dataclass(frozen=True)
class Question:
    """Which shapes the gallery lists, and in what order."""

    where: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    disc: Disc | None = None
    by: str = BY_FILM
    descending: bool = False
    subset: Subset | None = None
    blind_to: str | None = None
    """The rater from whom the order is hidden."""
    visits: str | None = None
    """The order of the visits, if only the shapes that an earlier one shows too are wanted, with their changes."""

    @property
    def sorts_discs(self) -> bool:
        """Whether the order is by a measurement of discs, so that discs are listed in place of bodies."""
        return self.by.startswith(tuple(DISC_MEASUREMENTS))

    def rows(self, table: ShapeTable, pairing: Pairing | None) -> tuple[Array, int]:
        """The rows that answer it, in their order, and how many shapes they were chosen from."""
        among = searched(table, self.within)
        total = int(np.count_nonzero(among))
        if self.subset:
            among &= np.isin(np.arange(len(among)), table.carried(self.subset.table, self.subset.rows))
        if pairing:
            among &= np.isin(np.arange(len(among)), pairing.later)
        if self.disc:
            among &= table.neighbours(self.disc) >= 0
        rows = table.where(self.where)
        rows = table.sort(rows[among[rows]], BY_FILM)
        if self.blind_to is None and (self.by, self.descending) == (BY_FILM, False):
            # As in the list of films, a lab's own few must not be lost among thousands of bare outlines.
            return rows[np.argsort(table.categories(IMAGE_COLUMN).missing[rows], kind="stable")], total
        if self.blind_to is None:
            return table.sort(rows, self.by, self.descending), total
        # Films are shuffled and stay whole. A film's place depends on no other, so it stays put between sittings.
        films = table.categories("film")
        places = np.array([zlib.crc32(f"{film}{self.blind_to}".encode()) for film in films.values], np.uint32)
        return rows[np.argsort((places * np.uint32(2654435761))[films.codes[rows]], kind="stable")], total


@dataclass(frozen=True, eq=False)
class Listing:
    """The answer to a `Question`: the rows in their order, and the tiles that have been read so far."""

    question: Question
    table: ShapeTable
    rows: Array
    total: int
    """How many shapes its rows were chosen from."""
    counts: dict[str, int]
    """Its rows by whether they are searchable, or why not."""
    names: list[str]
    simulated: str
    spans: tuple[Span, ...]
    """What its thumbnails pick out."""
    extras: Extras
    moved: Array | None
    """If the listing before answered the same question: where each of its places is now, or -1."""
    pairing: Pairing | None
    tiles: dict[int, Tile | None] = field(default_factory=dict)

    def read(self, places: list[int]) -> dict[int, Tile | None]:
        return dict(
            zip(places, tiles_at(self.table, self.rows[places], self.spans, self.extras), strict=True)
        )


class Gallery(QObject):
    """Keeps the gallery's listing up to date, for as long as it is on show."""

    asked = Signal()
    listed = Signal()
    tiles_read = Signal()

    def __init__(self, workspace: Workspace, search: Search, grading: Grading, queues: TaskQueues) -> None:
        super().__init__(queues)
        self._workspace, self._search, self._grading, self._queues = workspace, search, grading, queues
        self.question = Question()
        self.listing: Listing | None = None
        self.trouble = ""
        self.pending = self._watched = False
        self._asked: object = None
        self._in_view = range(_AHEAD)
        self._wanted: set[int] = set()
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._read_wanted)
        search.asked.connect(self._list)
        grading.changed.connect(self._list)
        workspace.changed.connect(self._list_again)
        workspace.opened.connect(self._start_afresh)

    def watch(self, watched: bool) -> None:
        self._watched = watched
        self._list()

    def sort(self, by: str, descending: bool | None = None) -> None:
        """Order the list, by default with the most striking first: the largest spurs, but the lowest discs."""
        if descending is None:
            descending = "spur" in by or by.startswith("height_loss") or by in ("doubt", "unusual")
        self.question = replace(self.question, by=by, descending=descending)
        self._list()

    def narrow(self, subset: Subset | None) -> None:
        self._end_comparison()
        self.question = replace(self.question, subset=subset)
        self._list()

    def compare(self, order: str) -> None:
        """List the vertebrae that an earlier visit shows too, those whose upper spur has grown most first."""
        self.question = replace(self.question, subset=None, visits=order)
        self.sort("superior_spur_ratio" + CHANGE)

    def _end_comparison(self) -> None:
        if self.question.visits:
            self.question = replace(self.question, visits=None, by=BY_FILM, descending=False)

    def tile_at(self, place: int) -> Tile | None:
        """The tile at a place in the list, or None until it has been read."""
        if not (self.listing and 0 <= place < len(self.listing.rows)):
            return None
        if place not in self.listing.tiles:
            self._wanted.add(place)
            self._soon.start()
        return self.listing.tiles.get(place)

    def _spans(self) -> tuple[Span, ...]:
        """The part that is being graded, that the order or the lasso is about, or a disc that was chosen."""
        by, subset, chosen = self.question.by, self.question.subset, self._search.query.spans
        if reading := self._grading.reading:
            return reading.spans
        if self.question.sorts_discs:
            return (Span.parse("disc-below"),)
        if chosen[0].disc:
            return chosen
        if by.startswith(("superior_", "inferior_")):
            return (Span.parse(f"anterior-{by.partition('_')[0]}"),)
        return subset.spans if subset else ()

    def _list_again(self) -> None:
        self._asked = None
        self._list()

    def _list(self) -> None:
        if not self._watched or (members := self._workspace.members) is None:
            return
        query, reading, spans = self._search.query, self._grading.reading, self._spans()
        disc = self.question.disc if reading else spans[0].disc if spans else None
        blind_to = reading.rater if reading and reading.blind else None
        self.question = question = replace(
            self.question, where=query.where, within=query.within, disc=disc, blind_to=blind_to
        )
        if question.subset and question.subset.whole:
            self.question = question = replace(question, where=(), within=(), disc=None)
        attribute = self._search.extras.attribute if question.by in (BY_FILM, "level") else question.by
        extras = Extras(attribute=attribute, grades=reading is not None)
        if (asked := (question, spans, extras)) == self._asked:
            return
        self._asked, self.pending = asked, True
        old, in_view = self.listing, self._in_view

        def work() -> Listing:
            table, moved = members.table(self._queues.until_closed), None
            pairing = paired(table, question.visits, question.within) if question.visits else None
            table = pairing.table if pairing else table
            kept = table.carried(old.table, old.rows) if old and old.question == question else None
            if old and kept is not None and reading:  # A grade must not move the list under its reader.
                rows, total = kept[kept >= 0], old.total
            else:
                rows, total = question.rows(table, pairing)
            if kept is not None:
                places = np.full(len(table.present) + 1, -1)
                places[rows] = np.arange(len(rows))
                moved = places[kept]
            listing = Listing(
                question,
                table,
                rows,
                total,
                table.standings(rows),
                names_of(table),
                table.simulated(rows),
                spans,
                extras,
                moved,
                pairing,
            )
            first = range(2 * _AHEAD) if moved is None else in_view
            listing.tiles.update(listing.read([place for place in first if place < len(rows)]))
            return listing

        self._queues["gallery"].replace(work, self._show, self._fail)
        self.asked.emit()

    def _show(self, listing: Listing | None, trouble: str = "") -> None:
        self.listing, self.trouble, self.pending = listing, trouble, False
        self._wanted.clear()
        if not (listing and listing.moved is not None):
            self._in_view = range(2 * _AHEAD)
        self.listed.emit()

    def _fail(self, error: SpineError) -> None:
        self._show(None, str(error))

    def _read_wanted(self) -> None:
        """Read the tiles that the latest painting lacked. One batch goes at a time, so a scroll leaves no queue."""
        queue, listing = self._queues["gallery-tiles"], self.listing
        wanted, self._wanted = self._wanted, set()
        if queue.pending or not (listing and wanted):
            return
        near = {
            p
            for place in wanted
            for p in (place - _AHEAD, place, place + _AHEAD)
            if 0 <= p < len(listing.rows)
        }
        self._in_view = range(max(max(wanted) - 3 * _AHEAD, 0), max(wanted) + _AHEAD)
        places = sorted(near - listing.tiles.keys())

        def show(tiles: dict[int, Tile | None]) -> None:
            for place in list(listing.tiles)[:-_KEPT_TILES]:
                del listing.tiles[place]
            listing.tiles.update(tiles)
            self.tiles_read.emit()

        queue.add(lambda: listing.read(places), show, lambda error: show(dict.fromkeys(places)))

    def _start_afresh(self) -> None:
        self._queues["gallery"].drop()
        self.question = Question()
        self._show(None)
        self._list_again()
