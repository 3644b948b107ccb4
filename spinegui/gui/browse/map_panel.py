"""The gallery as a map: the scatter plot with its axes, the query and its matches on it, and the hovered thumbnail."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGridLayout, QStackedWidget, QWidget

from spinegui.geometry.outlines import as_points
from spinegui.geometry.span_names import spans_words
from spinegui.gui.browse.gallery import Subset
from spinegui.gui.browse.map_margins import AxisShapes, paint_legend
from spinegui.gui.browse.map_scatter import Scatter
from spinegui.gui.browse.shape_map import Plot, ShapeMap
from spinegui.gui.matches.captions import Captions
from spinegui.gui.matches.chips import Chips, filter_chips
from spinegui.gui.matches.crops import CropScheduler
from spinegui.gui.matches.tile_painter import paint_tile
from spinegui.gui.shell import drawing, theme
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.shell.widgets import (
    EmptyState,
    NameBox,
    OneLine,
    action_button,
    capitalised,
    column,
    label,
    menu_button,
    row,
)
from spinegui.gui.state.search import Search
from spinegui.gui.state.tiles import Extras, Tile, tiles_at
from spinegui.records import Array, counted
from spinegui.store.attribute_names import title_of

_HINT = "Click a point to search; draw round some to list them. Right drag pans."
_THUMBNAIL = 140
_MOST_RINGS = 200
_STAR = as_points(np.tile([11, 4.5], 5) * -1j * np.exp(1j * np.pi * np.arange(10) / 5))
"""The query and its matches are told by their form, since any colour may be a class's."""


class MapPanel(QWidget):
    """The scatter plot with its axes and controls."""

    picked = Signal(object)
    """A point has been clicked. With its `Tile`."""
    lassoed = Signal(object)
    """Points have been drawn round. With their `Subset`."""

    def __init__(
        self, state: ShapeMap, search: Search, queues: TaskQueues, actions: Actions, crops: CropScheduler
    ) -> None:
        super().__init__()
        self.state, self._search, self._queues, self._crops = state, search, queues, crops
        self._plot: Plot | None = None
        self.hovered: Tile | None = None
        self.query: Array | None = None
        """Its scores on the two axes."""
        self.matches = np.empty((0, 2))
        self.title, hint = OneLine("title"), OneLine("dim")
        hint.setText(_HINT)
        self.colour = NameBox("Colour by", lambda name: state.change(colour=name or None))
        self.across = NameBox("Across", lambda number: self._use_axis(0, int(number)))
        self.up = NameBox("Up", lambda number: self._use_axis(1, int(number)))
        self.chips = Chips(search, lambda: filter_chips(search))
        self.scatter = Scatter(queues["dots"], self._paint_over)
        self._axes = AxisShapes(upright=False), AxisShapes(upright=True)
        self.empty = EmptyState("chart-scatter-plot")
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self._sheet())
        part, narrow = menu_button(actions.menu("Part")), action_button(actions["filter"])
        exports = [action_button(actions[name]) for name in ("export_map", "export_scores")]
        controls = row(part, narrow, label("Colour by", "dim"), self.colour, None, *exports)
        head = column(self.title, controls, self.chips, spacing=2)
        head.setContentsMargins(10, 4, 8, 4)
        axes = row(
            label("Across", "dim"),
            self.across,
            label("Up", "dim"),
            self.up,
            None,
            action_button(actions["fit_map"]),
        )
        foot = column(axes, hint, spacing=2)
        foot.setContentsMargins(10, 4, 8, 3)
        self.setLayout(layout := column(head, self._stack, foot, spacing=0))
        layout.setStretch(1, 1)
        self.scatter.hovered.connect(self._hover)
        self.scatter.clicked.connect(lambda point: self._read(point, "map-click", self.picked.emit))
        self.scatter.lassoed.connect(self._lasso)
        crops.arrived.connect(self.scatter.update)
        state.plotted.connect(self._show)
        search.answered.connect(self._place_result)
        self._show()

    def _sheet(self) -> QWidget:
        sheet, grid = QWidget(), QGridLayout()
        sheet.setObjectName("film")
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        for widget, place in ((self._axes[1], (0, 0)), (self.scatter, (0, 1)), (self._axes[0], (1, 1))):
            grid.addWidget(widget, *place)
        grid.setRowStretch(0, 1)
        grid.setColumnStretch(1, 1)
        sheet.setLayout(grid)
        return sheet

    def _use_axis(self, which: int, mode: int) -> None:
        """Put a mode on an axis. Choosing the other axis's mode swaps the two."""
        axes = self.state.layout.axes
        other = axes[which] if mode == axes[1 - which] else axes[1 - which]
        self.state.change(axes=(other, mode) if which else (mode, other))

    def _show(self) -> None:
        old, self._plot = self._plot, (plot := self.state.plot)
        self.empty.say(
            self.state.trouble or "The main ways in which the collection's shapes differ are plotted here."
        )
        self._stack.setCurrentIndex(int(plot is not None))
        self.title.setText(_title(plot) if plot else "Map")
        if plot is None:
            return
        layout = plot.layout
        self.colour.offer({"": "Nothing"} | {name: title_of(name) for name in plot.names})
        self.colour.choose(layout.colour or "")
        for box, shapes, axis in zip((self.across, self.up), self._axes, layout.axes, strict=True):
            box.offer({str(n): f"Mode {n + 1} ({share:.0%})" for n, share in enumerate(plot.modes.shares)})
            box.choose(str(axis))
            shapes.show_mode(plot.modes, axis)
        same = old is not None and (old.layout.spans, old.layout.axes) == (layout.spans, layout.axes)
        self.scatter.show_points(plot.scores, plot.colouring.colours, plot.bounds, same)
        self._place_result()

    def _place_result(self) -> None:
        """Put the query and its matches on the map. During a drag it keeps the axes of the span before."""
        plot, page = self._plot, self._search.page
        self.query, self.matches, self.scatter.raised = None, np.empty((0, 2)), np.empty(0, np.intp)
        if plot and page and self.isVisible() and page.result.query.disc == plot.layout.spans[0].disc:
            rows = plot.table.carried(page.result.table, page.result.rows)
            points = plot.point_of[rows[rows >= 0]]
            self.scatter.raised = points[points >= 0]
            self.matches = plot.scores[self.scatter.raised]
            self.query = plot.modes.project(page.result.form)[list(plot.layout.axes)]
            if not page.dragging:
                self.scatter.bring_into_view(self.query)
        self.scatter.update()

    def showEvent(self, event: object) -> None:
        self._place_result()

    def _read(self, point: int, queue: str, then: Callable[[Tile], object]) -> None:
        if plot := self._plot:
            rows, extras = plot.colouring.rows[[point]], Extras(attribute=plot.layout.colour)
            self._queues[queue].replace(
                lambda: tiles_at(plot.table, rows, plot.layout.spans, extras)[0],
                lambda tile: tile and then(tile),
                lambda error: None,
            )

    def _hover(self) -> None:
        self._queues["map-hover"].drop()
        self._show_hovered(None)
        if (point := self.scatter.under_pointer) is not None:
            self._read(point, "map-hover", self._show_hovered)

    def _show_hovered(self, tile: Tile | None) -> None:
        self.hovered = tile
        self.scatter.update()

    def _lasso(self, loop: Array) -> None:
        if plot := self._plot:

            def found(rows: Array) -> None:
                if len(rows):
                    self.lassoed.emit(
                        Subset(f"{len(rows):,} from the map", plot.table, rows, plot.layout.spans)
                    )

            self._queues["map-click"].replace(lambda: plot.within(loop), found)

    def _paint_over(self, painter: QPainter) -> None:
        if (plot := self._plot) is None:
            return
        to_screen, area = self.scatter.viewport.to_screen, QRectF(self.scatter.rect())
        drawing.circles(painter, to_screen(self.matches[:_MOST_RINGS]), 5, theme.ON_FILM, 1.4)
        painter.setFont(drawing.scaled(self.font(), 0.85))
        if self.query is not None:
            drawing.ring(painter, to_screen(self.query) + _STAR, theme.FILM, 1.2, theme.ON_FILM)
            drawing.badge_at(painter, to_screen(self.query) - (34, 0), "Query", theme.SPAN)
        paint_legend(painter, area.adjusted(8, 8, -10, -8), plot.colouring)
        if (point := self.scatter.under_pointer) is not None:
            at = to_screen(plot.scores[point])
            drawing.circles(painter, at, 8, theme.MATCH, 1.4)
            if self.hovered:
                self._paint_thumbnail(painter, area, at, self.hovered, plot)

    def _paint_thumbnail(self, painter: QPainter, area: QRectF, at: Array, tile: Tile, plot: Plot) -> None:
        """Draw a point's thumbnail beside it, on the side that has room."""
        captions = Captions(attribute=plot.layout.colour, several=bool(plot.layout.within))
        size = np.array([_THUMBNAIL, _THUMBNAIL + captions.line_count * self.fontMetrics().height()])
        corner = np.where(at + 14 + size < area.size().toTuple(), at + 14, np.maximum(at - 14 - size, 0))
        cell = QRectF(*corner.tolist(), *size.tolist())
        painter.fillRect(cell, self.palette().alternateBase())
        crop = self._crops.get(plot.table, tile)
        paint_tile(painter, cell, tile, crop, captions, self.palette(), self.font(), hovered=False)


def _title(plot: Plot) -> str:
    spans, count = plot.layout.spans, len(plot.scores)
    what = (
        counted(count, "disc")
        if spans[0].disc
        else f"{spans_words(spans)} of {counted(count, 'searchable shape')}"
    )
    title = capitalised(what)
    return f"{title} ({plot.simulated})" if plot.simulated else title
