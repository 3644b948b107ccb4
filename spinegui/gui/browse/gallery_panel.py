"""The Gallery tab: every shape that passes the filters, in any order."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QToolButton, QWidget

from spinegui.collection import ShapeTable
from spinegui.gui.browse.gallery import BY_FILM, Gallery, Listing
from spinegui.gui.browse.gallery_table import GalleryTable
from spinegui.gui.matches.captions import name_of
from spinegui.gui.matches.chips import ChipEntry, Chips, filter_chips
from spinegui.gui.matches.crops import CropScheduler
from spinegui.gui.matches.selection import Selection
from spinegui.gui.matches.tile_view import TileView
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.widgets import EmptyState, NameBox, OneLine, action_button, column, label, row
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.search import Search
from spinegui.gui.state.tiles import Tile
from spinegui.records import Array, counted
from spinegui.store.attribute_names import title_of

_ON_SELECTION = ("search_selected", "grading", "accept_selected", "exclude_selected", "export_selected")
_ORDERS = {BY_FILM: "Film by film", "unusual": "How unusual", "doubt": "Doubt"}


class GalleryPanel(QWidget):
    """The gallery's list, as thumbnails or a table, with its controls."""

    changed = Signal()

    def __init__(
        self, state: Gallery, search: Search, grading: Grading, actions: Actions, crops: CropScheduler
    ) -> None:
        super().__init__()
        self.state, self._search, self._grading = state, search, grading
        self._listing: Listing | None = None
        self._wants_table = False
        self.title, self.counts, self._selected = OneLine("title"), OneLine("dim"), OneLine("dim")
        self.order = NameBox("Sort by", state.sort)
        self.direction = QToolButton()
        self.direction.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.direction.clicked.connect(lambda: state.sort(state.question.by, not state.question.descending))
        self._sorting = QWidget()
        self._sorting.setLayout(row(label("Sort by", "dim"), self.order, self.direction))
        self.chips = Chips(search, self._chips)
        self.thumbnails = TileView(state.tile_at, lambda tile: crops.get(self.table, tile), "Gallery")
        self.table_rows = GalleryTable(state)
        self.empty = EmptyState("view-grid-outline")
        self._view: TileView | GalleryTable = self.thumbnails
        self._stack = QStackedWidget()
        for widget in (self.empty, self.thumbnails, self.table_rows):
            self._stack.addWidget(widget)
        controls = row(action_button(actions["filter"]), self._sorting, None)
        head = column(self.title, self.counts, controls, self.chips, spacing=2)
        head.setContentsMargins(10, 4, 8, 4)
        foot = row(self._selected, *(action_button(actions[name]) for name in _ON_SELECTION), spacing=0)
        foot.setContentsMargins(10, 2, 8, 2)
        foot.setStretch(0, 1)
        self.below = column()
        """Room for another feature's panel about the current shape."""
        self.setLayout(layout := column(head, self._stack, foot, self.below, spacing=0))
        layout.setStretch(1, 1)
        for view in (self.thumbnails, self.table_rows):
            view.selection.changed.connect(self._choose)
            view.doubleClicked.connect(actions["search_selected"].trigger)
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
            view.addActions([actions[name] for name in (*_ON_SELECTION, "include_selected")])
        crops.arrived.connect(self.thumbnails.viewport().update)
        grading.changed.connect(lambda: self.thumbnails.set_captions(reading=grading.reading))
        state.asked.connect(self._show_question)
        state.listed.connect(self._show)
        state.tiles_read.connect(self._show_tiles)
        self._show()

    @property
    def table(self) -> ShapeTable | None:
        return self._listing.table if self._listing else None

    @property
    def rows(self) -> Array:
        return self._listing.rows if self._listing else np.empty(0, np.int64)

    @property
    def selection(self) -> Selection:
        return self._view.selection

    @property
    def current(self) -> Tile | None:
        return self.state.tile_at(self.selection.place)

    @property
    def as_table(self) -> bool:
        return self._view is self.table_rows

    def show_table(self, wanted: bool) -> None:
        """List the shapes as a table, or else as thumbnails."""
        self._wants_table = wanted
        self._lay_out(np.arange(len(self.rows)))
        self._view.scrollTo(self._view.currentIndex())
        self.setFocus()

    def _chips(self) -> list[ChipEntry]:
        subset = self.state.question.subset
        own = [ChipEntry(subset.title, lambda: self.state.narrow(None))] if subset else []
        if visits := self.state.question.visits:
            own.append(
                ChipEntry(f"Since an earlier {visits.partition(':')[0]}", lambda: self.state.narrow(None))
            )
        return own if subset and subset.whole else [*own, *filter_chips(self._search)]

    def _show(self) -> None:
        self._listing = listing = self.state.listing
        if listing:
            self.order.offer(
                _ORDERS | {name: title_of(name) for name in listing.names if name not in _ORDERS}
            )
            sides = {tile.body.shape.film.shown_facing for tile in listing.tiles.values() if tile}
            if listing.moved is None:
                self.thumbnails.set_captions(side="left" if sides == {"left"} else "right")
            self.thumbnails.set_captions(
                attribute=listing.extras.attribute,
                reading=self._grading.reading,
                several=bool(listing.question.within),
            )
        self.title.setText(_title(listing) if listing else "Gallery")
        self.counts.setText(_counts(listing) if listing else "")
        self.counts.setVisible(bool(self.counts.text()))
        self._show_question()
        self._lay_out(listing.moved if listing else None)
        self._show_tiles()

    def _lay_out(self, moved: Array | None) -> None:
        """Fill the view. `moved` says where each place on show has gone; None starts at the top, with no selection."""
        places, place = self.selection.places, self.selection.place
        had_focus = self._view.hasFocus() or self.empty.hasFocus()
        # A table shows names and others' grades.
        self._view = self.table_rows if self._wants_table and not self._grading.blind else self.thumbnails
        with self.selection.held():
            if self.as_table:
                self.table_rows.show_listing(self._listing, moved is not None)
            else:
                self.thumbnails.set_count(len(self.rows), moved is not None)
            if moved is None:
                self.selection.restore(places[:0], -1)
            else:
                self.selection.restore(moved[places], int(moved[place]) if place >= 0 else -1)
        self.empty.say(self._advice())
        self._stack.setCurrentWidget(shown := self._view if len(self.rows) else self.empty)
        self.setFocusProxy(shown)
        if had_focus:
            self.setFocus()

    def _show_question(self) -> None:
        question = self.state.question
        self.order.choose(question.by)
        self.direction.setText("↓ Highest first" if question.descending else "↑ Lowest first")
        self.direction.setVisible(question.by != BY_FILM)
        self._sorting.setVisible(question.blind_to is None)
        self.chips.refresh()

    def _show_tiles(self) -> None:
        tiles = self._listing.tiles.values() if self._listing else ()
        self.thumbnails.set_captions(films=tuple({name_of(tile)[0] for tile in tiles if tile}))
        self._choose()

    def _choose(self) -> None:
        count = len(self.selection.places)
        self._selected.setText(f"{count:,} selected" if count else "")
        self.changed.emit()

    def _advice(self) -> str:
        if self._listing is None:
            return self.state.trouble or "Every shape of the open collection is listed here."
        if not self._listing.total:
            return "The collection has no shapes yet. Outline or import some."
        if self._listing.question.disc and self.chips.isHidden():
            return "There are no discs: no two outlined bodies are neighbours."
        return "No shape passes. Remove or loosen a filter above."


def _title(listing: Listing) -> str:
    table, count, disc = listing.table, len(listing.rows), listing.question.disc
    names = " and ".join(table.collection_names[n] for n in table.searched(listing.question.within))
    if disc or count == listing.total:
        what = counted(count, "disc" if disc else "shape")
    else:
        what = f"{count:,} of {listing.total:,} shapes"
    return f"{what} in {names} ({listing.simulated})" if listing.simulated else f"{what} in {names}"


def _counts(listing: Listing) -> str:
    """How many of the listed shapes can be matches, and why the others cannot. Empty if all can."""
    if listing.counts["searchable"] == len(listing.rows):
        return ""
    return " · ".join(f"{count:,} {kind}" for kind, count in listing.counts.items() if count)
