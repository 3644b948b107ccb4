"""The commands of the gallery and the map, and those that act on the selected shapes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from spinegui.collection import Collection
from spinegui.gui.browse.gallery import BY_FILM, Subset
from spinegui.gui.browse.selection_edits import edit_shapes
from spinegui.gui.browse.tabs import Tabs
from spinegui.gui.files.collection_exports import CollectionExports
from spinegui.gui.film.edit_commands import ask_exclusion
from spinegui.gui.matches.navigation import Navigation
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.state.grading import Grading
from spinegui.gui.state.search import Search
from spinegui.gui.state.workspace import Workspace
from spinegui.records import Array


class BrowseCommands:
    """Binds the commands of the gallery and the map."""

    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        workspace: Workspace,
        search: Search,
        grading: Grading,
        tabs: Tabs,
        navigation: Navigation,
        exports: CollectionExports,
    ) -> None:
        self._dialogs, self._workspace, self._grading = dialogs, workspace, grading
        self._tabs, self._navigation, self._exports = tabs, navigation, exports
        self._search = search
        bind, matches, gallery, shape_map = actions.bind, tabs.matches, tabs.gallery, tabs.map
        bind("show_matches", partial(tabs.turn_to, matches), checked=lambda: tabs.shown is matches)
        bind("show_gallery", self._show_gallery, checked=lambda: tabs.shown in (gallery, shape_map))
        bind(
            "as_thumbnails",
            partial(self._show_list, table=False),
            checked=lambda: tabs.shown is gallery and not gallery.as_table,
        )
        bind(
            "as_table",
            lambda: self._show_list(table=not self._shows_table()),
            lambda: not grading.blind,
            self._shows_table,
        )
        bind(
            "show_map",
            partial(tabs.turn_to, shape_map),
            lambda: not grading.blind,
            lambda: tabs.shown is shape_map,
        )
        bind("side_by_side", matches.enlarge, lambda: tabs.shown is matches and matches.comparison.tile)
        bind(
            "search_selected",
            self._search_from,
            lambda: tabs.shown is gallery and gallery.selection and gallery.current,
        )
        bind(
            "accept_selected",
            partial(self._edit, lambda collection, ids: collection.edit.accept(ids)),
            self._has_selection,
        )
        bind("exclude_selected", self._ask_exclude, self._has_selection)
        bind("include_selected", partial(self._exclude, None), self._has_selection)
        bind("export_selected", self._export, lambda: tabs.shapes and len(tabs.shapes.rows))
        bind("sheet", self._ask_sheet, lambda: tabs.shapes and len(tabs.shapes.rows))
        for name, scores in (("export_map", False), ("export_scores", True)):
            bind(
                name,
                partial(self._export_map, scores),
                lambda: tabs.shown is shape_map and shape_map.state.plot,
            )
        bind("fit_map", shape_map.scatter.fit, lambda: tabs.shown is shape_map)
        shape_map.picked.connect(lambda tile: navigation.search_from(tile.body))
        shape_map.lassoed.connect(self._list)
        shape_map.state.plotted.connect(actions.refresh)
        tabs.changed.connect(self._follow)

    def _show_gallery(self) -> None:
        self._tabs.turn_to(self._tabs.gallery)
        self._tabs.gallery.setFocus()

    def _show_list(self, table: bool) -> None:
        self._show_gallery()
        self._tabs.gallery.show_table(table)

    def _shows_table(self) -> bool:
        return self._tabs.shown is self._tabs.gallery and self._tabs.gallery.as_table

    def _list(self, subset: Subset) -> None:
        state = self._tabs.gallery.state
        state.narrow(subset)
        if state.question.sorts_discs and not subset.spans[0].disc:
            state.sort(BY_FILM)  # It would list the discs, and leave out the shapes that have none.
        self._show_gallery()

    def _follow(self) -> None:
        """Show the gallery's current shape, or the match to grade, in the film pane: a thumbnail is small."""
        shapes, reading = self._tabs.shapes, self._grading.reading
        if not (shapes and (reading or shapes is self._tabs.gallery)):
            self._navigation.follow(None)
        elif shapes.selection and (tile := shapes.current):  # The keyboard alone makes the first one current.
            self._navigation.follow(replace(tile, spans=reading.spans, partner=None) if reading else tile)

    def _search_from(self) -> None:
        """Search from the gallery's current shape, by the part that is picked out on it, if any."""
        tile = self._tabs.gallery.current
        assert tile is not None
        self._navigation.search_from(tile.body, tile.spans)
        self._tabs.turn_to(self._tabs.matches)

    def _has_selection(self) -> bool:
        return bool(self._tabs.shapes and self._tabs.shapes.selection)

    def _selected(self) -> Array:
        assert self._tabs.shapes is not None
        return self._tabs.shapes.rows[self._tabs.shapes.selection.places]

    def _edit(self, change: Callable[[Collection, list[str]], object]) -> None:
        if self._tabs.shapes and (table := self._tabs.shapes.table) is not None:
            edit_shapes(self._workspace, table, self._selected(), change)

    def _exclude(self, reason: str | None) -> None:
        self._edit(lambda collection, ids: collection.edit.exclude(ids, reason))

    def _ask_exclude(self) -> None:
        text = f"Selected: {len(self._selected()):,}. They stay in the collection, and are never matches."
        ask_exclusion(self._dialogs.window, text, self._exclude)

    def _export(self) -> None:
        """Export the selected shapes, or with none selected the whole list."""
        shapes = self._tabs.shapes
        assert shapes is not None and shapes.table is not None
        rows = self._selected() if shapes.selection else shapes.rows
        self._exports.ask_selection(shapes.table, rows[rows >= 0])

    def _ask_sheet(self) -> None:
        """Send the whole list, unless several shapes are selected. The query of a grid is no match."""
        shapes = self._tabs.shapes
        assert shapes is not None and shapes.table is not None
        listed = shapes.rows if shapes is self._tabs.gallery else shapes.rows[1:]
        rows = self._selected() if len(shapes.selection.places) > 1 else listed
        self._exports.ask_sheet(shapes.table, rows[rows >= 0])

    def _export_map(self, scores: bool) -> None:
        plot, page = self._tabs.map.state.plot, self._search.page
        assert plot is not None
        layout, rows = plot.layout, np.sort(plot.colouring.rows)
        if scores:
            self._exports.ask_scores(plot.table, layout.spans, rows)
        else:
            result = page.result if page and self._tabs.map.query is not None else None
            self._exports.ask_map(plot.table, layout.spans, rows, layout.colour, layout.axes, result)
