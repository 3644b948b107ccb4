"""The Matches tab: what was asked, the matches, and the comparison."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from spinegui.gui.matches.comparison import Comparison
from spinegui.gui.matches.crops import CropScheduler
from spinegui.gui.matches.enlarged import Enlarged
from spinegui.gui.matches.grid import MatchGrid, Rankings
from spinegui.gui.matches.header import Header
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.prompts import present
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.shell.widgets import EmptyState, action_button, column
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.page import Page
from spinegui.gui.state.search import Search
from spinegui.gui.state.tiles import Tile
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Query

_FIRST_SCREEN = 40
_ON_A_MATCH = ("open_match", "search_from_match", "side_by_side", "mark_right", "mark_wrong")


class ResultsPanel(QWidget):
    """The header, the grid and the comparison, which follow the search."""

    changed = Signal()
    """Other matches, or another selection among them."""
    wanted = Signal()
    """Its tab is to be shown."""

    def __init__(
        self,
        workspace: Workspace,
        search: Search,
        grading: Grading,
        queues: TaskQueues,
        actions: Actions,
        crops: CropScheduler,
    ) -> None:
        super().__init__()
        self._workspace, self._search, self.grading = workspace, search, grading
        self._queues, self._actions, self._crops = queues, actions, crops
        self._question: Query | None = None
        self._enlarged: Enlarged | None = None
        self.header = Header(search, grading, actions)
        self.grid = self.active_grid = MatchGrid(self._crop_of)
        self.rankings = Rankings(self._crop_of)
        enlarge = action_button(actions["side_by_side"])
        self.comparison = Comparison(workspace, queues["comparison"], self._crop_of, enlarge)
        self.empty = EmptyState("gesture")
        self._stack = QStackedWidget()
        for widget in (self.empty, self.grid, self.rankings):
            self._stack.addWidget(widget)
        self._splitter = splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        splitter.addWidget(self._stack)
        splitter.addWidget(self.comparison)
        splitter.setStretchFactor(0, 3)
        splitter.setStretchFactor(1, 1)
        splitter.setCollapsible(0, False)
        splitter.setSizes([740, 260])
        self.setLayout(layout := column(self.header, splitter, spacing=0))
        layout.setStretch(1, 1)
        self._grids = [self.grid, *self.rankings.grids.values()]
        for grid in self._grids:
            grid.selection.changed.connect(lambda grid=grid: self._choose(grid))
            grid.doubleClicked.connect(actions["open_match"].trigger)
            grid.marked.connect(lambda key, right: search.mark([key], right))
            grid.ran_out.connect(search.more)
            grid.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
            grid.addActions([actions[name] for name in _ON_A_MATCH])
            crops.arrived.connect(grid.viewport().update)
        crops.arrived.connect(self._compare)
        self.comparison.folded.connect(self._move_splitter)
        search.prepare = lambda page: crops.prepare(page.table, page.tiles[:_FIRST_SCREEN])
        search.answered.connect(self._show_page)
        grading.changed.connect(self._show_page)
        search.marked.connect(self._show_marks)
        workspace.film_changed.connect(lambda: self.empty.say(self._advice(search.page)))
        self._show_page()

    @property
    def blind(self) -> bool:
        return self.grading.blind

    @property
    def current(self) -> Tile | None:
        """The current tile, or None while another tab is shown."""
        return self.active_grid.current if self.isVisible() else None

    def go_to_matches(self) -> None:
        self.wanted.emit()
        self.active_grid.setFocus()
        if not self.active_grid.selection:
            self.active_grid.selection.go_to(1)

    def enlarge(self) -> None:
        selection = self.active_grid.selection
        selection.go_to(max(selection.place, 1))
        comparison = Comparison(self._workspace, self._queues["enlarged"], self._crop_of)
        marks = [self._actions[name] for name in ("mark_right", "mark_wrong")]
        self._enlarged = Enlarged(self, comparison, selection, marks)
        self._enlarged.finished.connect(self._forget_enlarged)
        present(self._enlarged)
        self._compare()

    def _move_splitter(self, height: int) -> None:
        """Give the comparison this height, at the cost of the grid."""
        self._splitter.setSizes([sum(self._splitter.sizes()) - height, height])

    def _forget_enlarged(self) -> None:
        self._queues["enlarged"].drop()
        self._enlarged = None

    def _crop_of(self, tile: Tile) -> QImage | None:
        page = self._search.page
        return (
            None
            if page is None or (tile.is_query and page.origin.sketched)
            else self._crops.get(page.table, tile)
        )

    def _show_page(self) -> None:
        page, reading = self._search.page, self.grading.reading
        # More matches, an edit, a mark or a grade leave the user where they were. Another question does not.
        question = replace(page.result.query, top=1, relevant=(), irrelevant=()) if page else None
        same, self._question = question == self._question, question
        if self.isVisible():
            self._crops.want_none()
        if page:
            for grid in self._grids:
                grid.set_captions(
                    side=page.origin.side,
                    attribute=page.extras.attribute,
                    reading=reading,
                    ranked=True,
                    several=bool(page.result.query.within),
                )
        self._show_marks()
        self._find_closeness(page, same)
        both = page is not None and bool(page.rankings) and not self.blind
        self.grid.show_tiles(
            page.table if page else None, self._ordered(page) if page and not both else [], same
        )
        if page and both:
            self.rankings.show_page(page, same)
        self.empty.say(self._advice(page))
        self._stack.setCurrentWidget(
            self.empty if not (page and page.result) else self.rankings if both else self.grid
        )
        self.comparison.setVisible(bool(page and page.result) and not (reading or both))
        kept = self.active_grid if self.active_grid is not self.grid else self.rankings.grids["exact"]
        self._choose(kept if both else self.grid)
        if self.hasFocus() and self.active_grid.isVisible():  # It came while there was no grid to take it.
            self.active_grid.setFocus()

    def _find_closeness(self, page: Page | None, same: bool) -> None:
        """Work out how close the matches are. That takes a few dozen searches, so it waits for the drag to end."""
        queue = self._queues["closeness"]
        queue.drop()
        self._show_closeness(self.grid.captions.closeness if same else {})
        if page and not page.dragging:
            result = page.result

            def found(words: list) -> None:
                self._show_closeness({match.key: word for match, word in zip(result, words, strict=True)})
                self._compare()

            queue.replace(result.closeness, found, lambda error: None)

    def _show_closeness(self, closeness: Mapping[str, str]) -> None:
        self.header.show_closeness(closeness)
        for grid in self._grids:
            grid.set_captions(closeness=closeness)

    def _ordered(self, page: Page) -> list[Tile]:
        """The tiles by rank, or for a blind reading shuffled in an order that stays put while the rater works."""
        if not self.blind:
            return page.tiles
        salt = f"{page.origin.body.id}{self.grading.rater}"
        return [page.tiles[0], *sorted(page.tiles[1:], key=lambda tile: _shuffle_key(salt, tile.key))]

    def _advice(self, page: Page | None) -> str:
        if self._search.trouble:
            return self._search.trouble
        if self._workspace.collection is None:
            return "Similar vertebrae appear here once a collection is open."
        if page is None and (open_film := self._workspace.open_film) and not open_film.bodies:
            return "Click inside a vertebra to outline it.\nSimilar ones then appear here."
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
        if self._enlarged:
            self._compare()

    def _choose(self, grid: MatchGrid) -> None:
        self.active_grid = grid
        self._compare()
        self.changed.emit()

    def _compare(self) -> None:
        """Compare the chosen match, or else the first, with the query."""
        grid, page = self.active_grid, None if self.blind else self._search.page
        chosen = grid.current if grid.current and grid.current.match else None
        tile = (chosen or next(iter(grid.tiles[1:]), None)) if page else None
        closeness = grid.captions.closeness.get(tile.key, "") if tile else ""
        self.comparison.compare(page, tile, closeness, chosen is not None and not self._enlarged)
        if self._enlarged:
            self._enlarged.compare(page, tile, closeness, self._search.marks.get(tile.key) if tile else None)


def _shuffle_key(salt: str, key: str) -> bytes:
    return hashlib.sha256(f"{salt}{key}".encode()).digest()
