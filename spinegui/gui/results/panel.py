"""The right-hand panel: what was asked, the matches, and the comparison."""

import hashlib
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from spinegui.gui.commands.actions import Actions
from spinegui.gui.lanes import Lanes
from spinegui.gui.results.comparison import Comparison
from spinegui.gui.results.crops import Crops
from spinegui.gui.results.grid import Grid
from spinegui.gui.results.header import Header
from spinegui.gui.results.rankings import Rankings
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.page import Page, Tile
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.gui.widgets import EmptyState, column
from spinegui.records import Query


class ResultsPanel(QWidget):
    chosen = Signal()

    def __init__(
        self, workspace: Workspace, search: Search, grading: Grading, lanes: Lanes, actions: Actions
    ) -> None:
        super().__init__()
        self._workspace, self._search = workspace, search
        self._crops = Crops(workspace, lanes)
        self._question: Query | None = None
        self.grading = grading
        self.header = Header(search, grading, actions)
        self.grid = self.active_grid = Grid(self._crop_of)
        self.rankings = Rankings(self._crop_of)
        self.comparison = Comparison()
        self.empty = EmptyState("gesture")
        self._stack = QStackedWidget()
        for widget in (self.empty, self.grid, self.rankings):
            self._stack.addWidget(widget)
        splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        splitter.addWidget(self._stack)
        splitter.addWidget(self.comparison)
        splitter.setStretchFactor(0, 1)
        splitter.setCollapsible(0, False)
        splitter.setSizes([600, 170])
        self.setLayout(layout := column(self.header, splitter, spacing=0))
        layout.setStretch(1, 1)
        self._grids = [self.grid, *self.rankings.grids.values()]
        for grid in self._grids:
            grid.chosen.connect(lambda grid=grid: self._choose(grid))
            grid.opened.connect(actions["open_match"].trigger)
            grid.marked.connect(lambda shape_id, right: search.mark([shape_id], right))
            grid.ran_out.connect(search.more)
            grid.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
            grid.addActions(
                [actions[name] for name in ("open_match", "search_from_match", "mark_right", "mark_wrong")]
            )
            self._crops.arrived.connect(grid.viewport().update)
        search.answered.connect(self._show_page)
        grading.changed.connect(self._show_page)
        search.marked.connect(self._show_marks)
        workspace.film_changed.connect(lambda: self.empty.say(self._advice(search.page)))
        self._show_page()

    @property
    def blind(self) -> bool:
        return self.grading.blind

    def _crop_of(self, tile: Tile) -> QImage | None:
        page = self._search.page
        if tile.match:
            return self._crops.get(self._workspace.collection, tile.body)
        return (
            self._crops.get(page.origin.body.collection, tile.body) if page and not page.origin.bent else None
        )

    def _show_page(self) -> None:
        page, blind = self._search.page, self.blind
        # More matches, an edit or a grade leave the user where they were; another question starts at the top.
        question = replace(page.result.query, top=1) if page else None
        same, self._question = question == self._question, question
        self._crops.want_none()
        if page:
            for grid in self._grids:
                grid.set_captions(
                    side=page.origin.side, attribute=page.extras.attribute, reading=self.grading.reading
                )
        self._show_marks()
        both = page is not None and bool(page.rankings) and not blind
        self.grid.show_tiles(self._ordered(page) if page and not both else [], same)
        if page and both:
            self.rankings.show_page(page, same)
        self.empty.say(self._advice(page))
        self._stack.setCurrentWidget(
            self.empty if not (page and page.result) else self.rankings if both else self.grid
        )
        self.comparison.setVisible(bool(page and page.result) and not (blind or both))
        kept = self.active_grid if self.active_grid is not self.grid else self.rankings.grids["exact"]
        self._choose(kept if both else self.grid)

    def _ordered(self, page: Page) -> list[Tile]:
        """Shuffled for a blind reading, in an order that stays put while the rater works."""
        if not self.blind:
            return page.tiles
        salt = f"{page.origin.body.id}{self.grading.rater}"
        return [page.tiles[0], *sorted(page.tiles[1:], key=lambda tile: _shuffled(salt, tile.body.id))]

    def _advice(self, page: Page | None) -> str:
        if self._search.trouble:
            return self._search.trouble
        if self._workspace.collection is None:
            return "Similar vertebrae appear here once a collection is open."
        if page is None and (shown := self._workspace.shown) and not shown.bodies:
            return "Outline a vertebra first: click its four corners (O).\nSimilar ones then appear here."
        if page is None:
            return "Drag along part of a vertebra's outline, such as a corner.\nSimilar ones appear here as you drag."
        if page.result.total <= (page.origin.body.collection is self._workspace.collection):
            return "There is nothing to compare with yet. Outline or import more vertebrae."
        if self.header.chips.isHidden():
            return "Every other shape is excluded, or is only four corners."
        return "No shape passes. Remove or loosen a filter above."

    def _show_marks(self) -> None:
        for grid in self._grids:
            grid.set_captions(marks=self._search.marks)

    def _choose(self, grid: Grid) -> None:
        self.active_grid = grid
        tile = grid.current if grid.current and grid.current.match else next(iter(grid.tiles[1:]), None)
        self.comparison.compare(self._search.page, None if self.blind else tile)
        self.chosen.emit()


def _shuffled(salt: str, shape_id: str) -> bytes:
    return hashlib.sha256(f"{salt}{shape_id}".encode()).digest()
