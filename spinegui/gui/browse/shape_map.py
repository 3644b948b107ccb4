"""What the map shows: the modes of the chosen part, two at a time, coloured by an attribute."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from spinegui.collection import ShapeTable
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.state.members import searched
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Array, Span
from spinegui.reports.colouring import Colouring, colour_rows
from spinegui.table.modes import Modes


@dataclass(frozen=True)
class Layout:
    """What the map plots: the part, the filters, the two modes and the attribute that colours it."""

    spans: tuple[Span, ...] = ()
    where: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    axes: tuple[int, int] = (0, 1)
    colour: str | None = None


@dataclass(frozen=True, eq=False)
class Plot:
    """The map for one layout and one table. Its points are the rows of `colouring`."""

    layout: Layout
    table: ShapeTable
    modes: Modes
    colouring: Colouring
    scores: Array
    """(n, 2) the place of each point on the two axes."""
    point_of: Array
    """For each of the table's rows, its point or -1."""
    bounds: Array
    """(2, 2) round all the points, or all but a few stray ones of a crowd."""
    names: list[str]
    simulated: str

    @classmethod
    def of(cls, table: ShapeTable, layout: Layout) -> "Plot":
        wanted = table.included & searched(table, layout.within)
        modes = table.modes(layout.spans)
        rows = table.where(layout.where)
        rows = rows[wanted[rows] & np.isfinite(modes.scores[rows, 0])]
        colouring = colour_rows(table, rows, layout.colour if layout.colour in table.names else None)
        scores = modes.scores[colouring.rows][:, layout.axes]
        point_of = np.full(len(table.present), -1, np.int32)
        point_of[colouring.rows] = np.arange(len(rows))
        stray = len(rows) // 5000
        ordered = np.sort(np.vstack([scores, (-2, -2), (2, 2)]), axis=0)
        bounds = ordered[[stray, -1 - stray]]
        return cls(
            layout, table, modes, colouring, scores, point_of, bounds, table.names, table.simulated(rows)
        )

    def within(self, loop: Array) -> Array:
        """The rows inside a loop of (k, 2) scores."""
        import shapely

        near = np.flatnonzero(((self.scores >= loop.min(0)) & (self.scores <= loop.max(0))).all(axis=1))
        shapely.prepare(area := shapely.Polygon(loop))
        return self.colouring.rows[near[shapely.contains_xy(area, self.scores[near])]]


class ShapeMap(QObject):
    """Keeps the map's plot up to date, for as long as it is on show."""

    plotted = Signal()

    def __init__(self, workspace: Workspace, search: Search, queues: TaskQueues) -> None:
        super().__init__(queues)
        self._workspace, self._search, self._queues = workspace, search, queues
        self.layout = Layout()
        self.plot: Plot | None = None
        self.trouble = ""
        self._watched = self._fresh = False
        search.answered.connect(self._plot)
        workspace.changed.connect(self._plot_again)
        workspace.opened.connect(self._start_afresh)

    def watch(self, watched: bool) -> None:
        self._watched = watched
        self._plot()

    def change(self, **changes: Any) -> None:
        """Change the map's `axes` or its `colour`. The rest is the search's."""
        self.layout = replace(self.layout, **changes)
        self._plot_again()

    def _plot_again(self) -> None:
        self._fresh = False
        self._plot()

    def _plot(self) -> None:
        query, page = self._search.query, self._search.page
        members = self._workspace.members
        if not self._watched or members is None or (page and page.dragging and self.plot):
            return
        layout = replace(self.layout, spans=query.spans, where=query.where, within=query.within)
        if self._fresh and layout == self.layout:
            return
        self.layout, self._fresh = layout, True
        self._queues["map"].replace(
            lambda: Plot.of(members.table(self._queues.until_closed), layout),
            self._show,
            lambda error: self._show(None, str(error)),
        )

    def _show(self, plot: Plot | None, trouble: str = "") -> None:
        self.plot, self.trouble = plot, trouble
        self.plotted.emit()

    def _start_afresh(self) -> None:
        self._queues["map"].drop()
        self.layout = Layout()
        self._show(None)
        self._plot_again()
