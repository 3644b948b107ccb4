"""The Search menu: parts, filters, methods, marks and feedback."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, get_args

from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit

from spinegui.collection import ShapeTable
from spinegui.gui.matches.filter_dialog import FilterDialog
from spinegui.gui.matches.panel import ResultsPanel
from spinegui.gui.shell.actions import Actions
from spinegui.gui.shell.dialogs import Dialogs
from spinegui.gui.shell.preferences import Preferences
from spinegui.gui.shell.prompts import ask_form, present
from spinegui.gui.shell.task_queues import TaskQueues
from spinegui.gui.shell.widgets import column_box
from spinegui.gui.state.page import Origin
from spinegui.gui.state.search import LIKENESSES, Search, rule_like
from spinegui.gui.state.workspace import Workspace
from spinegui.records import DISCS, PAPER, PARTS, Method, Mode, Query, Span

_DEFAULT = {"mode": "exact", "method": "combined"}
_CHECKED = "review=checked"


class SearchCommands:
    """Binds the commands that change the query or mark its matches."""

    def __init__(
        self,
        actions: Actions,
        dialogs: Dialogs,
        preferences: Preferences,
        queues: TaskQueues,
        workspace: Workspace,
        search: Search,
        results: ResultsPanel,
    ) -> None:
        self._dialogs, self._queues, self._workspace = dialogs, queues, workspace
        self._preferences, self._search, self._results = preferences, search, results
        self._refined_by_mark = False
        bind = actions.bind
        for name in PARTS | DISCS:
            spans = (Span.parse(name),)
            bind(f"part_{name}", partial(self._use_spans, spans), checked=partial(self._has, spans=spans))
        for setting, choices in (("mode", get_args(Mode)), ("method", get_args(Method))):
            for choice in choices:
                change = {setting: choice}
                bind(
                    f"{setting}_{choice}", partial(search.ask, **change), checked=partial(self._has, **change)
                )
        for name in ("other_subjects", "one_per_subject", "corners_only", "anywhere"):
            bind(name, partial(self._toggle, name), checked=partial(self._has, **{name: True}))
        bind(
            "paper",
            lambda: self._ask(_DEFAULT if self._has(**PAPER) else PAPER),
            checked=partial(self._has, **PAPER),
        )
        bind(
            "pre_indexing",
            lambda: search.want(pre_indexing=not search.extras.pre_indexing),
            checked=lambda: search.extras.pre_indexing,
        )
        bind("spans", self._ask_spans)
        bind("filter", lambda: self._ask_filter(len(search.query.where)), workspace.has_collection)
        bind("cut_off", self._ask_cut_off)
        bind(
            "checked_only",
            partial(self._toggle_filter, _CHECKED),
            checked=lambda: _CHECKED in search.query.where,
        )
        for name in LIKENESSES:
            bind(
                f"same_{name}",
                partial(self._toggle_same, name),
                partial(self._rule_like_query, name),
                partial(self._is_same, name),
            )
        bind(
            "show_attribute",
            lambda: self._with_table(lambda table: self._ask_attribute(table.names)),
            workspace.has_collection,
        )
        bind("more", search.more, lambda: search.has_more)
        bind("mark_right", partial(self._mark, True), self._selected)
        bind("mark_wrong", partial(self._mark, False), self._selected)
        bind("refine", search.refine, lambda: search.page and search.marks)
        bind("next_page", partial(search.refine, unseen=True), lambda: search.page)
        search.follows_marks = preferences.get("follow_marks", False)
        bind("follow_marks", self._toggle_following, checked=lambda: search.follows_marks)
        search.followed.connect(self._note_refined_by_mark)
        search.answered.connect(self._go_to_unmarked)
        results.header.chips.edit_wanted.connect(self._edit_chip)

    def _has(self, **settings: Any) -> bool:
        return all(getattr(self._search.query, name) == value for name, value in settings.items())

    def _ask(self, changes: Mapping[str, Any]) -> None:
        self._search.ask(**changes)

    def _toggle(self, name: str) -> None:
        self._ask({name: not getattr(self._search.query, name)})

    def _toggle_filter(self, rule: str) -> None:
        where = self._search.query.where
        self._search.ask(where=tuple(r for r in where if r != rule) if rule in where else (*where, rule))

    def _rule_like_query(self, name: str) -> str | None:
        return rule_like(self._search.origin, name)

    def _is_same(self, name: str) -> bool:
        return self._rule_like_query(name) in self._search.query.where

    def _toggle_same(self, name: str) -> None:
        if rule := self._rule_like_query(name):
            self._search.alike.add(name)
            self._toggle_filter(rule)

    def _use_spans(self, spans: tuple[Span, ...]) -> None:
        """Search by these spans: of the chosen shape unless it is a match, else the query's, else the only one."""
        open_film, chosen, origin = self._workspace.open_film, self._workspace.chosen, self._search.origin
        looked_at = self._results.active_grid.current
        if not self._results.isVisible():  # In the gallery and on the map a part asks for no query.
            self._search.ask(spans=spans)
            return
        if chosen and not any(each and chosen.same_as(each.body) for each in (origin, looked_at)):
            origin = Origin(chosen)
        elif origin is None and open_film and len(open_film.bodies) == 1:
            origin = Origin(open_film.bodies[0])
        if origin is None:
            self._workspace.say("Now click inside a vertebra to search by that part of it.")
        self._search.ask(origin, spans=spans)

    def _edit_chip(self, kind: str, number: int) -> None:
        editors: dict[str, Callable[[], None]] = {
            "filter": partial(self._ask_filter, number),
            "span": partial(self._ask_weight, number),
            "cut-off": self._ask_cut_off,
        }
        if kind in editors:
            editors[kind]()

    def _ask_spans(self) -> None:
        field = QLineEdit(" ".join(map(str, self._search.query.spans)))
        text = (
            "Positions run from 0 (posterior-superior) through 1 and 2 (the anterior corners) and 3 to 4. "
            "Separate spans with a space, and add @ for a weight: 0.6:1.5@2 anterior-inferior"
        )
        ask_form(
            self._dialogs.window,
            "Spans",
            text,
            {"Spans": field},
            lambda: self._use_spans(Query.of("", spans=field.text().split()).spans),
        )

    def _ask_weight(self, number: int) -> None:
        spans = list(self._search.query.spans)
        field = QDoubleSpinBox(minimum=0.05, maximum=100, singleStep=0.5, value=spans[number].weight)

        def change() -> None:
            spans[number] = Span(spans[number].start, spans[number].end, field.value())
            self._search.ask(spans=tuple(spans))

        ask_form(
            self._dialogs.window,
            "Weight",
            "The distance is the spans' weighted mean.",
            {"Weight": field},
            change,
        )

    def _ask_filter(self, number: int) -> None:
        where = self._search.query.where

        def use(rules: list[str]) -> None:
            self._search.ask(where=tuple(dict.fromkeys([*where[:number], *rules, *where[number + 1 :]])))

        edited = where[number] if number < len(where) else None
        within = self._search.query.within
        self._with_table(
            lambda table: present(
                FilterDialog(self._dialogs.window, self._queues, table, within, edited, use)
            )
        )

    def _with_table(self, then: Callable[[ShapeTable], object]) -> None:
        if members := self._workspace.members:
            self._dialogs.with_table(members.table, then)

    def _ask_cut_off(self) -> None:
        tile = self._results.comparison.tile
        value = self._search.query.max_distance or (
            tile.match.distance + 0.00005 if tile and tile.match else 0.1
        )
        field = QDoubleSpinBox(decimals=4, maximum=100, singleStep=0.005)
        field.setValue(value)
        text = "A distance compares only with others of the same query."
        ask_form(
            self._dialogs.window,
            "Distance",
            text,
            {"At most": field},
            lambda: self._search.ask(max_distance=field.value()),
        )

    def _ask_attribute(self, names: list[str]) -> None:
        field = column_box("Attribute", names, self._search.extras.attribute)
        ask_form(
            self._dialogs.window,
            "Show on the thumbnails",
            "",
            {"Attribute": field},
            lambda: self._search.want(attribute=field.currentData()),
        )

    def _selected(self) -> list[str]:
        results = self._results
        return (
            []
            if results.blind or not results.isVisible()
            else [tile.key for tile in results.active_grid.selected if tile.match]
        )

    def _mark(self, right: bool) -> None:
        self._search.mark(self._selected(), right)
        self._results.active_grid.selection.advance()

    def _toggle_following(self) -> None:
        search = self._search
        search.follows_marks = not search.follows_marks
        self._preferences.set("follow_marks", search.follows_marks)
        search.follow_marks()

    def _note_refined_by_mark(self) -> None:
        self._refined_by_mark = True

    def _go_to_unmarked(self) -> None:
        """Select the best match that has no mark, once a mark has moved the ranking."""
        if self._refined_by_mark:
            self._refined_by_mark, grid, marks = False, self._results.active_grid, self._search.marks
            unmarked = (n for n, tile in enumerate(grid.tiles) if tile.match and tile.key not in marks)
            grid.selection.go_to(next(unmarked, -1))
